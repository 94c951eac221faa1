"""For `since`: leaving out the problems that the merge base had, and warning of what the change removes."""

import re
from collections import Counter
from collections.abc import Iterator

from linkaudit.checks.context import AuditContext, MergeBase
from linkaudit.core.models import PROBLEMS, Reason, Row, Verdict
from linkaudit.fix.syntax.model import letters_of
from linkaudit.local.repository import BUILD_ADDS_ANCHORS, BUILT
from linkaudit.local.route_table import table_for


def remove_old_problems(context: AuditContext, base: MergeBase) -> int:
    """Returns the number of rows. A link that moved to another page is old too."""
    store, old = context.store, Counter[tuple[str | None, str, bool]]()  # by page, address, and whether it worked
    for url, links in base.not_ok.items():
        page = store.targets.find(url)
        hrefs = Counter(link.href for link in (store.documents.links(page.id) if page else ()))
        for href, target, worked in links:
            hrefs[href] -= 1
            moved = {(None, href, worked), (None, target, worked)}
            old.update(moved if hrefs[href] < 0 else [(context.site.display(url), href, worked)])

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
    folder = context.folder
    assert folder
    for url, (route, anchors) in base.pages.items():
        page, error, gone = context.site.display(url), "the change removes it, and other sites may link to it", []
        is_served = folder.response_to(url).status != 404
        if route is not None and (site := table_for(folder, url)):
            file = site[0].file_for([route], site[1])
            is_served, url = bool(file) or site[0].may_be_built(route), folder.url_of(file) if file else url
        now = context.store.documents.anchors(target.id) if (target := context.store.targets.find(url)) else None
        if not is_served:
            gone, error = [""], f"the change removes {'it' if route is None else f'/{route}'} with no redirect"
        elif now is not None and BUILD_ADDS_ANCHORS not in now:
            # A heading has a slug in several styles. GitHub's slug for `A {#b}` is a-b, which a build doesn't have.
            names = (name for name in sorted(anchors - now) if not re.match(r" |$|fn|footnote|user-content-", name))
            tails = {name: {name[dash.end() :] for dash in re.finditer("-", name)} for name in names}
            gone = [
                *{letters_of(one): f"#{one}" for one in tails if not (BUILT in now and tails[one] & anchors)}.values()
            ]
        for end in gone if not re.search(r"/\.|/_(?!index)[^/]*$", page) else ():  # hidden files and partials
            yield Row(page, page + end, None, error, Verdict.WARNING, Reason.REMOVED, "", "", "", None, 1, None, None)
