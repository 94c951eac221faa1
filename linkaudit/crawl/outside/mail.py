"""`mailto:` links: the syntax of each address, and whether its domain can receive mail. No mail server is contacted."""

import asyncio
import re
from functools import partial
from urllib.parse import unquote

from email_validator import EmailNotValidError, EmailUndeliverableError, validate_email

from linkaudit import data
from linkaudit.checks import examples
from linkaudit.core.interrupts import in_daemon_thread
from linkaudit.core.models import Failure, FailureCode
from linkaudit.core.urls.site import Site
from linkaudit.crawl.queue.link_resolver import UNREQUESTED_KEPT

_AT_ONCE = 32
_SECONDS = 5
_NO_ANSWER = Failure(FailureCode.MAIL_UNCHECKED, "the name servers gave no answer about its domain")
_NO_RESOLVER = Failure(
    FailureCode.MAIL_UNCHECKED, "our own DNS resolver knows no public name, so its domain is unchecked"
)
_CONTROL = "postmaster@iana.org"  # only its domain is looked up


def addresses_in(url: str) -> list[str]:
    """Outlook separates them by semicolons. A link that shares a page has none."""
    recipients = unquote(url.removeprefix("mailto:").partition("?")[0]).replace(";", ",")
    is_whole = "?" in url or len(url) < UNREQUESTED_KEPT
    addresses = [one.strip() for one in re.findall(r'(?:"[^"]*"|[^,])+', recipients)][: None if is_whole else -1]
    return [one for one in addresses if one and not re.search(data.load("examples")["disguised_mail"], one, re.I)]


async def failures_of(links: dict[str, bool], site: Site) -> dict[str, Failure]:
    """`links` tells for each URL whether its domains may be looked up."""
    parsed = {url: [_domain_of(address, site) for address in addresses_in(url)] for url in links}
    domains = {one for url, found in parsed.items() if links[url] for one in found if isinstance(one, str)}
    limit = asyncio.Semaphore(_AT_ONCE)

    async def look_up(address: str) -> Failure | None:
        async with limit:
            return await asyncio.wrap_future(in_daemon_thread(partial(_delivery_failure, address)))

    results = dict(zip(domains, await asyncio.gather(*(look_up(f"a@{one}") for one in domains)), strict=True))
    if results and all(results.values()) and await look_up(_CONTROL):
        results = dict.fromkeys(results, _NO_RESOLVER)
    each = ((url, results.get(one) if isinstance(one, str) else one) for url, found in parsed.items() for one in found)
    return {url: failure for url, failure in each if failure}


def _domain_of(address: str, site: Site) -> str | Failure | None:
    _, at, domain = address.lower().rstrip(">").rpartition("@")
    if at and "." in domain and examples.kind_of_name(domain):
        return examples.EXAMPLE if examples.kind_of_name(domain, site) else None
    try:
        valid = validate_email(address, check_deliverability=False, allow_display_name=True, allow_quoted_local=True)
        return valid.ascii_domain
    except EmailNotValidError as error:
        return Failure(FailureCode.MAIL, f"is no valid mail address. {error}".rstrip("."))


def _delivery_failure(address: str) -> Failure | None:
    from dns.exception import DNSException
    from dns.resolver import NXDOMAIN, NoAnswer

    domain = address.partition("@")[2]
    try:
        return None if getattr(validate_email(address, timeout=_SECONDS), "mx", None) else _NO_ANSWER
    except EmailUndeliverableError as error:
        if isinstance(error.__cause__, NXDOMAIN):
            return Failure(FailureCode.MAIL, f"there is no domain {domain}")
        is_known = isinstance(error.__cause__, NoAnswer | None)
        return Failure(FailureCode.MAIL, f"the domain {domain} takes no mail") if is_known else _NO_ANSWER
    except DNSException:  # the system names no resolver
        return _NO_ANSWER
