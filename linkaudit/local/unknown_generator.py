"""Pages of a site whose generator is configured elsewhere, as in another repository. Their links show it."""

import re
from functools import lru_cache
from pathlib import Path

from linkaudit.core.text import FRONT_MATTER
from linkaudit.local.folder import MARKDOWN_SUFFIXES, text_in
from linkaudit.local.repository import Repository, joined

_TITLE = re.compile(r"^title\s*[:=]", re.M)
_LAST_NAME = re.compile(r"\]\(((?:[\w./-]*/)?([\w-]++))/?[#)]")
_NUMBER = re.compile(r"^\d+[-_.]")
_FEWEST_PAGES = 3  # fewer may have left the suffix out by mistake


@lru_cache(maxsize=1024)
def is_site_page(repository: Repository, file: Path) -> bool:
    """For a file that has no known generator. It reads the file's top folder, so ask only about what is missing."""
    top = repository.root.joinpath(*file.parent.relative_to(repository.root).parts[:1])
    return _has_title(text_in(file)) and _links_by_route(repository.with_excluded, top)


def _has_title(text: str) -> bool:
    return _TITLE.search((FRONT_MATTER.match(text) or [""])[0]) is not None


@lru_cache(maxsize=64)
def _links_by_route(repository: Repository, folder: Path) -> bool:
    """Several pages name others without the file's suffix, which works on no code host."""
    texts = ((file, text_in(file)) for file in repository.files_ending(folder, MARKDOWN_SUFFIXES))
    links = {file: _LAST_NAME.findall(text) for file, text in texts if _has_title(text)}
    names = {_NUMBER.sub("", file.stem) for file in links}
    linking = (
        any(name in names and not repository.entry(_path(repository, file, href)) for href, name in found)
        for file, found in links.items()
    )
    return sum(linking) >= _FEWEST_PAGES


def _path(repository: Repository, page: Path, href: str) -> str:
    return joined("" if href.startswith("/") else page.parent.relative_to(repository.root).as_posix(), href)
