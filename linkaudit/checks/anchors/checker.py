"""The verdict on each fragment, by the anchors of the page that a visitor ends on."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from re import Pattern
from urllib.parse import unquote

from linkaudit.checks import verdicts
from linkaudit.checks.anchors import fragments
from linkaudit.checks.anchors.built import BuildAnchors
from linkaudit.checks.context import AuditContext, Mode
from linkaudit.core import urls
from linkaudit.core.models import PDF_TYPE, FileFeatures, Outcome, PageFeatures, Reason, Target, Verdict
from linkaudit.core.text import counted
from linkaudit.local.repository import Repository
from linkaudit.local.routes import NEEDS_BUILD
from linkaudit.store.results import Checked

_UNREAD = Outcome(Verdict.UNVERIFIED, Reason.UNREADABLE, "the page could not be read to look for the anchor")
_MAX_STUBS = 5
_LINES = re.compile(r"L(\d{1,12})(?:C\d+)?(?:-L?(\d{1,12})(?:C\d+)?)?")


def redirect_fragment(chain: list[Target]) -> str | None:
    """A redirect that has a fragment of its own replaces the link's."""
    locations = [hop.result.location for hop in chain if hop.result and hop.result.location]
    return next((location.partition("#")[2] for location in reversed(locations) if "#" in location), None)


class AnchorChecker:
    def __init__(self, context: AuditContext, follow: Callable[[str], list[Target]]) -> None:
        """`follow` returns a URL's chain of redirects."""
        self._store = context.store
        self._site = context.site
        self._mode = context.mode
        self._build_anchors = BuildAnchors(context.folder) if isinstance(context.folder, Repository) else None
        self._follow = follow
        self._file = lru_cache(maxsize=8)(self._store.documents.file)

    def check_links(self, checked: Checked, chain: list[Target], ignored: list[Pattern[str]]) -> Iterator[Checked]:
        """One for each fragment that links put after the URL."""
        end, outcome = chain[-1], checked.outcome
        is_checked = redirect_fragment(chain) is None and (verdicts.works(outcome) or _is_pdf(end))
        anchors = self._store.documents.anchors(end.id) if is_checked else None
        for id_, name in self._store.targets.fragments_of(checked.url_id):
            is_fine = not is_checked or (anchors and name in anchors) or any(one.search(name) for one in ignored)
            if is_fine or (missing := self._missing(name, end, anchors)) is None:
                yield Checked(-id_, *checked[1:])
            else:
                target = urls.resolve(f"#{name}", checked.target) or checked.target
                missing = missing._replace(status_code=outcome.status_code, final_url=outcome.final_url)
                yield Checked(-id_, checked.url_id, target, False, missing)

    def check_redirect(self, outcome: Outcome, chain: list[Target], ignored: list[Pattern[str]]) -> Outcome:
        """For a link that works, and whose redirect may name an anchor."""
        name, end = fragments.anchor_in(redirect_fragment(chain) or ""), chain[-1]
        if not name or any(one.search(name) for one in ignored):
            return outcome
        missing = self._missing(name, end, anchors := self._store.documents.anchors(end.id))
        if not missing or missing.reason != Reason.MISSING_FRAGMENT or fragments.is_for_a_script(name, anchors or ()):
            return outcome
        return verdicts.downgraded(outcome, missing._replace(error=f"redirects, and {missing.error}"))

    def _build_may_add(self, name: str, page: Target) -> bool:
        """The answer is stored, as a later report may be made without the project's files."""
        may_add = self._build_anchors is not None and self._build_anchors.may_have(page.url, name)
        if may_add and self._mode != Mode.REPORT:
            self._store.documents.add_build_anchor(page.id, name)
        return may_add

    def _missing(self, name: str, page: Target, anchors: set[str] | None, stubs: int = 0) -> Outcome | None:
        documents, result = self._store.documents, page.result
        if anchors is not None and _is_pdf(page):
            error = fragments.missing_in_pdf(name, anchors)
            return Outcome(Verdict.BROKEN, Reason.MISSING_FRAGMENT, error) if error else None
        is_local = self._site.is_on_disk(page.url)
        if anchors is not None and result and (file := self._file(page.id)):
            missing = _missing_in_file(name, anchors, file, is_markdown=result.is_html)
            if missing and not is_local:  # a file on GitHub
                return missing._replace(verdict=Verdict.WARNING)
            if missing and missing.verdict == Verdict.BROKEN and result.is_html and self._build_may_add(name, page):
                return verdicts.failure_outcome(NEEDS_BUILD)
            return missing
        if result is None or not (result.succeeded and result.is_html):
            return None
        if anchors is None:
            return _UNREAD
        features = documents.features(page.id)
        if features and features.forwards_to and stubs < _MAX_STUBS and not fragments.is_present(name, anchors):
            chain = self._follow(urls.without_fragment(features.forwards_to))
            if "#" in features.forwards_to or redirect_fragment(chain) is not None:
                return None
            return self._missing(name, chain[-1], documents.anchors(chain[-1].id), stubs + 1)
        return _missing_in_page(name, anchors, features, is_local or page.url in self._site)


def _is_pdf(target: Target) -> bool:
    return target.result is not None and target.result.content_type == PDF_TYPE


def _missing_in_page(name: str, anchors: set[str], features: PageFeatures | None, on_site: bool) -> Outcome | None:
    """For a link to `#name` on a page that was read."""
    is_scripted = features is not None and features.scripted
    is_present = fragments.is_present_with_prefix if is_scripted or not on_site else fragments.is_present
    if is_present(name, anchors) or (is_scripted and fragments.has_lines(name, anchors)):
        return None
    shown = unquote(name)
    if features and (
        features.shell or (is_scripted and (features.refresh or fragments.is_for_a_script(name, anchors)))
    ):
        return Outcome(Verdict.UNVERIFIED, Reason.NEEDS_SCRIPT, f"only a script could supply #{shown}")
    verdict = Verdict.BROKEN if on_site else Verdict.WARNING
    return Outcome(verdict, Reason.MISSING_FRAGMENT, f"the page has no anchor #{shown}")


def _missing_in_file(name: str, anchors: set[str], file: FileFeatures, is_markdown: bool) -> Outcome | None:
    """Of other files than Markdown, only the lines are known."""
    if lines := _LINES.fullmatch(name):
        error = f"the file has only {counted(file.line_count, 'line')}"
        is_past_end = max(int(number) for number in lines.groups() if number) > file.line_count
        return Outcome(Verdict.BROKEN, Reason.MISSING_FRAGMENT, error) if is_past_end else None
    # GitHub prefixes every id. Its script looks for the fragment as it is, and then in lower case.
    plain = name.removeprefix("user-content-")
    spellings = [plain] if file.is_built else [plain, unquote(plain).lower()]
    if not is_markdown or plain == "readme" or fragments.is_present_with_prefix(name, anchors):
        return None
    if any(fragments.is_present(one, anchors) for one in spellings):
        return None
    if file.build_adds_anchors or name in file.build_may_add:
        return verdicts.failure_outcome(NEEDS_BUILD)
    return _missing_in_page(name, anchors, None, on_site=True)
