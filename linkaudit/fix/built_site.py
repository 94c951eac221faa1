"""From a link on a built page to the place in the source tree that it comes from.

A wrong line is worse than none. So a place must fit the link's address and text, it must be in a file that is part
of the page, and there must be no more such places than the page has such links.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from linkaudit import data
from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.fix.files import Mention, SourceFile, has_host
from linkaudit.fix.syntax.documents import read_by_patterns
from linkaudit.fix.syntax.model import letters_of
from linkaudit.fix.tree import MAX_CANDIDATES, ON_THE_PAGE, PARTLY_ON_THE_PAGE, Page, SourceTree, is_index
from linkaudit.local.folder import is_source

_ASSET_FOLDERS = data.load("sources")["tree"]["asset_folders"]
_NEARBY = 120  # characters on each side of an address
_WHOLLY_ON_THE_PAGE = 0.85

_Key = tuple[str, ...]


def _key(address: str, is_written: bool = False) -> _Key:
    """The names in a path, and then its query and fragment. A generator drops or changes the ending of a page."""
    path, *rest = re.split("(?=[?#])", address, maxsplit=1)
    names = [name for name in unquote(path).split("/") if name not in ("", ".", "..")]
    if names and (names[-1].endswith((".html", ".htm")) or (is_written and is_source(names[-1]))):
        names[-1:] = [] if is_index(names[-1]) else [names[-1].rpartition(".")[0]]
    return *names, unquote("".join(rest))


class _OwnLinks:
    """The links in the file that a page is built from."""

    def __init__(self, file: SourceFile, page: Page) -> None:
        self.file = file
        self._page = page
        self.text_counts = Counter(link.text for link in file.source.links if not link.is_doubtful)
        self._found: dict[tuple[object, ...], list[Mention]] = defaultdict(list)
        base = page.url if is_index(file.path) else page.url.removesuffix("/")
        for link in file.source.links:
            keys: list[tuple[object, ...]] = [("href", link.href)]
            if link.href not in page.texts:  # then the generator has rewritten it, if it is on the page
                keys.append(("url", _key(urls.resolve(link.href, base) or link.href, is_written=True)))
                if not has_host(link.href):
                    keys.append(("name", _key(link.href, is_written=True)[-2:]))
            for key in keys:
                self._found[*key, link.text].append(Mention(file, link))
                if not link.text or link.text not in page.text_counts or link.is_definition:
                    self._found[key].append(Mention(file, link))

    @cached_property
    def labels(self) -> set[str]:
        """Whatever may be the label of a reference link."""
        return set(map(letters_of, re.findall(r"\[([^\[\]]++)\](?![(:])", self.file.text)))

    def candidates(self, href: str, text: str) -> Iterator[list[Mention]]:
        """In groups, the most likely first."""
        url_key = _key(self._page.resolve(href))
        # MyST puts # before an address that it can't resolve.
        exact = [("href", href), ("url", url_key), *[("href", href[1:])] * (href[:1] == "#" and "." in href)]
        for key in exact:
            same_text = self._found.get((*key, text), [])
            yield [one for one in same_text if not one.link.is_doubtful]
            yield [one for one in same_text if one.link.is_doubtful]
        for key in exact:
            others = (one for one in self._found.get(key, [])[:MAX_CANDIDATES] if one.link.text != text)
            yield [one for one in others if not one.link.is_doubtful or (one.link.text is None and _is_near(one, text))]
        for link_text in (text, None):
            same_name = self._found.get(("name", url_key[-2:], link_text), [])
            if len(same_name) <= MAX_CANDIDATES:
                yield [one for one in same_name if _may_lead_to(one, url_key)]


def _may_lead_to(mention: Mention, url_key: _Key) -> bool:
    """Sphinx copies an image to another folder, and Hugo finds a page by the end of its path."""
    link, key = mention.link, _key(mention.link.href, is_written=True)
    if link.is_doubtful or len(key) < 2:
        return False
    is_copied = link.is_argument and urls.names_a_file(f"https://host/{key[-2]}")
    return is_copied or ((link.is_argument or link.text is not None) and url_key[-len(key) :] == key)


def _is_near(mention: Mention, text: str) -> bool:
    source, link = mention.file.text, mention.link
    sides = source[max(link.start - _NEARBY, 0) : link.start], source[link.end : link.end + _NEARBY]
    return any(text in letters_of(side, _NEARBY) for side in sides)


def _index(files: Iterable[SourceFile]) -> dict[str | _Key, list[Mention]]:
    """By href, and by `_key` if it has no host."""
    index: dict[str | _Key, list[Mention]] = defaultdict(list)
    for file in {file.real_path: file for file in files}.values():
        for link in file.source.links:
            index[link.href].append(Mention(file, link, is_shared=True))
            if not has_host(link.href) and len(key := _key(link.href, is_written=True)) > 1:
                for one in {key, _key(link.href)}:
                    index[one].append(Mention(file, link, is_shared=True))
    return index


class BuiltSite:
    def __init__(self, context: AuditContext, root: Path) -> None:
        self.root, self._typed_root = root.resolve(), root
        self._store, self._site = context.store, context.site
        self._tree = SourceTree(self.root, context.start.folder, context.site.home)
        self._in_shared, self._in_content = _index(self._tree.shared), _index(self._tree.content)
        self._page = lru_cache(maxsize=1)(lambda url: Page(self._store, url))
        self._own = lru_cache(maxsize=1)(self._own_links)
        self._overlap = lru_cache(maxsize=1024)(self._tree.overlap)
        self._excerpt = lru_cache(maxsize=1024)(self._tree.excerpt_on)
        self._name = cache(self.display)
        self._included = cache(_names_in)
        self._file_of = cache(lambda url: self._tree.file_of(Page(self._store, url)))

    def display(self, path: Path) -> str:
        """From here if it is under the current directory, and otherwise by way of --source as it was typed."""
        is_here = path.is_relative_to(Path.cwd())
        return str(path.relative_to(Path.cwd()) if is_here else self._typed_root / path.relative_to(self.root))

    def line_of(self, row: Row) -> tuple[str, int] | None:
        page, href = self._page(self._site.from_display(row.source_url)), row.href.strip()
        if row.element in ("list", "pdf") or href not in page.texts:
            return None
        mentions = self._find(row, page, href, letters_of(row.link_text))
        return (self._name(mentions[0].file.path), mentions[0].line) if mentions else None

    def mentions(self, row: Row, page: Page, href: str) -> tuple[list[Mention], bool]:
        """Where the page's links with this href are written, and whether those are all."""
        groups = [(self._find(row, page, href, text, True), count) for text, count in page.texts[href].items()]
        are_all = all(len(found) >= count or any(one.may_repeat for one in found) for found, count in groups)
        return [one for found, _ in groups for one in found], are_all

    def file_of_url(self, url: str) -> Path | None:
        file = self._file_of(url)
        return file.path if file else None

    def _own_links(self, page: Page) -> _OwnLinks | None:
        file = self._tree.file_of(page)
        return _OwnLinks(file, page) if file else None

    def _find(self, row: Row, page: Page, href: str, text: str, is_for_fix: bool = False) -> list[Mention]:
        own, count = self._own(page), page.texts[href][text]
        found: list[Mention] = []
        for group in own.candidates(href, text) if own else ():
            known = {one.link.start for one in found}
            group = [one for one in group if one.link.start not in known]
            if len(found) + len(group) > count:
                return found
            found = sorted(found + group, key=lambda one: one.link.start)
            if len(found) == count:
                return found
        if own and text and own.text_counts[text] - len(found) > page.text_counts[text] - count:
            return found  # the file has the link in a form that we don't know, or was edited since the build
        same_href = self._definitions.get(href, [])[:MAX_CANDIDATES]
        definitions = [one for one in same_href if own and one.link.text in own.labels]
        if len(definitions) == 1:
            return found + definitions
        return found + self._elsewhere(row, page, href, text, count - len(found), is_for_fix)

    def _elsewhere(self, row: Row, page: Page, href: str, text: str, count: int, is_for_fix: bool) -> list[Mention]:
        """In a template, a config file or an included file."""
        have_text: dict[Mention, bool] = {}
        may_list = (own := self._own(page)) is None or is_index(own.file.path)
        for key, is_whole in self._keys(page, href):
            shared, content = self._in_shared.get(key, []) if is_whole else [], self._in_content.get(key, [])
            if len(shared) > MAX_CANDIDATES:
                return []
            in_layout = (one for one in shared if self._overlap(one.file, page) > PARTLY_ON_THE_PAGE)
            included = (
                one
                for one in content[:MAX_CANDIDATES]
                if self._is_included(one.file, page) or (may_list and text in self._excerpt(one.file, page))
            )
            for one in (*in_layout, *included):
                has_text = one.link.text == text or (one.link.text is None and _is_near(one, text))
                if has_text or (one.link.text is None and self._is_on_other_pages(row)):
                    have_text[one] = has_text
        if is_for_fix and len(have_text) > count:
            return []  # or a second run, before the next build, would edit the next best place
        best = [one for one, has_text in have_text.items() if has_text] or list(have_text)
        if len(best) > 1:
            best = [one for one in best if self._overlap(one.file, page) > ON_THE_PAGE]
        return best if len(best) <= count else []

    def _keys(self, page: Page, href: str) -> Iterator[tuple[str | _Key, bool]]:
        """The href and each end of its path, with whether that starts at the root of the site or of one language."""
        yield href, True
        url = page.resolve(href)
        if url in self._site:
            key, origin = _key(urls.path_and_query(url)), urls.origin_of(url)
            for start in range(len(key) - 1):
                root = "/".join([origin, *(name for name in key[:start] if name not in _ASSET_FOLDERS), ""])
                yield key[start:], urls.is_home(root) or urls.path_of(self._site.home).startswith(urls.path_of(root))

    def _is_on_other_pages(self, row: Row) -> bool:
        return len(self._store.results.first_rows(Verdict(row.verdict), row.target_url, 2)) > 1

    def _is_included(self, file: SourceFile, page: Page) -> bool:
        own, overlap = self._own(page), self._overlap(file, page)
        if overlap <= (ON_THE_PAGE if own else _WHOLLY_ON_THE_PAGE) or (own and file.real_path == own.file.real_path):
            return False
        has_own_page = file in self._with_own_page
        if has_own_page and not self._tree.has_sections_on(file, page):
            return False  # an index has the title and the link texts of many pages, but not their sections
        if own is None or file.path.name in self._included(own.file):
            return True
        is_in_its_bundle = is_index(own.file.path) and file.path.parent == own.file.path.parent
        is_related = file.path.name in self._named_in_shared or own.file.path.name in self._included(file)
        return not has_own_page and (is_related or (is_in_its_bundle and overlap > _WHOLLY_ON_THE_PAGE))

    @cached_property
    def _definitions(self) -> dict[str, list[Mention]]:
        """By href, those in files with no title and no link, which exist to be included."""
        definitions = defaultdict(list)
        for file in self._tree.content:
            if file.syntax == "markdown" and not file.source.title and not file.source.links:
                for link in read_by_patterns(file.text, "definitions").links:
                    definitions[link.href].append(Mention(file, link, is_shared=True))
        return definitions

    @cached_property
    def _named_in_shared(self) -> set[str]:
        return {name for file in self._tree.shared for name in _names_in(file)}

    @cached_property
    def _with_own_page(self) -> set[SourceFile | None]:
        return set(map(self._file_of, self._store.documents.page_urls()))


def _names_in(file: SourceFile) -> set[str]:
    """Its words outside the addresses of links. The names of the files that it includes are among them."""
    words = Counter(re.findall(r"[\w.-]+", file.text))
    linked = (link.href for link in file.source.links if link.text is not None)
    return set(words - Counter(word for href in linked for word in re.findall(r"[\w.-]+", href)))
