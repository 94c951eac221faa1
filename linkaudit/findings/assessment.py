"""One pass over an audit's URLs to judge them, and one over its documents to find who links to what."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator

from linkaudit.core import urls
from linkaudit.core.errors import Exit
from linkaudit.core.model import PROBLEMS, Need, Reason, Row, Target, Verdict
from linkaudit.core.scope import Site, bare_host
from linkaudit.findings.gate import Gate
from linkaudit.findings.hints import hints_for
from linkaudit.findings.judge import Judge, works
from linkaudit.findings.problems import Grouper
from linkaudit.findings.rows import RowMaker
from linkaudit.findings.start import start_fault
from linkaudit.findings.summary import Stop, Summary
from linkaudit.options import Options
from linkaudit.options.values import verdicts_in
from linkaudit.store import Store
from linkaudit.store.results import Judged

_PROBLEMS_KEPT = 200
_UNREAD_EXAMPLES = 3
# One byte says what a URL came to, where that makes no row of its own: fine, or skipped for a reason.
_OUTCOMES: list[Reason | None] = [None, *Reason]
_OK, _PROBLEM = 0, 255


class Assessment:
    """Fills the store's results, from which the rows can then be streamed, and sums them up."""

    def __init__(self, store: Store, site: Site, options: Options, baseline: frozenset[str], stop: Stop | None) -> None:
        self.gate = Gate(site, options, baseline)
        self._store = store
        self._site = site
        self._options = options
        self._judge = Judge(store, site, options)
        self._fault = start_fault(store, self._judge)
        self._wanted = verdicts_in(options.show) | set(PROBLEMS)
        # Indexed by ref. A fragment's ref is negative, and so counts from the far end.
        size = store.targets.last_id + store.targets.last_fragment_id + 1
        self._is_judged = bytearray(size)
        self._is_linked = bytearray(size)
        self._outcomes = bytearray(store.targets.last_id + 1)
        self._url_of_fragment = array("q", bytes(8 * (store.targets.last_fragment_id + 1)))
        self._error_pages: set[int] = set()
        self._site_pages = bytearray(store.targets.last_id + 1)  # that work, whether read or not
        self._has_site_entry = False
        self.summary = Summary(site.shown(site.home))
        self._run(stop)

    def _run(self, stop: Stop | None) -> None:
        results, summary = self._store.results, self.summary
        results.clear()
        results.add_judged(self._judgements())
        row_maker = RowMaker(self._store, self._site, self._wanted)
        results.add_rows(self._rows(row_maker))
        results.index_rows()
        self._count(row_maker.worsened)
        self._conclude(stop)
        summary.hints = list(hints_for(summary, self._options, bool(self._judge.cut_off)))

    def _judgements(self) -> Iterator[Judged]:
        """Those that a row might be made of."""
        for target in self._store.targets.all():
            judged, chain = self._judge.judge(target)
            self._note(target, judged, chain)
            is_of_interest = judged.is_web_page or (
                target.need & Need.LOAD and target.url.startswith("http:") and self._site.home.startswith("https:")
            )
            for one in (judged, *(self._judge.judge_anchors(judged, chain) if target.need & Need.ANCHORS else ())):
                if one.ref < 0:
                    self._url_of_fragment[-one.ref] = target.id
                if is_of_interest or one.judgement.verdict in self._wanted:
                    self._is_judged[one.ref] = 1
                    yield one

    def _note(self, target: Target, judged: Judged, chain: list[Target]) -> None:
        judgement = judged.judgement
        if judgement.verdict != Verdict.OK:
            is_skipped = judgement.verdict == Verdict.SKIPPED
            self._outcomes[target.id] = _OUTCOMES.index(judgement.reason) if is_skipped else _PROBLEM
        if not target.need & Need.VISIT or target.url not in self._site:
            return
        self._has_site_entry = True
        answer = target.answer
        if answer and answer.succeeded and answer.is_html:
            is_soft = judgement.verdict == Verdict.BROKEN and judgement.reason == Reason.SOFT_404
            if is_soft or self._judge.soft_pages.is_error_page(target):
                self._error_pages.add(target.id)
            elif works(judgement) or answer.trouble:
                self._site_pages[target.id] = 1

    def _rows(self, row_maker: RowMaker) -> Iterator[Row]:
        is_linked, is_judged = self._is_linked, self._is_judged
        for id_, url, kind, refs in self._store.documents.sources():
            if id_ in self._error_pages:
                continue
            if kind == "page":
                self.summary.pages_read += 1
                self._site_pages[id_] = 0
            for ref in refs:
                is_linked[ref] = 1
            if any(map(is_judged.__getitem__, refs)):
                yield from row_maker.rows_of(id_, url, refs, is_judged)

    def _count(self, worsened: set[int]) -> None:
        summary, is_linked = self.summary, self._is_linked
        for fragment, url_id in enumerate(self._url_of_fragment):
            is_linked[url_id] |= is_linked[-fragment]
        outcomes = Counter(
            outcome for id_, outcome in enumerate(self._outcomes) if id_ and is_linked[id_] and id_ not in worsened
        )
        grouper = Grouper(self._store, self._site, self.gate, self._error_pages)
        for verdict in PROBLEMS:
            summary.problems += grouper.largest(verdict, _PROBLEMS_KEPT)
            summary.problem_counts[verdict.value] = grouper.count
            summary.reasons[verdict.value] = dict(grouper.reasons.most_common())
        summary.reasons[Verdict.SKIPPED.value] = {
            str(_OUTCOMES[outcome]): count
            for outcome, count in outcomes.most_common()
            if outcome not in (_OK, _PROBLEM)
        }
        summary.targets = {verdict: sum(reasons.values()) for verdict, reasons in summary.reasons.items()}
        summary.targets[Verdict.OK.value] = outcomes[_OK]
        summary.rows = self._store.results.row_counts()
        summary.statuses = self._store.targets.status_counts()
        if not self._site.is_folder or self._options.include or self._options.max_pages:
            summary.pages_unread = self._site_pages.count(1)
            id_ = 0
            while len(summary.unread_examples) < _UNREAD_EXAMPLES and (id_ := self._site_pages.find(1, id_ + 1)) > 0:
                summary.unread_examples.append(self._site.shown(self._store.targets.get(id_).url))

    def _conclude(self, stop: Stop | None) -> None:
        summary, options = self.summary, self._options
        typed = urls.from_typed(options.url) if options.url and not self._site.is_folder else None
        if typed and bare_host(typed) != self._site.host:
            summary.moved_from = urls.split_userinfo(typed)[0]
        self.gate.apply(summary, self._store.results.totals(Verdict.BROKEN))
        fault = self._fault
        if not (fault or stop or summary.pages_read) and not (
            options.sitemap and self._has_site_entry and summary.targets[Verdict.BROKEN]
        ):
            fault = self._why_no_pages()
        if stop:
            summary.fail(stop)
        elif fault:
            summary.fail(Stop(fault, Exit.FAILED))
        summary.got_nowhere = not summary.complete and not summary.pages_read

    def _why_no_pages(self) -> str:
        if self._site.is_folder:
            return "the folder has no HTML file to read"
        if not self._has_site_entry:
            return f"the sitemap has no entry on {self._site.host}; if it lists another host, give that as the url"
        hint = (
            "; if the site is yours, add --ignore-robots"
            if Reason.ROBOTS in self.summary.reasons[Verdict.SKIPPED]
            else ""
        )
        return f"none of the sitemap's pages could be read{hint}"
