"""--fix and --diff: the edits that follow from the suggestions."""

import os
import re
import time
from collections import defaultdict
from pathlib import Path

from linkaudit import data
from linkaudit.checks.context import AuditContext, Mode
from linkaudit.core import urls
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.rows import Row
from linkaudit.fix.edits import Edit, FileChange, Fixes
from linkaudit.fix.files import CHANGED, Mention, SourceFile
from linkaudit.fix.replacements import Replacer
from linkaudit.fix.rewriting import respelled_text

_Span = tuple[Path, int, int]
_KEPT = data.load("sources")["redirects"]
_DOI = re.compile(r"/10\.\d{4,9}(?:/|%2f)", re.I)
_SHORT_CODE = re.compile(r"(?:/\w{1,2})?/(?=.*[\dA-Z])[a-zA-Z\d]{3,12}")


def _span(mention: Mention) -> _Span:
    return mention.file.real_path, mention.link.start, mention.link.end


class Fixer:
    def __init__(self, context: AuditContext, replacer: Replacer) -> None:
        self._context = context
        self._store, self._site, self._options = context.store, context.site, context.options
        self._replacer, self._locator = replacer, replacer.locator
        self._files: dict[Path, SourceFile] = {}
        self._proposed: dict[_Span, set[str]] = defaultdict(set)

    def run(self) -> Fixes:
        """Unless it is a --diff, changes the files and takes out the rows that no longer hold."""
        spans: dict[tuple[Verdict, str, str], list[_Span | None]] = defaultdict(list)
        for row in self._store.results.occurrences((Verdict.BROKEN, Verdict.WARNING), with_ignored=False):
            spans[Verdict(row.verdict), row.source_url, row.target_url] += self._propose(row)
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
                key for key, needed in spans.items() if all(one and one[1:] in edits[one[0]] for one in needed)
            )
        return fixes

    def _is_fixable(self, row: Row) -> bool:
        if not row.suggestion or row.element in ("list", "pdf") or (row.is_guess and not self._options.unsafe_fixes):
            return False
        if row.reason == Reason.PERMANENT_REDIRECT and self._options.fix_redirects:
            url = self._site.from_display(row.target_url)
            return not self._site.owns(url) and may_replace(url, self._site.from_display(row.suggestion))
        return row.verdict == Verdict.BROKEN and row.status_code != 403  # a page that returns 403 may exist

    def _propose(self, row: Row) -> list[_Span | None]:
        """Returns the places to edit for the link to be gone, with None for any that are not known."""
        addresses, are_all = self._replacer.addresses(row) if self._is_fixable(row) else ({}, False)
        for mention, address in addresses.items():
            self._files.setdefault(mention.file.real_path, mention.file)
            if address:
                self._proposed[_span(mention)].add(address)
        return [*map(_span, addresses)] if are_all and addresses else [None]

    def _change(self, file: SourceFile, addresses: dict[tuple[int, int], str]) -> FileChange:
        if not file.real_path.is_relative_to(self._locator.root):
            raise ValueError(f"it is a link to a file outside {self._locator.display(self._locator.root)}")
        # A report may be made from another checkout, in which every file is new.
        is_other_checkout = self._context.mode == Mode.REPORT and file.is_built
        if self._context.record.started < file.modified <= time.time() and not is_other_checkout:
            raise ValueError(CHANGED)
        if file.has_hard_links:
            raise ValueError("it has another hard link, which would keep the old text")
        edits = [Edit(file.line_at(start), file.text[start:end], new) for (start, end), new in addresses.items()]
        texts = filter(None, (respelled_text(file.text, *span, new) for span, new in addresses.items()))
        pieces, position = [], 0
        for (start, end), new in sorted((dict(texts) | addresses).items()):
            pieces += [file.text[position:start], new]
            position = end
        content = file.encoded("".join([*pieces, file.text[position:]]))
        if not self._options.diff:
            if not os.access(file.real_path, os.W_OK):
                raise ValueError("it is read-only")
            file.replace(content)
        return FileChange(self._locator.display(file.path), file.real_path, file.content, content, edits)


def may_replace(url: str, new_url: str) -> bool:
    """False for an address that is meant to redirect, and for a new one that is worse."""
    host, path = urls.hostname_of(url), urls.path_of(url)
    words = set(re.findall("[a-z]+", url.lower()))
    is_kept = any(f".{host}".endswith(f".{kept}") for kept in _KEPT["hosts"]) or not words.isdisjoint(_KEPT["words"])
    is_short_link = _SHORT_CODE.fullmatch(path) and urls.host_of(url) != urls.host_of(new_url) and path not in new_url
    is_page_gone = urls.points_home(urls.without_fragment(new_url)) and not urls.is_home(url)
    loses_tls = url.startswith("https:") and not new_url.startswith("https:")
    return not (is_kept or _DOI.search(url) or is_short_link or is_page_gone or loses_tls)
