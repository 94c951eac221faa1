"""Which Markdown files a generator's pages include."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from linkaudit import data
from linkaudit.local.folder import MARKDOWN_SUFFIXES, text_in
from linkaudit.local.repository import Repository

_PATH = re.compile(r"""(?<![\w./-])[\w./-]+?(?=\.mdx?\b)|(?<=["'])[\w./-]+(?=["'])""")
_MOST_MATCHES = 50  # as of a file that is in each language's folder


class Includes:
    """It reads the project's Markdown, so it is asked only about what is missing."""

    def __init__(self, repository: Repository) -> None:
        self.with_other_content: set[Path] = set()  # such as a shortcode or API docs
        self._included: defaultdict[Path, set[Path]] = defaultdict(set)
        self._includers: defaultdict[Path, set[Path]] = defaultdict(set)
        self._by_path: defaultdict[str, list[Path]] = defaultdict(list)  # by each tail of the path, with no suffix
        self._repository = repository
        self._rules = data.load("markdown")
        files = list(repository.files_ending(repository.root, MARKDOWN_SUFFIXES))
        for file in files:
            names = (*file.parts[len(repository.root.parts) : -1], file.stem)
            for start in range(len(names)):
                self._by_path["/".join(names[start:])].append(file)
        for file in files:
            if repository.generator_of(file.parent):
                self._read(file)

    def _read(self, file: Path) -> None:
        text, end = f"\n{text_in(file)}", 0
        for directive in re.finditer(self._rules["includes"], text):
            start = directive.start() + directive[0].startswith("\n")
            if start < end:
                continue
            arguments = re.compile(self._rules["include_arguments"]).match(text, start)
            assert arguments
            paths = _PATH.findall(arguments[0]) if re.match(self._rules["file_include"], arguments[0].strip()) else []
            parts = {part for path in paths for part in self._files_named(path, file)}
            end = arguments.end()
            if not parts:
                self.with_other_content.add(file)
            for part in parts - {file}:
                self._included[file].add(part)
                self._includers[part].add(file)

    def _files_named(self, path: str, page: Path) -> list[Path]:
        """Generators start at the page's folder or at one that is configured, so any folder will do."""
        beside = os.path.relpath(page.parent / path, self._repository.root).replace(os.sep, "/")
        tail = re.sub(r"^[./]*/", "", path)
        return (self._by_path.get(beside) or self._by_path.get(tail, []))[:_MOST_MATCHES]

    def pages_with(self, file: Path) -> set[Path]:
        """Those that include the file, at any depth. None do for a README, whose links must work on the code host."""
        is_read_alone = file.stem.lower() in self._rules["usual_names"]
        return set() if is_read_alone else _reachable(self._includers.get(file, ()), self._includers)

    def parts_of(self, pages: Iterable[Path]) -> set[Path]:
        """The pages, and all that they include."""
        return _reachable(pages, self._included)


def _reachable(starts: Iterable[Path], edges: Mapping[Path, set[Path]]) -> set[Path]:
    pending = list(seen := set(starts))
    while pending:
        new = edges.get(pending.pop(), set()) - seen
        pending += new
        seen |= new
    return seen


includes_in = lru_cache(maxsize=1)(Includes)
