"""Control requests, which show whether a response is about the link or about us. They are targets with no link."""

from collections.abc import Callable, Iterator

from linkaudit.checks import platforms
from linkaudit.checks.placeholders import PARKED
from linkaudit.checks.verdicts import OK, response_outcome, status_line, works
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need, Observed
from linkaudit.core.models import FailureCode, FetchResult, Outcome, Reason, Target, Verdict
from linkaudit.store import Store

_SCRIPT_APPLICATION = Outcome(
    Verdict.UNVERIFIED, Reason.NEEDS_SCRIPT, "returns 404 with the site's script application, which may still show it"
)
_UPGRADED = "http is refused and https works, which most browsers try first"
_NOT_REFUSALS = (402, 404, 410)


def controls_for(target: Target, result: FetchResult, on_site: bool) -> Iterator[tuple[str, int]]:
    """Each URL to request for this result, and what is needed of it."""
    url = target.url
    if result.method is None or (on_site and result.succeeded):
        return
    if item := platforms.item_at(url):
        yield item.endpoint, Need.STATUS
    elif result.observed & Observed.PARKED_PAGE:
        yield f"{urls.origin_of(url)}/", Need.ANCHORS
    elif _may_be_a_refusal(result, on_site):
        yield f"{urls.origin_of(url)}/", Need.STATUS
    elif result.observed & Observed.SCRIPT_SHELL and target.need & Markup.VISIT and not urls.names_a_file(url):
        yield from ((folder, Need.ANCHORS) for folder in urls.folders_above(url)[:2])
    elif secure := _upgraded(url, result):
        yield secure, target.need & (Need.CRAWL | Markup.VISIT | Need.CHECK_SOFT_404)


def _may_be_a_refusal(result: FetchResult, on_site: bool) -> bool:
    if on_site or result.failure or result.status in _NOT_REFUSALS:
        return False
    return response_outcome(result, on_site).verdict == Verdict.BROKEN


def _upgraded(url: str, result: FetchResult) -> str | None:
    """Browsers try https first, but only for the default port."""
    is_refused = result.failed_with(FailureCode.CONNECTION) and url.startswith("http:") and urls.port_of(url) == 80
    return f"https{url.removeprefix('http')}" if is_refused else None


class ControlChecker:
    def __init__(
        self, store: Store, follow: Callable[[str], list[Target]], outcome_of: Callable[[list[Target]], Outcome]
    ):
        """`follow` returns a URL's chain of redirects."""
        self._documents = store.documents
        self._follow = follow
        self._outcome_of = outcome_of

    def platform_outcome(self, chain: list[Target], outcome: Outcome) -> Outcome | None:
        """For a link to an item of a known platform. Its page says nothing, so it is not compared with a probe."""
        item = next(filter(None, (platforms.item_at(hop.url) for hop in chain if hop.was_requested)), None)
        if item is None:
            return None
        result = self._follow(item.endpoint)[-1].result
        if result and not result.failure and result.status in item.gone:
            return Outcome(Verdict.BROKEN, Reason.SOFT_404, f"the {item.name} was removed, or never existed")
        return OK if result and result.succeeded and not result.failure else outcome

    def adjusted(self, end: Target, outcome: Outcome, on_site: bool) -> Outcome:
        """For a URL that failed."""
        result = end.result or FetchResult()
        for url, _ in controls_for(end, result, on_site):
            chain = self._follow(url)
            if chain[-1].result and (found := self._by_control(result, chain, chain[-1].result)):
                return found
        return outcome

    def _by_control(self, result: FetchResult, chain: list[Target], control: FetchResult) -> Outcome | None:
        if result.observed & Observed.PARKED_PAGE:
            is_parked = control.succeeded and self._outcome_of(chain).reason == Reason.PARKED
            return PARKED if is_parked or control.observed & Observed.PARKED_PAGE else None
        if result.observed & Observed.SCRIPT_SHELL:
            features = self._documents.features(chain[-1].id)
            is_application = control.succeeded and features and (features.shell or features.is_application)
            return _SCRIPT_APPLICATION if is_application else None
        if result.status is None:
            secure = self._outcome_of(chain) if control.status else None
            if secure and works(secure):
                return Outcome(Verdict.WARNING, Reason.CONNECTION, _UPGRADED, suggestion=chain[0].url)
            return secure if secure and secure.verdict == Verdict.UNVERIFIED else None
        if control.status in (result.status, 403) or control.failed_with(FailureCode.BOT_WALL):
            error = f"{status_line(result.status)}, and the host refuses our request for its home page too"
            return Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, error)
        return None
