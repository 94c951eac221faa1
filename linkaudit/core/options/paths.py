"""The files and folders that `url`, `path` and `remap` name."""

import re
from collections.abc import Sequence
from pathlib import Path

from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.folder import PAGE_SUFFIXES, is_markdown
from linkaudit.core.text import without_keys

_USERINFO = re.compile(r"^(\w+://)?.*@")
_LOOKS_LIKE_A_PATH = re.compile(r"[./~\\]|[a-zA-Z]:[\\/]|(?!localhost\b)[^.:@]+(?:/|$)")


def without_userinfo(text: str) -> str:
    return _USERINFO.sub(r"\1", text)


def inputs_in(url: str | None, more: Sequence[str]) -> list[Path]:
    """Empty if `url` is a web address."""
    paths = [None if "://" in text else _input(text) for text in filter(None, (url, *more))]
    if more and not all(paths):
        word = more[0] if paths[0] is None else more[paths.index(None) - bool(url)]
        raise UsageError(
            f"unexpected argument: {without_keys(word)}. Give one site, or files and folders that exist, "
            "and quote a value that has spaces"
        )
    return list(dict.fromkeys(filter(None, paths)))


def _input(text: str) -> Path | None:
    path = Path(text)
    with using(without_userinfo(text)):
        if path.is_dir():
            return path.resolve()
        if path.is_file():
            if not (is_markdown(path.resolve().name) or text.lower().endswith(PAGE_SUFFIXES)):
                raise UsageError(f"invalid url: {text} is not Markdown or HTML; for a list of URLs, use --urls")
            path.open("rb").close()
            return path.resolve()
    is_file = is_markdown(text) or text.lower().endswith(PAGE_SUFFIXES)
    if _LOOKS_LIKE_A_PATH.match(text) or (is_file and "/" not in text and not text.startswith("www.")):
        kind = "file" if is_file else "folder"
        raise UsageError(f"invalid url: there is no {kind} {text}; for a host, write https://{text.lstrip('./')}")
    return None


def remaps_in(entries: Sequence[str], must_exist: bool = False) -> dict[str, Path]:
    """Each prefix with its folder, the longest first."""
    remaps = {}
    for entry in entries:
        typed, _, folder = entry.partition("=")
        prefix = urls.from_typed(typed)
        if not (prefix and folder.strip()) or "?" in prefix or "@" in prefix.split("/")[2]:
            raise UsageError("invalid remap: write PREFIX=FOLDER, such as https://github.com/me/repo/blob/main/=.")
        path = Path(folder.strip()).expanduser().resolve()
        if must_exist and not path.is_dir():
            raise UsageError(f"invalid remap: there is no folder {folder}")
        remaps[prefix.rstrip("/") + "/"] = path
    return dict(sorted(remaps.items(), reverse=True))
