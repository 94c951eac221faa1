"""Joining judgements with the links that each page holds."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import compress

from linkaudit.checks.verdicts import for_link
from linkaudit.core.models import RANK, Judgement, Link, Row, Verdict
from linkaudit.core.site import Site
from linkaudit.core.text import folded
from linkaudit.store import Store

_HREF_KEPT = 200  # of a data: URL, which may be megabytes


class RowMaker:
    def __init__(self, store: Store, site: Site, wanted: Collection[Verdict]) -> None:
        self._documents = store.documents
        self._judged = lru_cache(maxsize=50_000)(store.results.judged)
        self._site = site
        self._wanted = wanted
        self.worsened: set[int] = set()  # URLs that are fine in themselves, but not for what a link does with them

    def rows_of(self, source_id: int, source_url: str, refs: list[int], is_judged: bytearray) -> Iterator[Row]:
        """One for each target: the worst verdict among its links, and the first link that has it."""
        worst: dict[str, tuple[tuple[int, int], Link, Judgement]] = {}
        counts: dict[str, int] = {}
        links = zip(refs, self._documents.links(source_id), strict=True)
        for ref, link in compress(links, map(is_judged.__getitem__, refs)):
            judged = self._judged(ref)
            judgement = for_link(judged.judgement, link[1], judged.target, source_url, judged.is_web_page)
            if judgement.verdict != judged.judgement.verdict:
                self.worsened.add(judged.url_id)
            order = (RANK[judgement.verdict], link[3])
            counts[judged.target] = counts.get(judged.target, 0) + 1
            if judged.target not in worst or order < worst[judged.target][0]:
                worst[judged.target] = (order, link, judgement)
        for target, (_, link, judgement) in worst.items():
            if judgement.verdict in self._wanted:
                yield self.row(source_url, target, link, judgement, counts[target])

    def row(self, source_url: str, target: str, link: Link, judgement: Judgement, count: int) -> Row:
        href, _, element, line, text = link
        shown = self._site.shown
        suggestion = judgement.suggestion
        if suggestion and "#" not in suggestion and "#" not in target:
            suggestion += "".join(href.strip().partition("#")[1:])
        return Row(
            source_url=shown(source_url),
            target_url=shown(target),
            status_code=judgement.status_code,
            error=judgement.error,
            verdict=judgement.verdict.value,
            reason=judgement.reason.value if judgement.reason else None,
            href=href[:_HREF_KEPT] if target.startswith("data:") else href,
            link_text=folded(text),
            element=element,
            line=line or None,
            count=count,
            final_url=judgement.final_url and shown(judgement.final_url),
            suggestion=suggestion and shown(suggestion),
        )
