"""The verdict on each URL and each anchor."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from re import Pattern

from linkaudit.checks import examples, placeholders, verdicts
from linkaudit.checks.anchors.checker import AnchorChecker
from linkaudit.checks.context import AuditContext
from linkaudit.checks.controls import NETWORK_DOWN, ControlChecker, unreachable_hosts
from linkaudit.checks.migration import MigrationChecker
from linkaudit.checks.releases import UNRELEASED, Releases
from linkaudit.checks.soft404.checker import Soft404Checker
from linkaudit.checks.verdicts import works
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import FailureCode, FetchResult, Outcome, Reason, Target, Verdict
from linkaudit.detect import login
from linkaudit.detect.actions import NEEDS_LOGIN
from linkaudit.options.tables import UrlRule
from linkaudit.store import Store
from linkaudit.store.results import Checked

_MIN_FAILED_AUDITS = 3
_WEEK = 7 * 86400 - 3600  # a nightly job never starts at quite the same second
_DENIED = (400, 403, 405, 406)
_LOGIN_REDIRECT = Outcome(Verdict.UNVERIFIED, Reason.LOGIN, "redirects to a login")
_TO_NO_HOST = Outcome(Verdict.BROKEN, Reason.BAD_REDIRECT, "redirects to a host that is not on the public internet")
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
        self._releases = Releases(context)
        self.soft404 = Soft404Checker(context)
        chains = (self.chain(target)[0] for target in store.targets.redirecting() if site.owns(target.url))
        self._migration = MigrationChecker(chains) if context.options.alias or context.options.urls else None

    def chain(self, target: Target) -> tuple[list[Target], Outcome | None]:
        """Without the steps from an alias to the site, which are ours and not the server's."""
        chain, loop = verdicts.chain_from(target, self._find)
        return [hop for hop in chain if not (hop.result and hop.result.is_alias)] or chain, loop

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
        if outcome.verdict in (Verdict.BROKEN, Verdict.UNVERIFIED) and outcome.reason != Reason.FORBIDDEN:
            outcome = self._excused(target, outcome)
        if target.need & Need.OUTSIDE_BASE:
            outcome = self._outside_base(target, outcome)
        must_be_a_file = (
            target.need & (Markup.EMBED | Markup.SITEMAP) and result and result.succeeded and result.is_html
        )
        is_web_page = bool(must_be_a_file) and self._store.documents.kind(end.id) == "page"
        return Checked(target.id, target.id, target.url, is_web_page, outcome), chain

    def _excused(self, target: Target, outcome: Outcome) -> Outcome:
        """For a link that fails, and may be right as it stands."""
        is_own = target.url in self._site or target.need & Need.START_URL or target.url.startswith("/")
        if not is_own and examples.has_blank(target.url):
            return verdicts.failure_outcome(examples.BLANK)._replace(status_code=outcome.status_code)
        if is_gone(outcome) and self._releases.is_coming(target.url):
            return UNRELEASED
        return self._controls.over_https(target, outcome, self._site) if target.was_requested else outcome

    def _outcome_at_end(self, chain: list[Target]) -> Outcome:
        return next(outcome for _, outcome in self.rules_at_end(chain) if outcome)

    def rules_at_end(self, chain: list[Target]) -> Iterator[tuple[str, Outcome | None]]:
        """Each rule's name, and its outcome if it applies. The first that applies decides."""
        first, end, result = chain[0], chain[-1], chain[-1].result or FetchResult()
        on_site, is_redirected = end.url in self._site, end is not first
        outcome = verdicts.response_outcome(end.result, on_site)
        yield "not a web address", None if end.url.startswith(urls.WEB) else outcome
        yield "outside, and not requested", outcome if outcome.reason == Reason.EXTERNAL and not is_redirected else None
        yield "redirect to no public host", _TO_NO_HOST if is_redirected and outcome.reason == Reason.EXAMPLE else None
        is_login_link = result.failed_with(FailureCode.LOGIN_PAGE) and login.is_login_address(first.url)
        yield "link to the login", verdicts.OK if is_login_link else None
        is_down = outcome.reason in (Reason.DNS, Reason.CONNECTION) and urls.host_of(end.url) in self.unreachable_hosts
        yield "our network is down", NETWORK_DOWN if is_down else None
        yield "item of a platform", None if on_site else self._controls.platform_outcome(chain, outcome)
        is_parked = is_redirected and not on_site and placeholders.ends_at_parking(chain)
        yield "redirect to parking", placeholders.PARKED if is_parked else None
        may_be_login = is_redirected and (outcome.verdict != Verdict.BROKEN or result.status == 403)
        features = self._store.documents.features(end.id) if may_be_login else None
        is_login = may_be_login and login.leads_to_login(first.url, end.url, features, verdicts.is_permanent(chain))
        yield "redirect to a login", _LOGIN_REDIRECT if is_login else None
        has_failed = outcome.verdict in (Verdict.BROKEN, Verdict.UNVERIFIED)
        yield "failure", self._controls.adjusted(end, outcome, on_site) if has_failed else None
        yield "login form or placeholder", self._outcome_of_page(chain, on_site) if works(outcome) else None
        # A folder's types are chosen by its host.
        is_typed = first.need & Markup.TYPED and works(outcome) and not self._site.is_on_disk(end.url)
        yield "wrong type", verdicts.wrong_type(first.need, result) if is_typed else None
        is_compared = (works(outcome) and result.succeeded) or outcome.reason == Reason.ROBOTS
        soft = self.soft404.check(chain) if is_compared and first.need & Need.CHECK_SOFT_404 else None
        yield "soft 404", soft and verdicts.downgraded(outcome, soft)
        yield "own response", outcome

    def _outcome_of_page(self, chain: list[Target], on_site: bool) -> Outcome | None:
        first, end = chain[0], chain[-1]
        if (features := self._unusual_pages.get(end.id)) is None:
            return None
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
        may_be_mistaken = outcome.verdict == Verdict.BROKEN or not urls.is_home(target.url)
        if fixed and result and result.succeeded and may_be_mistaken:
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
