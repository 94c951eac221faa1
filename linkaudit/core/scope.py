"""Which URLs belong to the site."""

from __future__ import annotations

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
    host: str = field(init=False)

    def __post_init__(self) -> None:
        self.move_to(self.home)

    def move_to(self, home: str) -> None:
        self.home, self.host = home, bare_host(home)

    def __contains__(self, url: str) -> bool:
        if not url.startswith(urls.WEB):
            return False
        host = bare_host(url)
        if self.is_folder:
            return host == self.host and f"{urls.path_of(url)}/".startswith(urls.path_of(self.home))
        return host == self.host or (self.subdomains and host.endswith(f".{self.host}"))

    def owns(self, url: str) -> bool:
        return url in self

    def shown(self, url: str) -> str:
        """The URL as reports give it."""
        return url.removeprefix(FOLDER_ORIGIN) if url.startswith(f"{FOLDER_ORIGIN}/") else url

    def unshown(self, url: str) -> str:
        return FOLDER_ORIGIN + url if self.is_folder and url.startswith("/") else url


def is_twin(url: str, typed: str) -> bool:
    """True if `url` has the origin of `typed`, or that of its `www.` or https twin. Never a step down to http."""
    return bare_host(url) == bare_host(typed) and (url.startswith("https:") or typed.startswith("http:"))
