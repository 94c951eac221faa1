"""Telling our own network's failure from that of other hosts."""

from linkaudit.core import urls
from linkaudit.core.models import FailureCode, Outcome, Reason, Verdict
from linkaudit.core.urls.addresses import AddressScope, known_addresses, scope_of
from linkaudit.core.urls.site import Site
from linkaudit.store import Store

NETWORK_DOWN = Outcome(Verdict.UNVERIFIED, Reason.UNREACHABLE, "our own network seems down: no outside host answered")
_ENOUGH_HOSTS = 3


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
