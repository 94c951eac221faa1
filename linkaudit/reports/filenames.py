"""A relative file name for each URL, which resembles it and is unique even on a case-insensitive file system."""

import hashlib
import re
from urllib.parse import unquote

from linkaudit.core import urls

_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[a-z0-9_-](?:[a-z0-9._-]{0,98}[a-z0-9_-])?")
_NOT_KEPT = re.compile(r"[^\w.-]+")
_LETTERS_KEPT = 40
_LONGEST_BYTES = 600


def file_name(url: str, home: str) -> str:
    """An altered name gets `~` and a hash. No unaltered name has a `~`, so the two can't collide."""
    path, mark, query = urls.path_and_query(url).partition("?")
    *folders, leaf = path[1:].split("/")
    parts = [name if _PLAIN.fullmatch(name) and not name.endswith(".md") else _hashed(name, name) for name in folders]
    if not url.startswith(f"{urls.origin_of(home)}/"):
        parts.insert(0, "~" + _hashed(urls.host_of(url), url.removesuffix(urls.path_and_query(url))))
    if mark or leaf == "index" or (leaf and not _PLAIN.fullmatch(leaf)):
        leaf = _hashed(f"{leaf or 'index'}{mark}{query}", f"{leaf}{mark}{query}")
    name = "/".join([*parts, f"{leaf or 'index'}.md"])
    return name if len(name.encode()) <= _LONGEST_BYTES else f"~long/{_hashed(leaf, url)}.md"


def _hashed(text: str, identity: str) -> str:
    readable = _NOT_KEPT.sub("-", unquote(text)).replace(".", "-")[:_LETTERS_KEPT].strip("-")
    return f"{readable}~{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
