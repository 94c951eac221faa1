"""What the report page shows, in the compact form that model.js reads."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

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


class _Target(NamedTuple):
    """What the rows of one target share."""

    url: str
    status_code: int | None
    verdict: str
    reason: str | None
    error: str | None
    final_url: str | None
    status: str  # new, baseline, ignored, fixed or empty
    note: str | None  # why it is ignored


class PageData:
    def __init__(self, result: AuditResult) -> None:
        self._result, self._context, self._summary = result, result.context, result.summary
        self._sources: dict[str, tuple[int, str | None, str | None]] = {}  # the index, title and edit URL of each
        self._files: dict[str, int] = {}
        self._targets: dict[_Target, int] = {}
        self._suggestions: set[str] = set()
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
        shared = (row.target_url, row.status_code, row.verdict, row.reason, row.error, row.final_url)
        target = self._targets.setdefault(_Target(*shared, self._status(row), row.ignored), len(self._targets))
        source = self._sources.setdefault(row.source_url, (len(self._sources), row.source_title, row.edit_url))[0]
        context = self._contexts(row.source_url).get(context_key(row.href, row.link_text), 0) if row.context else 0
        is_repeat = int((row.source_url, row.target_url) in self._repeats)
        values = [source, target, row.href, row.link_text, row.element, row.line, row.count, context, is_repeat, 0]
        if row.suggestion:
            self._suggestions.add(row.suggestion)
            written = self._replacer().addresses(row)[0].values() if row.source_file else ()
            values[-1] = [row.suggestion, row.is_guess, next(iter(written), None)]
        if row.source_file:
            values += [self._files.setdefault(row.source_file, len(self._files)), row.source_line]
        return values

    def fixed_rows(self) -> Iterator[Row]:
        keeps = self._result.keeps
        for url, entry in self._history.items():
            for page in (page for page in entry.fixed_pages if not keeps or keeps(page, url)):
                row = Row(page, url, None, f"was: {entry.error}", Change.FIXED, None, "", "", "", None, 1, None, None)
                features = self._context.store.features_at(page)
                yield replace(row, source_title=features.title if features else None)

    def tables(self) -> dict[str, Any]:
        """All but the rows, once they have been given."""
        summary, targets = self._summary, [one._asdict() | self._more_about(one) for one in self._targets]
        problems = [one for one in summary.problems if one.verdict == Verdict.BROKEN and one.exemption != BASELINE]
        texts: set[str | None] = {*self._sources, *self._suggestions}
        texts.update(text for one in self._targets for text in (one.url, one.error))
        texts.update(url for target in targets for url, _ in target["chain"])
        texts.update(text for one in problems for text in (one.target, one.cause, one.suggestion))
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
            "targets": [list(target.values()) for target in targets],
            "readable": [(text, printable(name)) for text in texts if text and (name := readable(text)) != text],
            "summary": summary.to_dict(),
            "problems": list(map(_first_fix, problems)) if Verdict.BROKEN in self._result.shown else [],
            "started": self._context.record.started,
            "trend": self._trend(),
        }

    def _more_about(self, target: _Target) -> dict[str, Any]:
        site, entry = self._context.site, self._history.get(target.url)
        return {
            "chain": self._chain(target.url) if target.final_url else [],
            "is_own": site.owns(site.from_display(target.url)),
            "history_note": entry.history_note(target.reason) if entry and target.status != "fixed" else None,
            "first_seen": entry.first_seen if entry and entry.change else None,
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

    def _chain(self, shown_url: str) -> list[tuple[str, int | None]]:
        chain = self._result.checker.chain(target)[0] if (target := self._context.target_at(shown_url)) else []
        return [(self._context.site.display(hop.url), hop.result.status if hop.result else None) for hop in chain]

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
