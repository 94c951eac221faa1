"""Control requests, which show whether a response is about the link or about us. They are targets with no link."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from linkaudit import data
from linkaudit.checks.placeholders import PARKED
from linkaudit.checks.verdicts import OK, is_failing, response_outcome, status_line, works
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need, Observed
from linkaudit.core.models import FailureCode, FetchResult, Outcome, Reason, Target, Verdict
from linkaudit.core.urls.addresses import AddressScope, known_addresses, scope_of
from linkaudit.core.urls.site import Site
from linkaudit.store import Store

_SCRIPT_APPLICATION = Outcome(
    Verdict.UNVERIFIED, Reason.NEEDS_SCRIPT, "returns 404 with the site's script application, which may still show it"
)
_UPGRADED = Outcome(Verdict.WARNING, Reason.CONNECTION, "http fails and https works, which most browsers try first")
_NOT_REFUSALS = (402, 404, 410)
NETWORK_DOWN = Outcome(Verdict.UNVERIFIED, Reason.UNREACHABLE, "our own network seems down: no outside host answered")
_ENOUGH_HOSTS = 3


def controls_for(target: Target, result: FetchResult, site: Site) -> Iterator[tuple[str, int]]:
    """Each URL to request for this result, and what is needed of it."""
    if result.method is None or (result.succeeded and target.url in site):
        return
    yield from _own_controls(target, result, target.url in site)
    if is_failing(result):
        yield from https_twin(target, site)


def _own_controls(target: Target, result: FetchResult, on_site: bool) -> Iterator[tuple[str, int]]:
    url = target.url
    if item := item_at(url):
        yield item.endpoint, Need.STATUS
    elif result.observed & Observed.PARKED_PAGE:
        yield f"{urls.origin_of(url)}/", Need.ANCHORS
    elif _may_be_a_refusal(result, on_site):
        yield f"{urls.origin_of(url)}/", Need.STATUS
    elif result.observed & Observed.SCRIPT_SHELL and target.need & Markup.VISIT and not urls.names_a_file(url):
        yield from ((folder, Need.ANCHORS) for folder in urls.folders_above(url)[:2])


def _may_be_a_refusal(result: FetchResult, on_site: bool) -> bool:
    if on_site or result.failure or result.status in _NOT_REFUSALS:
        return False
    return response_outcome(result, on_site).verdict == Verdict.BROKEN


def https_twin(target: Target, site: Site) -> Iterator[tuple[str, int]]:
    """Browsers try https first, but only for the default port. A site on http would have done so from the start."""
    url, is_limited = target.url, target.result and target.result.failed_with(FailureCode.RATE_LIMITED)
    is_upgraded = url.startswith("http:") and urls.port_of(url) == 80
    if is_upgraded and not is_limited and not (url in site and site.home.startswith("http:")):
        yield f"https{url.removeprefix('http')}", target.need & (Need.CRAWL | Markup.VISIT | Need.CHECK_SOFT_404)


class ControlChecker:
    def __init__(
        self, store: Store, follow: Callable[[str], list[Target]], outcome_of: Callable[[list[Target]], Outcome]
    ):
        """`follow` returns a URL's chain of redirects."""
        self._store = store
        self._follow = follow
        self._outcome_of = outcome_of
        self._has_answered = cache(lambda prefix: any(store.targets.working_under(prefix)))

    def platform_outcome(self, chain: list[Target], outcome: Outcome) -> Outcome | None:
        """For a link to an item of a known platform. Its page says nothing, so it is not compared with a probe."""
        item = next(filter(None, (item_at(hop.url) for hop in chain if hop.was_requested)), None)
        if item is None:
            return None
        result = self._follow(item.endpoint)[-1].result
        status = str(result.status if result and not result.failure else "")
        if status in item.gone:
            return Outcome(Verdict.BROKEN, Reason.SOFT_404, item.gone[status])
        if status in item.refused:
            verdict = Verdict.BROKEN if self._has_answered(urls.without_query(item.endpoint)) else Verdict.UNVERIFIED
            return Outcome(verdict, Reason.PRIVATE, item.refused[status])
        return OK if status.startswith("2") else outcome

    def over_https(self, target: Target, outcome: Outcome, site: Site) -> Outcome:
        """For a link that fails."""
        for url, _ in https_twin(target, site):
            chain = self._follow(url)
            if (result := chain[-1].result) and result.status:
                secure = self._outcome_of(chain)._replace(status_code=result.status)
                if works(secure):
                    return _UPGRADED._replace(status_code=outcome.status_code, suggestion=url)
                return secure if secure.verdict == Verdict.UNVERIFIED or not outcome.status_code else outcome
        return outcome

    def adjusted(self, end: Target, outcome: Outcome, on_site: bool) -> Outcome:
        """For a URL that failed."""
        result = end.result or FetchResult()
        was_up = result.failed_with(FailureCode.CONNECTION) and self._has_answered(f"{urls.origin_of(end.url)}/")
        if (was_up or result.failed_with(FailureCode.DROPPED)) and not on_site:
            return Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, f"{outcome.error}, as when a host blocks us")
        for url, _ in _own_controls(end, result, on_site) if result.method else ():
            chain = self._follow(url)
            if chain[-1].result and (found := self._by_control(result, chain, chain[-1].result)):
                return found
        return outcome

    def _by_control(self, result: FetchResult, chain: list[Target], control: FetchResult) -> Outcome | None:
        if result.observed & Observed.PARKED_PAGE:
            is_parked = control.succeeded and self._outcome_of(chain).reason == Reason.PARKED
            return PARKED if is_parked or control.observed & Observed.PARKED_PAGE else None
        if result.observed & Observed.SCRIPT_SHELL:
            features = self._store.documents.features(chain[-1].id)
            is_application = control.succeeded and features and (features.shell or features.is_application)
            return _SCRIPT_APPLICATION if is_application else None
        if result.status and (control.status in (result.status, 403) or control.failed_with(FailureCode.BOT_WALL)):
            error = f"{status_line(result.status)}, and the host refuses our request for its home page too"
            return Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, error)
        return None


def _is_remote(url: str) -> bool:
    """False for a host that needs no network, such as localhost."""
    addresses = known_addresses(urls.hostname_of(url))
    return addresses is None or any(scope_of(address) == AddressScope.PUBLIC for address in addresses)


def unreachable_hosts(store: Store, site: Site) -> set[str]:
    """The remote hosts that could not be found or reached, if they are several and no remote host responded."""
    failed = store.targets.failed_with(FailureCode.NO_SUCH_HOST, FailureCode.DNS_NO_ANSWER, FailureCode.CONNECTION)
    hosts = {urls.host_of(target.url) for target in failed if _is_remote(target.url)}
    if len(hosts) < _ENOUGH_HOSTS:
        return set()
    answered = (one.url for one in store.targets.all() if one.result and one.result.status)
    return set() if any(_is_remote(url) and not site.is_on_disk(url) for url in answered) else hosts


class PlatformItem(NamedTuple):
    """See data/platforms.toml."""

    endpoint: str
    gone: dict[str, str]  # an error message for each status
    refused: dict[str, str]


@cache
def _platforms() -> list[tuple[re.Pattern[str], dict[str, Any]]]:
    return [(re.compile(platform["pattern"]), platform) for platform in data.load("platforms")["platform"]]


def item_at(url: str) -> PlatformItem | None:
    for pattern, platform in _platforms():
        if match := pattern.match(url):
            return PlatformItem(platform["endpoint"].format(id=match[1]), platform["gone"], platform.get("refused", {}))
    return None
