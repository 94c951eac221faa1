"""Pages of a site whose generator is configured elsewhere, as in another repository. Their links show it."""

import re
from functools import lru_cache
from pathlib import Path

from linkaudit.core.text import FRONT_MATTER
from linkaudit.local.folder import MARKDOWN_SUFFIXES, text_in
from linkaudit.local.repository import Repository, joined

_TITLE = re.compile(r"^title\s*[:=]", re.M)
_LAST_NAME = re.compile(r"\]\(((?:[\w./-]*/)?([\w-]++))(?:(\.mdx?)|/)?[#)]")
_NUMBER = re.compile(r"^\d+[-_.]")
_FEWEST_PAGES = 3  # fewer may have left the suffix out by mistake


@lru_cache(maxsize=1024)
def is_site_page(repository: Repository, file: Path) -> bool:
    """For a file that has no known generator. It reads the file's top folder, so ask only about what is missing."""
    top = repository.root.joinpath(*file.parent.relative_to(repository.root).parts[:1])
    has_title = _has_title(text_in(file))
    if top == repository.root and not has_title:  # such as the README
        return False
    all_are_built, titled_are_built = _built_pages(repository.with_excluded, top)
    return all_are_built or (has_title and titled_are_built)


def _has_title(text: str) -> bool:
    return _TITLE.search((FRONT_MATTER.match(text) or [""])[0]) is not None


@lru_cache(maxsize=1024)
def _built_pages(repository: Repository, folder: Path) -> tuple[bool, bool]:
    """Whether all pages are built, and whether those with a title are. A link by route works on no code host."""
    files = list(repository.files_ending(folder, MARKDOWN_SUFFIXES))
    by_file = by_route = titled_by_route = 0
    names = {_NUMBER.sub("", file.stem) for file in files}
    for file in files:
        links = _LAST_NAME.findall(text := text_in(file))
        by_file += any(suffix for _, _, suffix in links)
        routes = (href for href, name, suffix in links if name in names and not suffix)
        if not all(repository.entry(_path(repository, file, href)) for href in routes):
            by_route += 1
            titled_by_route += _has_title(text)
    return by_route >= _FEWEST_PAGES and by_route > by_file, titled_by_route >= _FEWEST_PAGES


def _path(repository: Repository, page: Path, href: str) -> str:
    return joined("" if href.startswith("/") else page.parent.relative_to(repository.root).as_posix(), href)
