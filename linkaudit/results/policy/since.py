"""For `since`: leaving out the problems that the merge base had, and warning of what the change removes."""

from collections import Counter
from collections.abc import Iterator

from linkaudit.checks.context import AuditContext, MergeBase
from linkaudit.core.models import PROBLEMS, Reason, Row, Verdict
from linkaudit.fix.syntax.model import letters_of
from linkaudit.local.repository import BUILD_ADDS_ANCHORS


def remove_old_problems(context: AuditContext, base: MergeBase) -> int:
    """Returns the number of rows. A link that moved to another page is old too."""
    store, site = context.store, context.site
    kept: Counter[tuple[str, str, bool]] = Counter()  # by page, href and whether it worked, though with a warning
    moved: Counter[tuple[str, bool]] = Counter()  # by href, and by target
    for url, links in base.not_ok.items():
        page = store.targets.find(url)
        hrefs = Counter(link.href for link in store.documents.links(page.id)) if page else Counter[str]()
        for href, target, verdict in links:
            hrefs[href] -= 1
            kept[site.display(url), href, verdict == Verdict.WARNING] += 1
            if hrefs[href] < 0:
                moved.update({(href, verdict == Verdict.WARNING), (target, verdict == Verdict.WARNING)})

    def is_old(row: Row) -> bool:
        for worked in (False, True) if row.verdict == Verdict.WARNING else (False,):
            if kept[row.source_url, row.href, worked] > 0:
                kept[row.source_url, row.href, worked] -= 1
                return True
            if moved[row.href, worked] > 0 or moved[row.target_url, worked] > 0:
                moved.subtract({(row.href, worked), (row.target_url, worked)})
                return True
        return False

    new = {(row.source_url, row.target_url) for row in store.results.occurrences(PROBLEMS) if not is_old(row)}
    old = [row for row in store.results.rows(PROBLEMS) if (row.source_url, row.target_url) not in new]
    store.results.remove_rows((Verdict(row.verdict), row.source_url, row.target_url) for row in old)
    return len(old)


def removals(context: AuditContext, base: MergeBase) -> Iterator[Row]:
    """A warning for each page and anchor that is gone."""

    def warning(url: str, fragment: str, what: str) -> Row:
        page, error = context.site.display(url), f"the change removes this {what}, and other sites may link to it"
        return Row(page, page + fragment, None, error, Verdict.WARNING, Reason.REMOVED, "", "", "", None, 1, None, None)

    for url, anchors in base.anchors.items():
        page = context.store.targets.find(url)
        if "/." in context.site.display(url):  # such as .changeset/
            continue
        if context.folder and context.folder.response_to(url).status == 404:
            yield warning(url, "", "page with no redirect")
        elif page and (now := context.store.documents.anchors(page.id)) and BUILD_ADDS_ANCHORS not in now:
            # A heading has a slug in each style that its generator may use.
            gone = {letters_of(name): name for name in anchors if name not in now and name[:1].strip()}
            yield from (warning(url, f"#{name}", "anchor") for name in gone.values())
