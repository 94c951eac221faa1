"""What the report page shows, in the compact form that model.js reads."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from linkaudit.core import urls
from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import counted, printable
from linkaudit.core.urls.readable import readable
from linkaudit.fix.replacements import Replacer
from linkaudit.parsers.html.link_context import context_key
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.policy.novelty import includes
from linkaudit.results.summary.model import BASELINE, Problem
from linkaudit.store.history import Change


class PageData:
    def __init__(self, result: AuditResult) -> None:
        self._result, self._context, self._summary = result, result.context, result.summary
        self._sources: dict[str, tuple[int, str | None, str | None]] = {}  # the index, title and edit URL of each
        self._files: dict[str, int] = {}
        self._targets: dict[tuple[object, ...], int] = {}
        self._about_targets: list[list[Any]] = []
        self._texts: set[str | None] = set()  # those that may have an address to show by name
        self._contexts = lru_cache(maxsize=1)(self._contexts_on)  # rows come sorted by page
        self._replacer = cache(lambda: Replacer(self._context))
        self._history = self._context.store.history.by_target()
        self._repeats = self._context.store.results.repeats()

    @property
    def name(self) -> str:
        """The site's address, or the folder's name if it has none. An absolute path is not for every reader."""
        folder, site = self._context.folder, self._summary.site
        if folder is None or site.startswith(urls.WEB):
            return printable(readable(site))
        path = Path(folder.display(folder.inputs[0] if len(folder.inputs) == 1 else folder.root))
        return printable(path.resolve().name if path.is_absolute() or not path.name else path.as_posix())

    def values_of(self, row: Row) -> list[Any]:
        target = self._index_of_target(row)
        source = self._sources.setdefault(row.source_url, (len(self._sources), row.source_title, row.edit_url))[0]
        context = self._contexts(row.source_url).get(context_key(row.href, row.link_text), 0) if row.context else 0
        is_repeat = int((row.source_url, row.target_url) in self._repeats)
        values = [source, target, row.href, row.link_text, row.element, row.line, row.count, context, is_repeat, 0]
        if row.suggestion:
            self._texts.add(row.suggestion)
            written = self._replacer().addresses(row)[0].values() if row.source_file else ()
            values[-1] = [row.suggestion, row.is_guess, next(iter(written), None)]
        if row.source_file:
            values += [self._files.setdefault(row.source_file, len(self._files)), row.source_line]
        return values

    def _index_of_target(self, row: Row) -> int:
        """The rows of one target share its entry."""
        url, status = row.target_url, self._status(row)
        shared = (url, row.status_code, row.verdict, row.reason, row.error, row.final_url, status, row.ignored)
        if shared not in self._targets:
            site, entry = self._context.site, self._history.get(url)
            target = self._context.target_at(url) if row.final_url else None
            hops = self._result.checker.chain(target)[0] if target else []
            chain = [(site.display(hop.url), hop.result.status if hop.result else None) for hop in hops]
            note = entry.history_note(row.reason) if entry and status != "fixed" else None
            first_seen = entry.first_seen if entry and entry.change else None
            self._targets[shared] = len(self._targets)
            self._about_targets.append([*shared, chain, site.owns(site.from_display(url)), note, first_seen])
            self._texts.update([url, row.error, *(hop for hop, _ in chain)])
        return self._targets[shared]

    def fixed_rows(self) -> Iterator[Row]:
        keeps = self._result.keeps
        for url, entry in self._history.items():
            for page in (page for page in entry.fixed_pages if not keeps or keeps(page, url)):
                row = Row(page, url, None, f"was: {entry.error}", Change.FIXED, None, "", "", "", None, 1, None, None)
                features = self._context.store.features_at(page)
                yield replace(row, source_title=features.title if features else None)

    def tables(self) -> dict[str, Any]:
        """All but the rows, once they have been given."""
        summary = self._summary
        problems = [one for one in summary.problems if one.verdict == Verdict.BROKEN and one.exemption != BASELINE]
        texts = self._texts.union(self._sources, *((one.target, one.cause, one.suggestion) for one in problems))
        return {
            "name": self.name,
            "headline": self._headline(),
            "possibleChanges": summary.possible_changes_sentence(readable),
            "notices": [
                summary.unlinked_sentence(readable),
                *(f"The [[ignore]] for {url} {why}." for url, why in summary.stale_ignores),
            ],
            "sources": [(url, *about) for url, (_, *about) in self._sources.items()],
            "files": list(self._files),
            "targets": self._about_targets,
            "readable": [(text, printable(name)) for text in texts if text and (name := readable(text)) != text],
            "summary": summary.to_dict(),
            "problems": list(map(_first_fix, problems)) if Verdict.BROKEN in self._result.shown else [],
            "started": self._context.record.started,
            "trend": self._trend(),
        }

    def _status(self, row: Row) -> str:
        novelty = self._result.threshold.novelty
        if row.ignored or row.verdict != Verdict.BROKEN:
            return "ignored" if row.ignored else "fixed" if row.verdict == Change.FIXED else ""
        if not includes(novelty.beyond_baseline(row.target_url), row.source_url):
            return "baseline"
        return "new" if self._summary.is_compared and includes(novelty.added(row.target_url), row.source_url) else ""

    def _headline(self) -> str:
        broken = self._summary.targets.get(Verdict.BROKEN, 0)
        plain = counted(broken, "broken link") if broken else "No broken links"
        found, bracket, notes = (self._summary.threshold_sentence() or plain).removesuffix(".").partition(" (")
        return found + ("" if self._summary.complete else " so far") + bracket + notes

    def _contexts_on(self, url: str) -> dict[str, list[str]]:
        return self._context.store.documents.contexts(page.id) if (page := self._context.target_at(url)) else {}

    def _trend(self) -> list[tuple[float, int]]:
        """Earlier audits have no figures for only some pages."""
        record = self._context.record
        earlier = [] if self._result.keeps else self._context.store.database.audits.earlier(record)
        points = [(one.started, one.summary["targets"]["broken"]) for one in earlier if one.finished and one.summary]
        return [*points, (record.started, self._summary.targets["broken"])]


def _first_fix(problem: Problem) -> dict[str, Any]:
    """`filter` is the address of the problem's rows."""
    rows = {"target": problem.target}
    if problem.examples:
        are_anchors = problem.examples[0].startswith(f"{problem.target}#")
        rows = {"under": problem.target + "#" * are_anchors, "reason": problem.reason}
    return {
        "name": problem.target,
        "filter": rows | {"verdict": problem.verdict},
        "cause": problem.cause,
        "pages": problem.pages,
        "isFolder": problem.is_folder,
        "suggestion": problem.suggestion,
        "isGuess": problem.is_guess,
    }
