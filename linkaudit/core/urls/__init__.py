"""URLs as browsers read them. Every function but `resolve` and `from_typed` takes a resolved URL."""

import re
from urllib.parse import quote, unquote

import ada_url

from linkaudit import data

WEB = ("http://", "https://")

_SCHEME = re.compile(r"[\w+.-]+://")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_LANGUAGE = f"(?:{'|'.join(data.load('urls')['languages'].split())})(?:[-_](?:[a-z]{{2}}|han[st]))?"
_INDEX = r"(?:index|default|home)(?:\.\w+)*/?"
_HOME_PATH = re.compile(rf"/(?:{_LANGUAGE}(?:/|$))?(?:{_INDEX})?", re.I)
_FILE_EXTENSIONS = frozenset(data.load("urls")["file_extensions"].split())


def resolve(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """The absolute URL, with its fragment; None if a browser could not parse it."""
    if encoding != "utf-8" and not href.isascii():
        href = _encode_query(href, encoding)
    try:
        return ada_url.join_url(base, href)
    except ValueError:
        return None


def _encode_query(href: str, encoding: str) -> str:
    """Browsers send the path as UTF-8, but the query in the encoding of the page."""
    address, hash_mark, fragment = href.partition("#")
    path, question_mark, query = address.partition("?")
    query = _NOT_ASCII.sub(lambda text: quote(text[0].encode(encoding, "xmlcharrefreplace")), query)
    return path + question_mark + query + hash_mark + fragment


def from_typed(text: str) -> str | None:
    """The web URL that a user means by `text`, without its fragment. No scheme means https."""
    text = text.strip()
    url = resolve(text if _SCHEME.match(text) else f"https://{text}", "about:blank")
    return without_fragment(url) if url and url.startswith(WEB) else None


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def without_query(url: str) -> str:
    return url.partition("?")[0]


def split_userinfo(url: str) -> tuple[str, str | None]:
    """The URL without `user:password@`, and that pair, decoded."""
    scheme, _, authority, rest = url.split("/", 3)
    userinfo, at, host = authority.rpartition("@")
    if not at:
        return url, None
    return f"{scheme}//{host}/{rest}", login_in(userinfo)


def login_in(userinfo: str) -> str:
    return unquote(userinfo if ":" in userinfo else f"{userinfo}:")


def host_of(url: str) -> str:
    """The host name, with the port unless it is the scheme's own."""
    return url.split("/", 3)[2].rpartition("@")[2]


def hostname_of(url: str) -> str:
    host = host_of(url)
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def port_of(url: str) -> int:
    return int(host_of(url).rpartition("]")[2].partition(":")[2] or (443 if url.startswith("https:") else 80))


def origin_of(url: str) -> str:
    return f"{url[: url.index(':')]}://{host_of(url)}"


def path_and_query(url: str) -> str:
    parts = url.split("/", 3)
    return f"/{parts[3]}" if len(parts) > 3 else "/"


def path_of(url: str) -> str:
    return without_query(path_and_query(url))


def is_same_path(url: str, other: str) -> bool:
    return path_of(url).rstrip("/") == path_of(other).rstrip("/")


def last_segment(url: str) -> str:
    """`b` for `/a/b` and for `/a/b/`."""
    return path_of(url).rstrip("/").rpartition("/")[2]


def folder_of(url: str) -> str:
    """What a relative link is resolved against."""
    address = without_query(url)
    return address[: address.rfind("/") + 1]


def parent_of(url: str) -> str:
    """The folder that holds the URL, taking `/a/b/` as an entry of `/a/`."""
    return origin_of(url) + path_of(url).rstrip("/").rpartition("/")[0] + "/"


def folders_above(url: str) -> list[str]:
    """Outermost first, from the host's root."""
    origin, path = origin_of(url), path_of(url)
    return [origin + path[: index + 1] for index, character in enumerate(path) if character == "/"]


def is_home(url: str) -> bool:
    """True for `/`, `/index.php`, `/en/` and their like."""
    return _HOME_PATH.fullmatch(path_of(url)) is not None


def points_home(url: str | None) -> bool:
    """For where a page or a redirect points, which may be no web address. A query could pick any page."""
    return url is not None and url.startswith(WEB) and "?" not in url and is_home(url)


def without_index(url: str) -> str:
    """The same for `/docs`, `/docs/` and `/docs/index.html`."""
    return re.sub(rf"/(?:{_INDEX})?$", "", url, flags=re.I)


def is_download(url: str) -> bool:
    """True for a file whose type is not one that an application answers a script with."""
    return names_a_file(url) and not path_of(url).lower().endswith((".json", ".js", ".txt", ".csv"))


def names_a_file(url: str) -> bool:
    """True if the extension says that the URL is probably not a web page."""
    return path_of(url).rpartition(".")[2].lower() in _FILE_EXTENSIONS
