"""A source file: its text, its links, and replacing it."""

import codecs
import os
import re
import tempfile
from bisect import bisect
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from linkaudit import data
from linkaudit.core import limits, urls
from linkaudit.core.files import replace_with
from linkaudit.core.models import Document
from linkaudit.core.text import text_of
from linkaudit.core.urls.site import FOLDER_ORIGIN
from linkaudit.fix.syntax.documents import read_by_patterns
from linkaudit.fix.syntax.markup import read_config, read_dialect, read_markup
from linkaudit.fix.syntax.model import Source, WrittenLink, blanked
from linkaudit.local.folder import MARKDOWN_SUFFIXES, Folder
from linkaudit.local.generators import Generator
from linkaudit.local.repository import Repository
from linkaudit.parsers.css import links_in_css
from linkaudit.parsers.html.page import read_page
from linkaudit.parsers.markdown.gfm import read_markdown

CHANGED = "it changed after the audit began"

_SUFFIXES = {syntax: tuple(suffixes) for syntax, suffixes in data.load("sources")["suffixes"].items()}
_SUFFIXES["markdown"] = MARKDOWN_SUFFIXES
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_TEMPLATE_COMMENT = re.compile(r"\{#(?:[^{#]|\{(?!#)|#(?!\}))*+#\}|\{\{-? ?/\*(?:[^/*]|/(?!\*)|\*(?!/))*+\*/ ?-?\}\}")


def syntax_of(name: str) -> str | None:
    return next((syntax for syntax, suffixes in _SUFFIXES.items() if name.lower().endswith(suffixes)), None)


def has_host(address: str) -> bool:
    return re.match(r"[a-zA-Z][\w+.-]*:|//", address) is not None


class SourceFile:
    def __init__(self, path: Path, syntax: str, is_built: bool, generator: Generator | None) -> None:
        """A file that `is_built` goes through a generator. Raises OSError or ValueError if it can't be read."""
        self.path, self.real_path = path, path.resolve()
        self.syntax = syntax
        self.is_built = is_built
        self.generator = generator
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size > limits.PAGE_BYTES:
                raise ValueError(f"it is larger than {limits.PAGE_BYTES >> 20} MiB")
            self.modified, self.content = status.st_mtime, file.read()
            self.has_hard_links = status.st_nlink > 1
        # Bytes of any other encoding pass through UTF-8 unchanged, as surrogates.
        self.codec = _UTF_16.get(self.content[:2], "utf-8")
        self._errors = "surrogateescape" if self.codec == "utf-8" else "surrogatepass"
        text = self.content.decode(self.codec, self._errors)
        self.text = text.removeprefix("\ufeff")
        self._bom = text[: len(text) - len(self.text)]

    def encoded(self, text: str) -> bytes:
        return (self._bom + text).encode(self.codec, self._errors)

    @cached_property
    def keeps_unicode(self) -> bool:
        """False where a letter outside ASCII might be read in another encoding than the one that we write."""
        is_utf_8 = self.codec == "utf-8" and not re.search("[\udc80-\udcff]", self.text)
        return is_utf_8 and (self.syntax not in ("html", "css") or not self.text.isascii())

    @cached_property
    def source(self) -> Source:
        if self.syntax == "config":
            return Source(read_config(self.text))
        if self.syntax in ("rst", "component"):
            return read_by_patterns(self.text, self.syntax)
        if self.syntax == "markdown" and self.is_built:
            return read_dialect(self.text, self._parse)
        text = _TEMPLATE_COMMENT.sub(lambda comment: blanked(comment[0]), self.text) if self.is_built else self.text
        return read_markup(text, self._parse, self.syntax == "markdown", self.is_built)

    def _parse(self, text: str) -> Document:
        if self.syntax == "css":
            return Document("stylesheet", links_in_css(text, "", 1))
        body = self.encoded(text)
        if self.syntax == "markdown":
            return read_markdown(text_of(body), self.generator, is_mdx=self.path.suffix == ".mdx")
        return read_page(body, FOLDER_ORIGIN, "utf-8" if self.is_built else None)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end.end() for end in re.finditer(r"\r\n?|\n", self.text)]

    def line_at(self, position: int) -> int:
        return bisect(self._line_ends, position) + 1

    def replace(self, content: bytes) -> None:
        """Atomically, and through any symlink. Raises OSError or ValueError."""
        path = self.real_path
        handle, name = tempfile.mkstemp(".part", f".{path.name[:50]}.", path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(handle)
            if path.read_bytes() != self.content:
                raise ValueError(CHANGED)
            replace_with(path, Path(name))
        finally:
            Path(name).unlink(missing_ok=True)


def read_source(path: Path, syntax: str, is_built: bool, folder: Folder) -> SourceFile | None:
    try:
        generator = folder.generator_of(path.parent) if isinstance(folder, Repository) else None
        return SourceFile(path, syntax, is_built, generator)
    except (OSError, ValueError):
        return None


class Mention(NamedTuple):
    """Where a page's link is written."""

    file: SourceFile
    link: WrittenLink
    is_shared: bool = False  # other pages may use the file too

    @property
    def address(self) -> str:
        return self.file.text[self.link.start : self.link.end]

    @property
    def may_repeat(self) -> bool:
        return self.is_shared or self.link.is_definition

    @property
    def is_bare(self) -> bool:
        return self.file.text[self.link.start - 1 : self.link.start] != "<" and self.link.href.startswith(urls.WEB)

    @property
    def line(self) -> int:
        return self.file.line_at(self.link.start)
