"""The verdict on each URL and each anchor."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from re import Pattern

from linkaudit.checks import placeholders, verdicts
from linkaudit.checks.anchors.checker import AnchorChecker
from linkaudit.checks.context import AuditContext
from linkaudit.checks.controls import ControlChecker
from linkaudit.checks.migration import MigrationChecker
from linkaudit.checks.network import NETWORK_DOWN, unreachable_hosts
from linkaudit.checks.soft404.checker import Soft404Checker
from linkaudit.checks.verdicts import works
from linkaudit.core import urls
from linkaudit.core.models import FailureCode, Markup, Need, Outcome, Reason, Target, Verdict
from linkaudit.detect import login
from linkaudit.detect.actions import NEEDS_LOGIN
from linkaudit.options.rules import UrlRule
from linkaudit.store import Store
from linkaudit.store.results import Checked

_MIN_FAILED_AUDITS = 3
_WEEK = 7 * 86400 - 3600  # a nightly job never starts at quite the same second
_DENIED = (400, 403, 405, 406)
_LOGIN_REDIRECT = Outcome(Verdict.UNVERIFIED, Reason.LOGIN, "redirects to a login")
_LOGIN_FORM = Outcome(Verdict.UNVERIFIED, Reason.LOGIN, "returns a login form in place of the page")


def may_be_temporary(reason: str | None, status: int | None) -> bool:
    return reason == Reason.TIMEOUT or (reason == Reason.HTTP_STATUS and status is not None and 500 <= status < 600)


def is_missing(reason: str | None, status: int | None) -> bool:
    return status in (404, 410) or reason == Reason.SOFT_404


def is_gone(outcome: Outcome) -> bool:
    return outcome.verdict == Verdict.BROKEN and is_missing(outcome.reason, outcome.status_code)


class LinkChecker:
    def __init__(self, context: AuditContext, previous: Store | None) -> None:
        self._store = store = context.store
        self._site = site = context.site
        self._rules = [rule for rule in context.options.rule if rule.accept or rule.ignore_anchors]
        self._find = lru_cache(maxsize=10_000)(store.targets.find)
        self._has_login = context.record.options["has_login"]
        self._unusual_pages = unusual = store.documents.unusual_pages()
        stubs = {id_: features.forwards_to for id_, features in unusual.items() if features.forwards_to}
        self._anchors = AnchorChecker(context, stubs, self._follow)
        self._controls = ControlChecker(store, self._follow, self._outcome_at_end)
        failing = previous.history.failing_since(_MIN_FAILED_AUDITS - 1) if previous else {}
        self._failing_for_a_week = {
            url: since for url, since in failing.items() if context.record.started - since >= _WEEK
        }
        self.unreachable_hosts = unreachable_hosts(store, site)
        self.soft404 = Soft404Checker(context)
        chains = (self.chain(target)[0] for target in store.targets.redirecting() if site.owns(target.url))
        self._migration = MigrationChecker(chains) if context.options.alias or context.options.urls else None

    def chain(self, target: Target) -> tuple[list[Target], Outcome | None]:
        """Without the steps from an alias to the site, which are ours and not the server's."""
        chain, loop = verdicts.chain_from(target, self._find)
        if self._site.aliases:
            chain = [hop for hop in chain if not (hop.result and hop.result.is_alias)] or chain
        return chain, loop

    def _follow(self, url: str) -> list[Target]:
        return self.chain(self._find(url) or Target(0, url, Need.STATUS))[0]

    def check(self, target: Target) -> tuple[Checked, list[Target]]:
        """The target's outcome, and its chain of redirects."""
        chain, loop = self.chain(target)
        end, result = chain[-1], chain[-1].result
        if self._rules and self._is_accepted(chain):
            accepted = verdicts.with_redirects(verdicts.OK, chain)._replace(
                verdict=Verdict.OK, reason=None, error=None, suggestion=None
            )
            return Checked(target.id, target.id, target.url, False, accepted), chain
        at_end = self._adjusted_for_request(loop or self._outcome_at_end(chain), chain)
        outcome = verdicts.with_redirects(at_end, chain)
        if len(chain) > 1 and at_end.verdict == Verdict.OK:
            outcome = self._as_a_move(outcome, target, chain)
            if target.need & Markup.VISIT and not target.need & Need.START_URL:
                outcome = self._anchors.check_redirect(outcome, chain, self._ignored_anchors(chain))
        elif (
            (since := self._failing_for_a_week.get(target.url))
            and end.was_requested
            and may_be_temporary(outcome.reason, outcome.status_code)
        ):
            outcome = outcome._replace(
                verdict=Verdict.BROKEN, error=f"{outcome.error}, in every audit since {date.fromtimestamp(since)}"
            )
        if target.need & Need.OUTSIDE_BASE:
            outcome = self._outside_base(target, outcome)
        must_be_a_file = (
            target.need & (Markup.EMBED | Markup.SITEMAP) and result and result.succeeded and result.is_html
        )
        is_web_page = bool(must_be_a_file) and self._store.documents.kind(end.id) == "page"
        return Checked(target.id, target.id, target.url, is_web_page, outcome), chain

    def _outcome_at_end(self, chain: list[Target]) -> Outcome:
        first, end, documents = chain[0], chain[-1], self._store.documents
        on_site = end.url in self._site
        outcome = verdicts.response_outcome(end.result, on_site)
        if not end.url.startswith(urls.WEB):
            return outcome
        if end.result and end.result.failed_with(FailureCode.LOGIN_PAGE) and login.is_login_address(first.url):
            return verdicts.OK
        if outcome.reason in (Reason.DNS, Reason.CONNECTION) and urls.host_of(end.url) in self.unreachable_hosts:
            return NETWORK_DOWN
        if not on_site and (platform := self._controls.platform_outcome(chain, outcome)):
            return platform
        if not on_site and end is not first and placeholders.ends_at_parking(chain):
            return placeholders.PARKED
        may_be_login = end is not first and (
            outcome.verdict != Verdict.BROKEN or (end.result and end.result.status == 403)
        )
        if may_be_login and login.leads_to_login(
            first.url, end.url, documents.features(end.id), verdicts.is_permanent(chain)
        ):
            return _LOGIN_REDIRECT
        if outcome.verdict in (Verdict.BROKEN, Verdict.UNVERIFIED):
            return self._controls.adjusted(end, outcome, on_site)
        if works(outcome) and end.id in self._unusual_pages and (unusual := self._outcome_of_page(chain, on_site)):
            return unusual
        # A folder's types are chosen by its host.
        is_typed = first.need & Markup.TYPED and not self._site.is_on_disk(end.url)
        if is_typed and works(outcome) and end.result and (refusal := verdicts.wrong_type(first.need, end.result)):
            return refusal
        has_page = works(outcome) and end.result and end.result.succeeded
        is_compared = first.need & Need.CHECK_SOFT_404 and (has_page or outcome.reason == Reason.ROBOTS)
        soft = self.soft404.check(chain) if is_compared else None
        return verdicts.downgraded(outcome, soft) if soft else outcome

    def _outcome_of_page(self, chain: list[Target], on_site: bool) -> Outcome | None:
        first, end = chain[0], chain[-1]
        features = self._unusual_pages[end.id]
        has_login = self._has_login and on_site and not login.is_login_address(first.url)
        # Without the login, any password field may be all that the site has to say about the link.
        is_anonymous = has_login and end.result is not None and end.result.anonymous
        if login.is_denial(end.url, features, has_login) or (is_anonymous and features.password):
            return _LOGIN_FORM
        if self._site.is_on_disk(end.url):
            return None
        return placeholders.outcome_of_page(chain, features, on_site, self.soft404.is_parked(first.url))

    @staticmethod
    def _adjusted_for_request(outcome: Outcome, chain: list[Target]) -> Outcome:
        """For a request that left out the login, or had the longer timeout of a last try."""
        end = chain[-1]
        is_denied = outcome.reason == Reason.LOGIN or (end.result and end.result.status in _DENIED)
        if is_denied and any(hop.result and hop.result.anonymous for hop in chain):
            return verdicts.failure_outcome(NEEDS_LOGIN)
        if outcome.reason == Reason.TIMEOUT and end.need & Need.LAST_TRY and end.was_requested:
            return outcome._replace(verdict=Verdict.BROKEN)
        return outcome

    def _outside_base(self, target: Target, outcome: Outcome) -> Outcome:
        """For a link with no host that leaves a folder's base_url. It counts as the site's own."""
        if works(outcome) or outcome.reason in (Reason.EXCLUDED, Reason.FORBIDDEN, Reason.NOT_REACHED):
            return outcome
        fixed, base_path = self._find(self._site.under_base(target.url)), urls.path_of(self._site.home)
        result = fixed and self.chain(fixed)[0][-1].result
        # Every folder has an index page, so that is no sign that a link to "/" is mistaken.
        if (
            fixed
            and result
            and result.succeeded
            and (outcome.verdict == Verdict.BROKEN or not urls.is_home(target.url))
        ):
            error = f"lacks the site's base path {base_path}"
            return Outcome(Verdict.BROKEN, Reason.MISSING_BASE_PATH, error, outcome.status_code, None, fixed.url)
        if is_gone(outcome):
            error = f"{outcome.error}, outside the site's base path {base_path}"
            return outcome._replace(reason=Reason.MISSING_BASE_PATH, error=error)
        return outcome

    def _as_a_move(self, outcome: Outcome, target: Target, chain: list[Target]) -> Outcome:
        if outcome.suggestion:
            outcome = outcome._replace(suggestion=self._site.as_written(outcome.suggestion, target.url))
        if not (self._migration and self._site.owns(target.url)) or target.need & Need.START_URL:
            return outcome
        return self._migration.check(outcome, target.need | Markup.LISTED * self._site.is_alias(target.url), chain)

    def _rules_for(self, chain: list[Target]) -> list[UrlRule]:
        ends = [self._site.display(hop.url) for hop in (chain[0], chain[-1])]
        return [rule for rule in self._rules if any(map(rule.matches, ends))]

    def _is_accepted(self, chain: list[Target]) -> bool:
        statuses = {hop.result.status for hop in chain[-1:] if hop.result}
        if not any(status and status >= 400 for status in statuses):
            statuses |= {hop.result.status for hop in chain if hop.result}
        return any(statuses.intersection(rule.accept) for rule in self._rules_for(chain))

    def _ignored_anchors(self, chain: list[Target]) -> list[Pattern[str]]:
        return [pattern for rule in self._rules_for(chain) for pattern in rule.ignore_anchors] if self._rules else []

    def check_anchors(self, checked: Checked, chain: list[Target]) -> Iterator[Checked]:
        return self._anchors.check_links(checked, chain, self._ignored_anchors(chain))
