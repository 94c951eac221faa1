"""Control requests, which show whether a response is about the link or about us. They are targets with no link."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from linkaudit import data
from linkaudit.checks.verdicts import is_failing, response_outcome
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need, Observed
from linkaudit.core.models import FailureCode, FetchResult, Target, Verdict
from linkaudit.core.urls.addresses import AddressScope, known_addresses, scope_of
from linkaudit.core.urls.site import Site
from linkaudit.store import Store

_NOT_REFUSALS = (402, 404, 410)
_ENOUGH_HOSTS = 3
_PLATFORMS = [(re.compile(platform["pattern"]), platform) for platform in data.load("platforms")["platform"]]


def controls_for(target: Target, result: FetchResult, site: Site) -> Iterator[tuple[str, int]]:
    """Each URL to request for this result, and what is needed of it."""
    if result.method is None or (result.succeeded and target.url in site):
        return
    yield from own_controls(target, result, target.url in site)
    if is_failing(result):
        yield from https_twin(target, site)


def own_controls(target: Target, result: FetchResult, on_site: bool) -> Iterator[tuple[str, int]]:
    url = target.url
    may_be_a_refusal = not (on_site or result.failure or result.status in _NOT_REFUSALS)
    if item := item_at(url):
        yield item.endpoint, Need.STATUS
    elif result.observed & Observed.PARKED_PAGE:
        yield f"{urls.origin_of(url)}/", Need.ANCHORS
    elif may_be_a_refusal and response_outcome(result, on_site).verdict == Verdict.BROKEN:
        yield f"{urls.origin_of(url)}/", Need.STATUS
    elif result.observed & Observed.SCRIPT_SHELL and target.need & Markup.VISIT and not urls.names_a_file(url):
        yield from ((folder, Need.ANCHORS) for folder in urls.folders_above(url)[:2])


def https_twin(target: Target, site: Site) -> Iterator[tuple[str, int]]:
    """Browsers try https first, but only for the default port. A site on http would have done so from the start."""
    url, is_limited = target.url, target.result and target.result.failed_with(FailureCode.RATE_LIMITED)
    is_upgraded = url.startswith("http:") and urls.port_of(url) == 80
    if is_upgraded and not is_limited and not (url in site and site.home.startswith("http:")):
        yield f"https{url.removeprefix('http')}", target.need & (Need.CRAWL | Markup.VISIT | Need.CHECK_SOFT_404)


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


def item_at(url: str) -> PlatformItem | None:
    for pattern, platform in _PLATFORMS:
        if match := pattern.match(url):
            return PlatformItem(platform["endpoint"].format(id=match[1]), platform["gone"], platform.get("refused", {}))
    return None
