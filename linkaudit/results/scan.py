"""One pass over an audit's URLs to give each an outcome, and one over its documents to find who links to what."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from linkaudit.checks.links import LinkChecker, is_gone
from linkaudit.checks.verdicts import works
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need, Observed
from linkaudit.core.models import Outcome, Reason, Target, Verdict
from linkaudit.core.rows import Row
from linkaudit.core.urls.patterns import ANY, Pattern, pattern_or_path
from linkaudit.core.urls.site import Site
from linkaudit.results.duplicates import find_duplicates
from linkaudit.results.rows import RowMaker
from linkaudit.results.summary.model import UrlPattern
from linkaudit.results.unlinked import unlinked_pages
from linkaudit.store import Store
from linkaudit.store.results import Checked

# One byte holds a URL's outcome: ok, skipped for one of the reasons, or a problem.
_REASONS: list[Reason | None] = [None, *Reason]
_REASON_INDEXES = {reason: index for index, reason in enumerate(_REASONS)}
_PROBLEM = 255
_MAY_PASS = (Reason.HTTP_STATUS, Reason.CONNECTION, Reason.REDIRECT_LOOP, Reason.TIMEOUT)
# These say what went wrong with one request. The other unverified reasons are the site's own answer, such as a login.
_NO_ANSWER = (Reason.UNREADABLE, Reason.RATE_LIMITED, Reason.TIMEOUT, Reason.UNREACHABLE, Reason.DNS, Reason.TLS)
_SHOWN = 6
_FEW = 3  # families of one path, or URLs of one folder, that are named one by one


class Scan:
    """Holds a few bytes for each URL. Outcomes and rows go to the store."""

    def __init__(self, store: Store, site: Site, checker: LinkChecker, wanted: Collection[Verdict]) -> None:
        self.store = store
        self.site = site
        self.checker = checker
        self._wanted = wanted
        size, fragments = store.targets.last_id + 1, store.targets.last_fragment_id + 1
        # These two are indexed by ref. A fragment's ref is negative, and so counts from the far end.
        self._has_rows = bytearray(size + fragments)
        self.is_linked = bytearray(size + fragments)
        self._outcomes = bytearray(size)
        self._url_of_fragment = array("i", [0]) * fragments
        for fragment, url_id in store.targets.fragment_urls():
            self._url_of_fragment[fragment] = url_id
        self._missing_anchors: set[int] = set()
        self._skipped_anchors: dict[int, Reason | None] = {}
        self._is_unread = bytearray(size)
        self.error_pages: set[int] = set()
        self.not_content: set[int] = set()
        self.has_site_entry = False
        self.has_gaps = False  # something on the site that may hold links could not be read
        self.has_excluded_pages = False
        self.pages_read = 0
        self.failed_pages: dict[str, str] = {}  # the error of each page or sitemap that we wanted and could not read
        self.unlinked = unlinked_pages(store) if not site.is_folder and store.previous() else set()
        self.patterns: Counter[Pattern] = Counter()  # of the pages that were not read, as they are not content
        self.row_maker = RowMaker(store, site, wanted)
        store.results.start(self._checked_targets())
        self._duplicates = find_duplicates(store, checker, self._is_problem, self._content_id)
        store.results.add_rows(self._rows())
        for fragment, url_id in enumerate(self._url_of_fragment):
            self.is_linked[url_id] |= self.is_linked[-fragment]

    def _checked_targets(self) -> Iterator[Checked]:
        """Those that a row might be made of."""
        for target in self.store.targets.all():
            checked, chain = self.checker.check(target)
            self._note(target, checked)
            if len(chain) == 1 and self._failed_to_read(target, checked.outcome):
                self.failed_pages[self.site.display(target.url)] = checked.outcome.error or ""
                self._is_unread[target.id] = 0
            may_be_insecure = target.need & Markup.LOAD and self._may_be_insecure(target.url)
            depends_on_link = checked.is_web_page or may_be_insecure or target.need & Markup.DEAD
            anchors = self.checker.check_anchors(checked, chain) if target.need & Need.ANCHORS else ()
            for one in (checked, *anchors):
                if one.outcome is not checked.outcome:
                    self._missing_anchors.add(one.ref)
                    if one.outcome.verdict == Verdict.SKIPPED:
                        self._skipped_anchors[one.ref] = one.outcome.reason
                if depends_on_link or one.outcome.verdict in self._wanted:
                    self._has_rows[one.ref] = 1
                    yield one

    def _may_be_insecure(self, url: str) -> bool:
        return url.startswith("http:") and (self.site.home.startswith("https:") or url not in self.site)

    def _note(self, target: Target, checked: Checked) -> None:
        verdict, reason = checked.outcome.verdict, checked.outcome.reason
        if verdict != Verdict.OK:
            self._outcomes[target.id] = _REASON_INDEXES[reason] if verdict == Verdict.SKIPPED else _PROBLEM
        if target.need & Markup.SITEMAP and not works(checked.outcome):
            self.has_gaps = True
        is_in_toolbar = target.need & Markup.IN_TOOLBAR and reason == Reason.NOT_CONTENT
        if not (target.need & Markup.VISIT or is_in_toolbar) or target.url not in self.site:
            return
        self.has_site_entry = True
        self.has_gaps |= verdict == Verdict.UNVERIFIED or reason in (Reason.TRAP, Reason.NOT_REACHED)
        if not urls.names_a_file(target.url):
            self.has_gaps |= verdict == Verdict.BROKEN and reason in _MAY_PASS and not is_gone(checked.outcome)
            self.has_excluded_pages |= reason == Reason.EXCLUDED
        result, is_check_only = target.result, reason == Reason.NOT_CONTENT and target.need & Markup.LINKED != 0
        if result and result.succeeded and result.is_html and reason not in (Reason.LOGIN, Reason.UNSAFE):
            if (verdict, reason) == (Verdict.BROKEN, Reason.SOFT_404) or self.checker.soft404.is_error_page(target):
                self.error_pages.add(target.id)
            elif result.observed & Observed.NOT_CONTENT:
                is_check_only = True
                self.not_content.add(target.id)
            else:
                # In a folder, a file is read under one address, and links may know it by others.
                self._is_unread[target.id] = not self.site.is_folder or not target.depth
        if is_check_only and not (self.site.is_folder or target.need & Markup.MARKED_MISSING):
            self.patterns[pattern_or_path(target.url)] += 1

    def _failed_to_read(self, target: Target, outcome: Outcome) -> bool:
        """Its links were wanted, and neither it nor the site's answer for it could be read."""
        result = target.result
        if result is None or not (
            target.need & Markup.SITEMAP or (target.need & Need.CRAWL and target.url in self.site)
        ):
            return False
        is_page = result.is_html if result.succeeded and result.content_type else not urls.names_a_file(target.url)
        no_answer = outcome.verdict == Verdict.UNVERIFIED and outcome.reason in _NO_ANSWER
        no_permission = self.site.is_folder and result.status == 403 and not target.depth
        return bool(is_page or target.need & Markup.SITEMAP) and (no_answer or no_permission)

    def _is_problem(self, ref: int) -> bool:
        return self._outcomes[self.url_id_of(ref)] == _PROBLEM or ref in self._missing_anchors

    def _content_id(self, ref: int) -> int | None:
        id_ = self.url_id_of(ref)
        is_checked = not self._outcomes[id_] or self._outcomes[id_] == _REASON_INDEXES[Reason.EXTERNAL]
        return id_ if is_checked and id_ not in self.not_content else None

    def _rows(self) -> Iterator[list[Row]]:
        is_linked, has_rows = self.is_linked, self._has_rows
        for id_, url, kind, refs in self.store.documents.sources():
            if id_ in self.error_pages:
                continue
            if kind == "page":
                self.pages_read += 1
                self._is_unread[id_] = 0
            for ref in refs:
                is_linked[ref] = 1
            if id_ not in self._duplicates and any(map(has_rows.__getitem__, refs)):
                yield from self.row_maker.rows_of(id_, url, refs, has_rows)

    def url_id_of(self, ref: int) -> int:
        return ref if ref > 0 else self._url_of_fragment[-ref]

    def without_problems(self) -> Counter[Reason | None]:
        """The linked targets that are fine (None), or were skipped, by reason."""
        downgraded, is_linked = self.row_maker.downgraded, self.is_linked
        outcomes = (one for id_, one in enumerate(self._outcomes) if id_ and is_linked[id_] and id_ not in downgraded)
        anchors = Counter(reason for ref, reason in self._skipped_anchors.items() if is_linked[ref])
        return Counter(_REASONS[outcome] for outcome in outcomes if outcome != _PROBLEM) + anchors

    def unsafe(self, limit: int) -> list[str]:
        """A few of the links that were skipped as unsafe."""
        outcome = _REASON_INDEXES[Reason.UNSAFE]
        ids = (id_ for id_, one in enumerate(self._outcomes) if one == outcome and self.is_linked[id_])
        return [self.site.display(self.store.targets.get(id_).url) for id_ in islice(ids, limit)]

    def left_unread(self) -> tuple[int, str]:
        """How many of the site's pages work but weren't read, as past max_pages, and the first of them."""
        count = self._is_unread.count(1)
        return count, self.site.display(self.store.targets.get(self._is_unread.find(1)).url) if count else ""

    def largest_patterns(self) -> list[UrlPattern]:
        kinds = Counter(map(_wider, self.patterns))
        merged: Counter[Pattern] = Counter()
        for pattern, count in self.patterns.items():
            merged[_wider(pattern) if kinds[_wider(pattern)] > _FEW else pattern] += count
        ordered = sorted(merged.items(), key=lambda entry: (-entry[1], entry[0]))
        return [UrlPattern(pattern.label, pattern.regex, count) for pattern, count in ordered[:_SHOWN]]


def _wider(pattern: Pattern) -> Pattern:
    if pattern.names:
        return pattern.with_any_query
    folder, slash = pattern.path.rstrip("/").rpartition("/")[0], "/" if pattern.path.endswith("/") else ""
    return pattern._replace(path=f"{folder}/{ANY}{slash}")
