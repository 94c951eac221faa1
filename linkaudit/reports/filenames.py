"""A file name for each URL: one that mirrors it, is no other URL's on any disk, and stays in its folder."""

import hashlib
import re
from urllib.parse import unquote

from linkaudit.core import urls

_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[a-z0-9_-](?:[a-z0-9._-]{0,98}[a-z0-9_-])?")
_NOT_KEPT = re.compile(r"[^\w.-]+")
_LETTERS_KEPT = 40
_LONGEST_BYTES = 600


def file_name(url: str, home: str) -> str:
    """No plain name has a `~`, so a name that was altered, and marked with a hash, can't meet a plain one."""
    path, mark, query = urls.path_and_query(url).partition("?")
    *folders, leaf = path[1:].split("/")
    parts = [name if _PLAIN.fullmatch(name) and not name.endswith(".md") else _marked(name, name) for name in folders]
    if not url.startswith(f"{urls.origin_of(home)}/"):
        parts.insert(0, "~" + _marked(urls.host_of(url), url.removesuffix(urls.path_and_query(url))))
    if mark or leaf == "index" or (leaf and not _PLAIN.fullmatch(leaf)):
        leaf = _marked(f"{leaf or 'index'}{mark}{query}", f"{leaf}{mark}{query}")
    name = "/".join([*parts, f"{leaf or 'index'}.md"])
    return name if len(name.encode()) <= _LONGEST_BYTES else f"~long/{_marked(leaf, url)}.md"


def _marked(text: str, identity: str) -> str:
    readable = _NOT_KEPT.sub("-", unquote(text)).replace(".", "-")[:_LETTERS_KEPT].strip("-")
    return f"{readable}~{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
