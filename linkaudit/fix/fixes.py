"""--fix and --diff: the edits that follow from the suggestions."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from linkaudit import data
from linkaudit.checks.anchors import file_anchors, fragments
from linkaudit.checks.context import AuditContext, Mode
from linkaudit.core import urls
from linkaudit.core.models import Reason, Row, Verdict
from linkaudit.fix.built_site import BuiltSite
from linkaudit.fix.edits import Edit, FileChange, Fixes
from linkaudit.fix.files import CHANGED, Mention, SourceFile, read_source
from linkaudit.fix.own_files import OwnFiles
from linkaudit.fix.pages import Page
from linkaudit.fix.redirects import may_replace
from linkaudit.fix.rewriting import OldLink, rewritten
from linkaudit.local.folder import PAGE_SUFFIXES, is_markdown
from linkaudit.suggest.anchors import AnchorFinder

_Span = tuple[Path, int, int]


def _span(mention: Mention) -> _Span:
    return mention.file.real_path, mention.link.start, mention.link.end


def _may_be_a_namesake(href: str, suggestion: str) -> bool:
    """The CHANGELOG.md of a folder that was deleted is not the one that is left elsewhere."""
    written, found = (PurePosixPath(urls.without_fragment(one.strip()).lower()) for one in (href, suggestion))
    is_usual = written.stem in data.load("markdown")["usual_names"]
    return is_usual and written.parent.name not in ("", "..", found.parent.name)


class _Anchors(AnchorFinder):
    def __init__(self, anchors: set[str], url: str) -> None:
        super().__init__(anchors)
        self._anchors, self._url = anchors, url
        self._line_count = file_anchors.line_count_in(anchors)

    def __contains__(self, name: str) -> bool:
        if self._line_count:
            return file_anchors.missing(name, self._anchors, self._line_count, is_markdown(self._url)) is None
        return fragments.is_present(name, self._anchors)


class Fixer:
    def __init__(self, context: AuditContext, locator: OwnFiles | BuiltSite) -> None:
        self._context = context
        self._store, self._site, self._options = context.store, context.site, context.options
        self._locator = locator
        self._page = lru_cache(maxsize=1)(lambda url: Page(self._store, url))
        self._anchors = lru_cache(maxsize=64)(self._anchors_of)
        self._files: dict[Path, SourceFile] = {}
        self._proposed: dict[_Span, set[str]] = defaultdict(set)

    def run(self) -> Fixes:
        """Unless it is a --diff, changes the files and takes out the rows that no longer hold."""
        rows = self._store.results.rows((Verdict.BROKEN, Verdict.WARNING), with_ignored=False)
        spans = {
            (Verdict(row.verdict), row.source_url, row.target_url): self._propose(row)
            for row in rows
            if self._is_fixable(row)
        }
        edits: dict[Path, dict[tuple[int, int], str]] = defaultdict(dict)
        for (path, start, end), addresses in sorted(self._proposed.items()):
            if len(addresses) == 1 and self._files[path].text[start:end] not in addresses:  # or its pages disagree
                edits[path][start, end] = addresses.pop()
        fixes = Fixes(self._locator.root, is_applied=not self._options.diff)
        for path in list(edits):
            file = self._files[path]
            try:
                fixes.changes.append(self._change(file, edits[path]))
            except (OSError, ValueError) as error:
                fixes.left_alone[self._locator.display(file.path)] = getattr(error, "strerror", None) or str(error)
                del edits[path]
        if fixes.is_applied:
            self._store.results.remove_rows(
                key for key, needed in spans.items() if needed and all(one[1:] in edits[one[0]] for one in needed)
            )
        return fixes

    def _is_fixable(self, row: Row) -> bool:
        if not row.suggestion or row.element in ("list", "pdf"):
            return False
        if row.reason == Reason.PERMANENT_REDIRECT and self._options.fix_redirects:
            url = self._site.from_display(row.target_url)
            return not self._site.owns(url) and may_replace(url, self._site.from_display(row.suggestion))
        # A page that returns 403 may exist.
        return (
            row.verdict == Verdict.BROKEN
            and row.status_code != 403
            and not _may_be_a_namesake(row.href, row.suggestion)
        )

    def _propose(self, row: Row) -> list[_Span]:
        """Returns the places to edit for the row to be gone, or none if some are not known."""
        page = self._page(self._site.from_display(row.source_url))
        needed: list[_Span] = []
        is_whole = True
        target = self._site.from_display(row.target_url)
        for href in page.hrefs_by_target.get(target, ()):
            mentions, are_all = self._locator.mentions(row, page, href)
            is_whole &= are_all
            needed += map(_span, mentions)
            for url, anchor in self._new_parts(row, href):
                file = self._locator.file_of_url(url) if url and url in self._site else None
                url = url and self._with_index_name(url, href)
                for mention in mentions:
                    if address := rewritten(mention, OldLink(href, page.base, target), url, anchor, file):
                        self._files.setdefault(mention.file.real_path, mention.file)
                        self._proposed[_span(mention)].add(address)
        return needed if is_whole else []

    def _with_index_name(self, url: str, href: str) -> str:
        """An author who names files may open them without a server."""
        names_file = urls.without_query(urls.without_fragment(href)).lower().endswith(PAGE_SUFFIXES)
        index = names_file and url.endswith("/") and self._context.folder and self._context.folder.file_for(url)
        return url + index.name if index else url

    def _new_parts(self, row: Row, href: str) -> Iterator[tuple[str | None, str | None]]:
        """The page and anchor for one of a row's links, each None if it stays. Nothing if the link would be dead."""
        url, _, suggested = self._site.from_display(row.suggestion or "").partition("#")
        own, first = href.partition("#")[2], row.href.strip().partition("#")[2]
        if row.reason == Reason.MISSING_FRAGMENT:
            same = (
                urls.without_fragment(self._site.from_display(one or "")) for one in (row.target_url, row.final_url)
            )
            yield None if url in same else url, suggested
        elif suggested and unquote(suggested) != unquote(first):  # from a redirect, or a forgotten #
            yield url, suggested
        else:
            name = fragments.anchor_in(own) if row.verdict == Verdict.BROKEN else ""
            known = self._anchors(url) if name else None
            if known is None or name in known:
                yield url, None
            elif anchor := known.respelled(unquote(name)) or known.nearest(unquote(name)):
                yield url, anchor.replace("%", "%25")

    def _anchors_of(self, url: str) -> _Anchors | None:
        target = self._store.targets.find(self._site.local(url))
        anchors = self._store.documents.anchors(target.id) if target else None
        folder = self._context.folder
        if anchors is None and folder and (file := folder.file_for(url)):  # it is no input, and has no working link
            syntax = (
                "markdown" if is_markdown(file.name) else "html" if file.name.lower().endswith(PAGE_SUFFIXES) else None
            )
            source = syntax and read_source(Path(file), syntax, False, folder)
            anchors = source.anchors() if source else None
        return None if anchors is None else _Anchors(anchors, url)

    def _change(self, file: SourceFile, addresses: dict[tuple[int, int], str]) -> FileChange:
        if not file.real_path.is_relative_to(self._locator.root):
            raise ValueError(f"it is a link to a file outside {self._locator.display(self._locator.root)}")
        # A report may be made from another checkout, in which every file is new.
        is_other_checkout = self._context.mode == Mode.REPORT and file.is_built
        if self._context.record.started < file.modified <= time.time() and not is_other_checkout:
            raise ValueError(CHANGED)
        if file.has_hard_links:
            raise ValueError("it has another hard link, which would keep the old text")
        pieces, edits, position = [], [], 0
        for (start, end), address in addresses.items():
            pieces += [file.text[position:start], address]
            edits.append(Edit(file.line_at(start), file.text[start:end], address))
            position = end
        content = file.encoded("".join([*pieces, file.text[position:]]))
        if not self._options.diff:
            if not os.access(file.real_path, os.W_OK):
                raise ValueError("it is read-only")
            file.replace(content)
        return FileChange(self._locator.display(file.path), file.real_path, file.content, content, edits)
