"""The verdict on each URL and each anchor."""

from collections.abc import Iterator
from datetime import date
from functools import cache, lru_cache
from re import Pattern

from linkaudit.checks import controls, examples, placeholders, verdicts
from linkaudit.checks.anchors.checker import AnchorChecker
from linkaudit.checks.context import AuditContext
from linkaudit.checks.migration import MigrationChecker
from linkaudit.checks.releases import UNRELEASED, Releases
from linkaudit.checks.soft404.checker import Soft404Checker
from linkaudit.checks.verdicts import works
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need, Observed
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
_NETWORK_DOWN = Outcome(Verdict.UNVERIFIED, Reason.UNREACHABLE, "our own network seems down: no outside host answered")
_UPGRADED = Outcome(Verdict.WARNING, Reason.CONNECTION, "http fails and https works, which most browsers try first")
_SCRIPT_APPLICATION = Outcome(
    Verdict.UNVERIFIED, Reason.NEEDS_SCRIPT, "returns 404 with the site's script application, which may still show it"
)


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
        self._has_answered = cache(lambda prefix: any(store.targets.working_under(prefix)))
        self._unusual_pages = store.documents.unusual_pages()
        self._anchors = AnchorChecker(context, self._follow)
        failing = previous.history.failing_since(_MIN_FAILED_AUDITS - 1) if previous else {}
        a_week_ago = context.record.started - _WEEK
        self._failing_for_a_week = {url: since for url, since in failing.items() if since <= a_week_ago}
        self.unreachable_hosts = controls.unreachable_hosts(store, site)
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
            redirected = verdicts.with_redirects(verdicts.OK, chain)
            accepted = Outcome(Verdict.OK, status_code=redirected.status_code, final_url=redirected.final_url)
            return Checked(target.id, target.id, target.url, False, accepted), chain
        at_end = self._adjusted_for_request(loop or self._outcome_at_end(chain), chain)
        outcome = verdicts.with_redirects(at_end, chain)
        since = self._failing_for_a_week.get(target.url)
        if len(chain) > 1 and at_end.verdict == Verdict.OK:
            outcome = self._as_a_move(outcome, target, chain)
            if target.need & Markup.VISIT and not target.need & Need.START_URL:
                outcome = self._anchors.check_redirect(outcome, chain, self._ignored_anchors(chain))
        elif since and end.was_requested and may_be_temporary(outcome.reason, outcome.status_code):
            error = f"{outcome.error}, in every audit since {date.fromtimestamp(since)}"
            outcome = outcome._replace(verdict=Verdict.BROKEN, error=error)
        if outcome.verdict in (Verdict.BROKEN, Verdict.UNVERIFIED) and outcome.reason != Reason.FORBIDDEN:
            outcome = self._excused(target, outcome)
        if target.need & Need.OUTSIDE_BASE:
            outcome = self._outside_base(target, outcome)
        must_be_a_file = bool(target.need & (Markup.EMBED | Markup.SITEMAP))
        is_html = result is not None and result.succeeded and result.is_html
        is_web_page = must_be_a_file and is_html and self._store.documents.kind(end.id) == "page"
        return Checked(target.id, target.id, target.url, is_web_page, outcome), chain

    def _excused(self, target: Target, outcome: Outcome) -> Outcome:
        """For a link that fails, and may be right as it stands."""
        is_own = target.url in self._site or target.need & Need.START_URL or target.url.startswith("/")
        if not is_own and examples.has_blank(target.url):
            return verdicts.failure_outcome(examples.BLANK)._replace(status_code=outcome.status_code)
        if is_gone(outcome) and self._releases.is_coming(target.url):
            return UNRELEASED
        return self._over_https(target, outcome) if target.was_requested else outcome

    def _over_https(self, target: Target, outcome: Outcome) -> Outcome:
        for url, _ in controls.https_twin(target, self._site):
            chain = self._follow(url)
            if (result := chain[-1].result) and result.status:
                secure = self._outcome_at_end(chain)._replace(status_code=result.status)
                if works(secure):
                    return _UPGRADED._replace(status_code=outcome.status_code, suggestion=url)
                return secure if secure.verdict == Verdict.UNVERIFIED or not outcome.status_code else outcome
        return outcome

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
        yield "our network is down", _NETWORK_DOWN if is_down else None
        yield "item of a platform", None if on_site else self._outcome_on_platform(chain, outcome)
        is_parked = is_redirected and not on_site and placeholders.ends_at_parking(chain)
        yield "redirect to parking", placeholders.PARKED if is_parked else None
        may_be_login = is_redirected and (outcome.verdict != Verdict.BROKEN or result.status == 403)
        features = self._store.documents.features(end.id) if may_be_login else None
        is_login = may_be_login and login.leads_to_login(first.url, end.url, features, verdicts.is_permanent(chain))
        yield "redirect to a login", _LOGIN_REDIRECT if is_login else None
        has_failed = outcome.verdict in (Verdict.BROKEN, Verdict.UNVERIFIED)
        yield "failure", self._outcome_of_failure(end, outcome, on_site) if has_failed else None
        yield "login form or placeholder", self._outcome_of_page(chain, on_site) if works(outcome) else None
        # A folder's types are chosen by its host.
        is_typed = first.need & Markup.TYPED and works(outcome) and not self._site.is_on_disk(end.url)
        yield "wrong type", verdicts.wrong_type(first.need, result) if is_typed else None
        is_compared = (works(outcome) and result.succeeded) or outcome.reason == Reason.ROBOTS
        soft = self.soft404.check(chain) if is_compared and first.need & Need.CHECK_SOFT_404 else None
        yield "soft 404", soft and verdicts.downgraded(outcome, soft)
        yield "own response", outcome

    def _outcome_on_platform(self, chain: list[Target], outcome: Outcome) -> Outcome | None:
        """For a link to an item of a known platform. Its page says nothing, so it is not compared with a probe."""
        item = next(filter(None, (controls.item_at(hop.url) for hop in chain if hop.was_requested)), None)
        if item is None:
            return None
        result = self._follow(item.endpoint)[-1].result
        status = str(result.status if result and not result.failure else "")
        if status in item.gone:
            return Outcome(Verdict.BROKEN, Reason.SOFT_404, item.gone[status])
        if status in item.refused:
            verdict = Verdict.BROKEN if self._has_answered(urls.without_query(item.endpoint)) else Verdict.UNVERIFIED
            return Outcome(verdict, Reason.PRIVATE, item.refused[status])
        return verdicts.OK if status.startswith("2") else outcome

    def _outcome_of_failure(self, end: Target, outcome: Outcome, on_site: bool) -> Outcome:
        """Its control requests may show that the failure is not about the link."""
        result = end.result or FetchResult()
        was_up = result.failed_with(FailureCode.CONNECTION) and self._has_answered(f"{urls.origin_of(end.url)}/")
        if (was_up or result.failed_with(FailureCode.DROPPED)) and not on_site:
            return Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, f"{outcome.error}, as when a host blocks us")
        for url, _ in controls.own_controls(end, result, on_site) if result.method else ():
            chain = self._follow(url)
            control = chain[-1].result or FetchResult()
            is_refused = control.status in (result.status, 403) or control.failed_with(FailureCode.BOT_WALL)
            if result.observed & Observed.PARKED_PAGE:
                is_parked = control.succeeded and self._outcome_at_end(chain).reason == Reason.PARKED
                if is_parked or control.observed & Observed.PARKED_PAGE:
                    return placeholders.PARKED
            elif result.observed & Observed.SCRIPT_SHELL:
                features = self._store.documents.features(chain[-1].id)
                if control.succeeded and features and (features.shell or features.is_application):
                    return _SCRIPT_APPLICATION
            elif result.status and is_refused:
                error = f"{verdicts.status_line(result.status)}, and the host refuses our request for its home page too"
                return Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, error)
        return outcome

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
        end = chain[-1].result or FetchResult()
        hops = chain[-1:] if (end.status or 0) >= 400 else chain
        statuses = {hop.result.status for hop in hops if hop.result}
        return any(statuses.intersection(rule.accept) for rule in self._rules_for(chain))

    def _ignored_anchors(self, chain: list[Target]) -> list[Pattern[str]]:
        return [pattern for rule in self._rules_for(chain) for pattern in rule.ignore_anchors] if self._rules else []

    def check_anchors(self, checked: Checked, chain: list[Target]) -> Iterator[Checked]:
        return self._anchors.check_links(checked, chain, self._ignored_anchors(chain))
