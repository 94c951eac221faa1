"""Which URLs belong to the site."""

from dataclasses import dataclass, field

from linkaudit.core import urls

# Stands in for the address of a folder that has no base_url, and is left out of every report.
FOLDER_ORIGIN = "https://folder.invalid"


def bare_host(url: str) -> str:
    return urls.host_of(url).removeprefix("www.")


@dataclass
class Site:
    """The host and port of `home`, with or without `www.`, over http or https."""

    home: str
    subdomains: bool = False
    is_folder: bool = False  # then only what lies under `home` is the site
    aliases: frozenset[str] = frozenset()  # other hosts whose URLs are checked on the site
    other_hosts: frozenset[str] = frozenset()  # those of a spider's further start URLs
    # Prefixes that are served from a folder, each with that folder's own URL if it is part of the site
    remaps: dict[str, str | None] = field(default_factory=dict)
    host: str = field(init=False)

    def __post_init__(self) -> None:
        self._remapped_hosts = set(map(bare_host, self.remaps))
        self.move_to(self.home)

    def move_to(self, home: str) -> None:
        self.home, self.host = home, bare_host(home)
        self._root = home if self.is_folder else f"{urls.origin_of(home)}/"

    def __contains__(self, url: str) -> bool:
        if url.startswith(self._root):
            return True
        if not url.startswith(urls.WEB):
            return False
        host = bare_host(url)
        if self.is_folder:
            return _is_under(url, self.home)
        return host == self.host or host in self.other_hosts or (self.subdomains and host.endswith(f".{self.host}"))

    def owns(self, url: str) -> bool:
        return url in self or self.is_alias(url) or self.is_remapped(url)

    def is_on_disk(self, url: str) -> bool:
        return (self.is_folder and url in self) or self.is_remapped(url)

    def is_remapped(self, url: str) -> bool:
        return bool(self.remaps) and self.prefix_of(url) is not None

    def prefix_of(self, url: str) -> str | None:
        has_remaps = self.remaps and url.startswith(urls.WEB) and bare_host(url) in self._remapped_hosts
        return next((prefix for prefix in self.remaps if _is_under(url, prefix)), None) if has_remaps else None

    def is_alias(self, url: str) -> bool:
        return bool(self.aliases) and url.startswith(urls.WEB) and bare_host(url) in self.aliases - {self.host}

    def under_base(self, url: str) -> str:
        """The URL with the path of a folder's base_url put before its own."""
        return self.home + urls.path_and_query(url)[1:]

    def local(self, url: str) -> str:
        """The URL on the site's own host, if it is on an alias, or is remapped to a part of the site."""
        if self.remaps and (prefix := self.prefix_of(url)) and (own := self.remaps[prefix]):
            return own + urls.path_and_query(url)[len(urls.path_of(prefix)) :]
        return urls.origin_of(self.home) + urls.path_and_query(url) if self.is_alias(url) else url

    def as_written(self, url: str, like: str) -> str:
        """A URL of the site, under the alias that `like` uses, so that no suggestion sends visitors to staging."""
        if (prefix := self.prefix_of(like)) and (own := self.remaps[prefix]) and url.startswith(own):
            return prefix + url.removeprefix(own)
        return urls.origin_of(like) + urls.path_and_query(url) if self.is_alias(like) and url in self else url

    def display_in(self, text: str) -> str:
        return text.replace(f"{FOLDER_ORIGIN}/", "/") if self.is_folder else text

    def display(self, url: str) -> str:
        """The URL as reports give it."""
        return url.removeprefix(FOLDER_ORIGIN) if url.startswith(f"{FOLDER_ORIGIN}/") else url

    def from_display(self, url: str) -> str:
        return FOLDER_ORIGIN + url if self.is_folder and url.startswith("/") else url


def _is_under(url: str, folder: str) -> bool:
    return bare_host(url) == bare_host(folder) and f"{urls.path_of(url)}/".startswith(urls.path_of(folder))


def is_same_site_origin(url: str, typed: str) -> bool:
    """True if `url` has the origin of `typed`, or that of its `www.` or https twin. Never a step down to http."""
    return bare_host(url) == bare_host(typed) and (url.startswith("https:") or typed.startswith("http:"))
