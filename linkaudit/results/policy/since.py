"""For `since`: leaving out the problems that the merge base had, and warning of what the change removes."""

import re
from collections import Counter
from collections.abc import Iterator

from linkaudit.checks.context import AuditContext, MergeBase
from linkaudit.core.models import PROBLEMS, FileFeatures, Reason, Verdict
from linkaudit.core.rows import Row
from linkaudit.fix.syntax.model import letters_of

_ERROR = "the change removes it with no redirect, and other sites may link to it"


def remove_old_problems(context: AuditContext, base: MergeBase) -> int:
    """Returns the number of rows. A link that moved to another page is old too."""
    store, old = context.store, Counter[tuple[str | None, str, bool]]()  # by page, address, and whether it worked
    for url, by_href in base.not_ok.items():
        page = store.targets.find(url) if url else None
        kept = Counter(link.href for link in (store.documents.links(page.id) if page else ()))
        for href, links in by_href.items():
            old.update((context.site.display(url), href, worked) for _, worked in links[: kept[href]])
            old.update((None, one, worked) for target, worked in links[kept[href] :] for one in {href, target})

    def is_old(row: Row) -> bool:
        places = ((row.source_url, row.href), (None, row.href), (None, row.target_url))
        keys = ((page, href, worked) for page, href in places for worked in (False, row.verdict == Verdict.WARNING))
        old.subtract(found := [key for key in keys if old[key] > 0][:1])
        return bool(found)

    new = {(row.source_url, row.target_url) for row in store.results.occurrences(PROBLEMS) if not is_old(row)}
    rows = [row for row in store.results.rows(PROBLEMS) if (row.source_url, row.target_url) not in new]
    store.results.remove_rows((Verdict(row.verdict), row.source_url, row.target_url) for row in rows)
    return len(rows)


def removals(context: AuditContext, base: MergeBase) -> Iterator[Row]:
    for url, (new_url, anchors) in base.pages.items():
        page, target = context.site.display(url), context.store.targets.find(new_url) if new_url else None
        gone = _lost(anchors, context, target.id) if target else [] if new_url else [""]
        for end in gone if not re.search(r"/\.|/_(?!index)[^/]*$", page) else ():  # hidden files and partials
            yield Row(page, page + end, None, _ERROR, Verdict.WARNING, Reason.REMOVED, "", "", "", None, 1, None, None)


def _lost(before: set[str], context: AuditContext, url_id: int) -> list[str]:
    """One slug for each heading, and no footnote. GitHub's slug for `A {#b}` is a-b, which a build doesn't have."""
    now, file = context.store.documents.anchors(url_id), context.store.documents.file(url_id) or FileFeatures(0)
    if now is None or file.build_adds_anchors:
        return []
    names = [name for name in sorted(before - now) if not re.match(r"$|fn|footnote|user-content-", name)]
    own = (name for name in names if not file.is_built or before.isdisjoint(re.findall("-(?=(.+))", name)))
    return list({letters_of(name): f"#{name}" for name in own}.values())
