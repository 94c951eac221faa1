"""The files under --source, and which of them a page is built from."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import Document
from linkaudit.fix.files import SourceFile, read_source, syntax_of
from linkaudit.fix.syntax.model import letters_of
from linkaudit.local.folder import File
from linkaudit.local.gitignore import Ignores
from linkaudit.local.repository import Repository
from linkaudit.parsers.phrases import TITLE_PARTS
from linkaudit.store import Store

_TREE = data.load("sources")["tree"]
_ENDING = re.compile(r"(?:\.[a-z]{2}(?:-[a-zA-Z]{2,4})?)?\.[a-zA-Z]+$")  # with a language, as in setup.fr.md
_TEMPLATE_SYNTAX = re.compile(r"\{[{%]|<[?%]")
_WHOLE_PAGE = re.compile(r"<title[\s>]", re.I)
_JSON_REPORT = re.compile(r'\s*\[?\s*\{[^{}]*?"target_url"\s*:')  # of an earlier audit, or a baseline
_BYLINE_LINKS = 5  # to the author and the tags, between a title and its excerpt
MAX_CANDIDATES = 50  # more are too many to tell apart, and would make the time grow faster than the tree
ON_THE_PAGE = 0.5  # a share of a file's words
PARTLY_ON_THE_PAGE = 0.3


class Page:
    """The links of a page that was read, in the forms that they are looked up by."""

    def __init__(self, store: Store, url: str) -> None:
        target = store.targets.find(url)
        document = store.documents.load(target.id if target else 0) or Document("page")
        self.url, self.base, self._encoding = url, document.base or url, document.encoding
        self.texts: dict[str, Counter[str]] = defaultdict(Counter)  # how often each href has each text
        self.text_counts = Counter[str]()
        self.sequence: list[str] = []  # the texts of the links that have one
        self.positions: dict[str, list[int]] = defaultdict(list)  # of each text in `sequence`
        for link in document.links:
            if text := letters_of(link.text):
                self.positions[text].append(len(self.sequence))
                self.sequence.append(text)
            if not link.kind & Markup.NO_HREF:
                self.texts[link.href.strip()][text] += 1
                self.text_counts[text] += 1
        self.texts = dict(self.texts)
        features = document.features
        titles = [features.heading, features.title, *TITLE_PARTS.split(features.title)[:1]] if features else []
        self.titles = set(map(letters_of, titles)) - {""}
        self.anchors = set(map(letters_of, document.anchors or ()))
        self.words = {*self.text_counts, *self.titles, *self.anchors}

    def resolve(self, href: str) -> str:
        return urls.resolve(href, self.base, self._encoding) or href


class _Checkout(Repository):
    def __init__(self, root: Path, build: Path | None) -> None:
        super().__init__(root, "")
        self._build = build

    def sources(self) -> Iterator[SourceFile]:
        for entry in self._files_under(self.root, Ignores()):
            file = (syntax := syntax_of(entry.name)) and read_source(Path(entry), syntax, True, self)
            if file and not _JSON_REPORT.match(file.text):
                yield file

    def _may_enter(self, entry: File) -> bool:
        """A theme may be a submodule, and a page a symlink."""
        if entry.name in _TREE["never"] or (entry.name.startswith(".") and entry.name not in _TREE["dot_folders"]):
            return False
        if not os.path.isdir(entry):  # noqa: PTH112
            return os.path.isfile(entry)  # noqa: PTH113
        if entry.is_symlink() or Path(entry) == self._build or not os.access(entry, os.R_OK | os.X_OK):
            return False
        names = self._entries(entry.path)
        is_build = entry.name in _TREE["build_folders"] and "index.html" in names
        return not is_build and names.keys().isdisjoint(_TREE["build_files"])


def is_index(path: Path | str) -> bool:
    return _ENDING.sub("", Path(path).name) in _TREE["index_names"]


def _names(*parts: str) -> tuple[str, ...]:
    """The same for `docs/Set_up.md`, `/docs/set-up/` and `/docs/setup/index.html`."""
    *folders, name = parts
    return tuple(filter(None, map(letters_of, folders if is_index(name) else [*folders, _ENDING.sub("", name)])))


def _is_content(file: SourceFile) -> bool:
    """True if it makes one page or stylesheet, unlike a template or a config file."""
    if file.syntax == "html":
        is_whole = _WHOLE_PAGE.search(file.text) and not _TEMPLATE_SYNTAX.search(file.text)
        return bool(is_whole) or file.text.startswith(("---", "+++"))
    return file.syntax not in ("config", "component")


class SourceTree:
    def __init__(self, root: Path, build: Path | None, home: str) -> None:
        self.content: list[SourceFile] = []
        self.shared: list[SourceFile] = []
        self._home = urls.without_index(home)
        self._words = cache(_words_of)
        self._link_texts = cache(lambda file: [link.text for link in file.source.links if link.text])
        self._headings = cache(lambda file: set(map(letters_of, file.source.headings)))
        self._by_names: dict[tuple[str, ...], list[SourceFile]] = defaultdict(list)  # by each end of its path
        self._by_title: dict[str, list[SourceFile]] = defaultdict(list)
        for file in _Checkout(root, build).sources():
            (self.content if _is_content(file) else self.shared).append(file)
        themes = {one for one in self.shared if set(one.path.relative_to(root).parts) & set(_TREE["theme_folders"])}
        overriding = {file.path.parts[-2:] for file in self.shared if file not in themes}
        self.shared = [file for file in self.shared if not (file in themes and file.path.parts[-2:] in overriding)]
        for file in self.content:
            names = _names(*file.path.relative_to(root).parts)
            for start in range(len(names)):
                self._by_names[names[start:]].append(file)
            self._by_title[letters_of(file.source.title)].append(file)
        indexes = [file for file in self.content if is_index(file.path)]
        sections = {file.path.parent for file in indexes if not _is_readme(file)}
        self._homes = [file for file in indexes if sections.isdisjoint(file.path.parent.parents)]

    def overlap(self, file: SourceFile, page: Page) -> float:
        """The share of the file's headings and link texts that the page has. With few of them, it is near a half."""
        return (self._common(file, page) + 0.5) / (len(self._words(file)) + 1)

    def has_sections_on(self, file: SourceFile, page: Page) -> bool:
        headings = self._headings(file)
        return len(headings & page.anchors) > len(headings) * ON_THE_PAGE

    def excerpt_on(self, file: SourceFile, page: Page) -> set[str | None]:
        """The texts of the file's first links, if they follow a link with its title, as in a list of posts."""
        texts = self._link_texts(file)
        for position in page.positions.get(letters_of(file.source.title), [])[:MAX_CANDIDATES]:
            for gap in range(_BYLINE_LINKS + 1):
                following = (page.sequence[index] for index in range(position + 1 + gap, len(page.sequence)))
                same = list(takewhile(lambda pair: pair[0] == pair[1], zip(texts, following, strict=False)))
                if len(same) > (gap > 0) and any(text not in self._by_title for text, _ in same):  # or it is a menu
                    return {text for text, _ in same}
        return set()

    def _common(self, file: SourceFile, page: Page) -> int:
        return len(self._words(file) & page.words)

    def file_of(self, page: Page) -> SourceFile | None:
        """The file whose path or title is the page's, and whose words are on it. None unless one fits best."""
        if not page.url.startswith(urls.WEB):
            return None
        names = _names(*unquote(urls.path_of(page.url)).split("/"))
        groups = [(0, self._by_title.get(title, [])) for title in page.titles]
        if urls.is_home(page.url) or urls.without_index(page.url) == self._home:
            groups.append((0, self._homes))
        groups += [(length, self._by_names.get(names[-length:], [])) for length in range(1, len(names) + 1)]
        lengths = {file: length for length, files in groups if len(files) <= MAX_CANDIDATES for file in files}
        ranks = {}
        for file, length in lengths.items():
            overlap = self.overlap(file, page)
            if overlap > (PARTLY_ON_THE_PAGE if length == len(names) > 0 else ON_THE_PAGE):
                ranks[file] = (length, overlap, file.generator is not None, not _is_readme(file))
        if not ranks:
            return None
        best = max(ranks, key=ranks.__getitem__)
        for file, rank in ranks.items():
            fits_better = rank[1] > ranks[best][1] and self._common(file, page) > self._common(best, page)
            if (rank == ranks[best] or fits_better) and file.real_path != best.real_path:
                return None
        return best


def _is_readme(file: SourceFile) -> bool:
    return file.path.name.lower().startswith("readme")


def _words_of(file: SourceFile) -> set[str]:
    source = file.source
    texts = (link.text or "" for link in source.links if not link.is_doubtful)
    return {*texts, *map(letters_of, (source.title, *source.headings))} - {""}
