"""Anchors that a Markdown file lacks and its built page has: those of the theme, and of the pages that include it."""

import re
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote

from linkaudit import data
from linkaudit.checks.anchors import fragments
from linkaudit.local.folder import text_in
from linkaudit.local.generators import Generator
from linkaudit.local.includes import includes_in
from linkaudit.local.repository import Repository
from linkaudit.local.unknown_generator import is_site_page
from linkaudit.parsers.markdown.slugs import slugs_of

_LITERAL_ID = re.compile(r"""(?:\sid|<a\s+name)\s*=\s*["']?([\w.:-]+)(?=["'\s>])""")
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 50


class BuildAnchors:
    """It reads the project's files, so it is asked only about an anchor that is missing."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository.with_excluded
        self._in_templates = cache(self._read_templates)
        self._in_file = cache(self._read_file)
        self._letters_in = cache(self._read_letters)
        self._around = lru_cache(maxsize=8)(self._read_pages_around)

    def may_have(self, url: str, name: str) -> bool:
        if self._repository.path_of(url) is None or (entry := self._repository.response_to(url).file) is None:
            return False
        generator, anchors = self._repository.generator_of((file := Path(entry)).parent), self._around(file)
        if generator and self._generator_may_supply(unquote(name), file, generator):
            return True
        if not generator and is_site_page(self._repository, file) and self._may_be_a_slug(unquote(name), file):
            return True
        return anchors is None or any(fragments.is_present(name, one) for one in anchors)

    def _generator_may_supply(self, name: str, file: Path, generator: Generator) -> bool:
        if generator.traits.isdisjoint({"runs_own_code", "slugs_fragments"}):
            return False  # so that the file is not parsed again
        slugs = {slug for style in generator.slugs for slug in slugs_of([name], style)}
        if slugs.isdisjoint(self._in_file(file, generator)):
            return "runs_own_code" in generator.traits and name not in slugs
        return "slugs_fragments" in generator.traits

    def _may_be_a_slug(self, name: str, file: Path) -> bool:
        """An unknown generator may treat a heading's punctuation in any way, and put its parents before it."""
        words, letters = _WORD.findall(name.lower())[-_MOST_WORDS:], self._letters_in(file)
        return any("".join(words[start:]) in letters for start in range(len(words)))

    def _read_letters(self, file: Path) -> set[str]:
        return {"".join(_WORD.findall(anchor.lower())) for anchor in self._in_file(file, None)}

    def _read_pages_around(self, file: Path) -> list[set[str]] | None:
        """The anchors of each page that shows the file. None if one of them has content that only the build knows."""
        includes = includes_in(self._repository)
        pages = includes.pages_with(file)
        parts = includes.parts_of(pages)
        if not includes.with_other_content.isdisjoint(parts):
            return None
        generators = {self._repository.generator_of(page.parent) for page in (file, *pages)}
        return [
            anchors
            for generator in filter(None, generators)
            for anchors in (self._in_templates(generator), *(self._in_file(part, generator) for part in parts))
        ]

    def _read_file(self, file: Path, generator: Generator | None) -> set[str]:
        from linkaudit.parsers.markdown.gfm import read_markdown

        return set(read_markdown(text_in(file), generator, file.suffix == ".mdx").anchors or ())

    def _read_templates(self, generator: Generator) -> set[str]:
        """Which layout a page gets is not known, so the ids of all count."""
        suffixes = tuple(data.load("markdown")["template_suffixes"])
        files = (file for folder in generator.templates for file in self._repository.files_ending(folder, suffixes))
        ids = (id_ for file in files for id_ in _LITERAL_ID.findall(text_in(file)))
        return {*generator.rules["theme_anchors"], *ids}
