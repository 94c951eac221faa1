"""The files and folders that `url`, `path` and `remap` name."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.limits import PAGE_BYTES
from linkaudit.core.text import without_keys
from linkaudit.local.folder import PAGE_SUFFIXES, is_document

_USERINFO = re.compile(r"^(\w+://)?.*@")
_LOOKS_LIKE_A_PATH = re.compile(r"[./~\\]|[a-zA-Z]:[\\/]|(?!localhost\b)[^.:@]+(?:/|$)")


def without_userinfo(text: str) -> str:
    return _USERINFO.sub(r"\1", text)


def inputs_in(url: str | None, more: Sequence[str]) -> list[Path]:
    """Empty if `url` is a web address."""
    texts = list(filter(None, (url, *more)))
    paths = [None if "://" in text else _input(text) for text in texts]
    if all(paths):
        return list(dict.fromkeys(filter(None, paths)))
    if more and (paths[0] or not _is_meant_as_a_path(texts[0])):
        raise UsageError(
            f"unexpected argument: {without_keys(texts[paths.index(None) or 1])}. Give one site, or files and folders "
            "that exist, and quote a value that has spaces"
        )
    if _is_meant_as_a_path(text := texts[0]):
        kind = "file" if _is_a_page(text) else "folder"
        raise UsageError(f"invalid url: there is no {kind} {text}; for a host, write https://{text.lstrip('./')}")
    return []


def _input(text: str) -> Path | None:
    path = Path(text)
    with using(without_userinfo(text)):
        if not path.is_file():
            return path.resolve() if path.is_dir() else None
        with path.open("rb") as file:
            if not _is_a_page(path.resolve().name) and re.search(rb"\0|<urlset|<sitemapindex", file.read(1024)):
                raise UsageError(f"invalid url: {text} is not a text document; for a sitemap, use --urls")
            if file.seek(0, os.SEEK_END) > PAGE_BYTES:
                raise UsageError(f"{text} is larger than {PAGE_BYTES >> 20} MiB")
        return path.resolve()


def _is_a_page(name: str) -> bool:
    return is_document(name) or name.lower().endswith(PAGE_SUFFIXES)


def _is_meant_as_a_path(text: str) -> bool:
    """A mistyped README.md is also the name of a host in Moldova."""
    is_file_name = _is_a_page(text) and "/" not in text and not text.startswith("www.")
    return "://" not in text and (is_file_name or _LOOKS_LIKE_A_PATH.match(text) is not None)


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
