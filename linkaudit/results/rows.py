"""Joining outcomes with the links that each page holds, and which rows are shown."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import compress

from linkaudit.checks.verdicts import for_link
from linkaudit.core.flags import Markup
from linkaudit.core.models import PROBLEMS, RANK, Link, Outcome, Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import folded
from linkaudit.core.urls.site import Site
from linkaudit.options import Options
from linkaudit.results.editing import SourcePage
from linkaudit.results.summary.model import Summary
from linkaudit.store import Store

_HREF_KEPT = 200  # of a data: URL, which may be megabytes


def shown_verdicts(options: Options, summary: Summary) -> frozenset[Verdict]:
    """Those whose rows go to the reports. An audit with no results has only the row that says why."""
    return frozenset(PROBLEMS) if summary.has_no_results else options.show


def stored_verdicts(options: Options) -> frozenset[Verdict]:
    """Those that rows are made for. The summary and the database need every problem."""
    return options.show.union(PROBLEMS)


def rechecked_verdicts(options: Options) -> frozenset[Verdict]:
    return frozenset() if options.recheck_url else options.show | {Verdict.BROKEN, Verdict.UNVERIFIED}


class RowMaker:
    def __init__(self, store: Store, site: Site, wanted: Collection[Verdict]) -> None:
        self._store = store
        self._checked = lru_cache(maxsize=50_000)(store.results.checked)
        self._site = site
        self._wanted = wanted
        self.downgraded: set[int] = set()  # URLs that are fine in themselves, but not for what a link does with them

    def rows_of(self, source_id: int, source_url: str, refs: list[int], has_rows: bytearray) -> Iterator[list[Row]]:
        """For each target, a row for each of its links: the worst verdict first, and then by line."""
        page, by_target = None, defaultdict[str, list[tuple[Link, Outcome]]](list)
        chosen = bytes(map(has_rows.__getitem__, refs))
        for ref, link in zip(compress(refs, chosen), self._store.documents.links(source_id, chosen), strict=True):
            checked = self._checked(ref)
            kind = link.kind
            if kind & Markup.PRESET_FIELDS and self._site.is_folder and checked.target in self._site:
                kind &= ~Markup.PRESET_FIELDS  # a missing file is missing with any query
            outcome = for_link(checked.outcome, kind, checked.target, source_url, checked.is_web_page)
            if outcome.verdict != checked.outcome.verdict:
                self.downgraded.add(checked.url_id)
            by_target[checked.target].append((link, outcome))
        for target, links in by_target.items():
            links.sort(key=lambda pair: (RANK[pair[1].verdict], pair[0].line))
            if links[0][1].verdict in self._wanted:
                # An <a> with no href has its own page as its target, and is no link to that.
                lost = links[0][0].kind & Markup.NO_HREF
                links = [pair for pair in links if pair[0].kind & Markup.NO_HREF == lost]
                page = page or SourcePage(self._store, source_id, source_url)
                yield [page.describe(self.row(source_url, target, *pair, len(links))) for pair in links]

    def row(self, source_url: str, target: str, link: Link, outcome: Outcome, count: int) -> Row:
        href, kind, element, line, text = link
        href = "" if kind & Markup.NO_HREF else href
        shown = self._site.display
        suggestion = outcome.suggestion
        if suggestion and "#" not in suggestion and "#" not in target:
            suggestion += "".join(href.strip().partition("#")[1:])
        return Row(
            source_url=shown(source_url),
            target_url=shown(target),
            status_code=outcome.status_code,
            error=outcome.error,
            verdict=outcome.verdict.value,
            reason=outcome.reason.value if outcome.reason else None,
            href=href[:_HREF_KEPT] if target.startswith("data:") else href,
            link_text=folded(text),
            element=element,
            line=line or None,
            count=count,
            final_url=outcome.final_url and shown(outcome.final_url),
            suggestion=suggestion and shown(suggestion),
        )
