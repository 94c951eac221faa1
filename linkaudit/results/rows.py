"""Joining outcomes with the links that each page holds, and which rows are shown."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import compress

from linkaudit.checks.verdicts import for_link
from linkaudit.core import applications, urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import PROBLEMS, RANK, Link, Outcome, PageFeatures, Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import folded
from linkaudit.core.urls.site import FOLDER_ORIGIN, Site
from linkaudit.detect.actions import without_tokens
from linkaudit.options import Options
from linkaudit.parsers.html.link_context import context_key
from linkaudit.results.summary.model import Summary
from linkaudit.store import Store
from linkaudit.store.state import APPLICATIONS

_HREF_KEPT = 200  # of a data: URL, which may be megabytes
_EDIT_LINK = re.compile(r"[?&](?:action|do)=edit$|/edit/?$|^https://[^/]+/[^/]+/.+/_?edit/[^/]+/.+\.\w+$")
_LONGEST_CONTEXT = 400


def shown_verdicts(options: Options, summary: Summary) -> frozenset[Verdict]:
    """Those whose rows go to the reports. An audit with no results has only the row that says why."""
    return frozenset(PROBLEMS) if summary.has_no_results else options.show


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


class SourcePage:
    """What only a problem needs is read when the first one asks for it."""

    def __init__(self, store: Store, id_: int, url: str) -> None:
        self._store, self._id, self._url = store, id_, url
        self._features = store.documents.features(id_) or PageFeatures()

    def describe(self, row: Row) -> Row:
        row.source_title = self._features.title or self._features.heading or None
        if row.verdict in PROBLEMS:
            row.edit_url = self._edit_url
            if (words := self._contexts.get(context_key(row.href, row.link_text))) and any(map(str.strip, words)):
                row.context = folded(row.link_text.join(words), _LONGEST_CONTEXT)
        return row

    @cached_property
    def _contexts(self) -> dict[str, list[str]]:
        return self._store.documents.contexts(self._id)

    @cached_property
    def _edit_url(self) -> str | None:
        url = self._features.edit_url or self._by_application() or self._by_link()
        return without_tokens(url) if url and url.startswith(urls.WEB) and not url.startswith(FOLDER_ORIGIN) else None

    def _by_application(self) -> str | None:
        running = applications.named(self._store.state.get(APPLICATIONS))
        for pattern, template in (pair for one in running for pair in one.edit):
            for url in filter(None, (self._features.shortlink, self._url)):
                if match := re.fullmatch(pattern, url):
                    return match.expand(template)
        return None

    def _by_link(self) -> str | None:
        """A page with several such links is a list of other pages."""
        links = self._store.documents.links(self._id) if self._features.may_link_editor else ()
        hrefs = (link.href for link in links if "edit" in link.href and not link.kind & Markup.DEAD)
        found = {url for href in hrefs if _EDIT_LINK.search(url := urls.resolve(href, self._url) or "")}
        return found.pop() if len(found) == 1 else None
