"""The verdict on each URL and each anchor."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache

from linkaudit.checks import fragments, login, verdicts
from linkaudit.checks.migration import MigrationChecker
from linkaudit.checks.network import NETWORK_DOWN, unreachable_hosts
from linkaudit.checks.soft404_site import Soft404Checker
from linkaudit.core import urls
from linkaudit.core.models import PDF_TYPE, RANK, Need, Outcome, Reason, Target, Trouble, Verdict
from linkaudit.core.options import Options
from linkaudit.core.site import Site
from linkaudit.store import Store
from linkaudit.store.audits import AuditRecord
from linkaudit.store.results import Checked

MIN_FAILED_AUDITS = 3
_WEEK = 7 * 86400 - 3600  # a nightly job never starts at quite the same second
_NEEDS_LOGIN = Trouble(Verdict.SKIPPED, Reason.UNSAFE, "may change something, and can't be checked without the login")
_LOGIN_FORM = Trouble(Verdict.UNVERIFIED, Reason.LOGIN, "answers 200 with a login form in place of the page")
_UNREAD = Trouble(Verdict.UNVERIFIED, Reason.UNREADABLE, "the page could not be read to look for the anchor")


def is_flaky(reason: str | None, status: int | None) -> bool:
    """What may pass on another host, but doesn't for a whole week."""
    return reason == Reason.TIMEOUT or (reason == Reason.HTTP_STATUS and status is not None and 500 <= status < 600)


def was_requested(target: Target) -> bool:
    return bool(target.result and target.result.method)


def is_missing(reason: str | None, status: int | None) -> bool:
    return status in (404, 410) or reason == Reason.SOFT_404


def is_gone(outcome: Outcome) -> bool:
    """Broken for good, where a server error may pass."""
    return outcome.verdict == Verdict.BROKEN and is_missing(outcome.reason, outcome.status_code)


def works(outcome: Outcome) -> bool:
    return RANK[outcome.verdict] >= RANK[Verdict.WARNING] and outcome.verdict != Verdict.SKIPPED


class LinkChecker:
    def __init__(
        self, store: Store, site: Site, options: Options, failing_since: dict[str, float], record: AuditRecord
    ) -> None:
        now = record.started
        self._has_login = record.options["has_login"]
        self._with_password_field = store.documents.with_password_field()
        self._store = store
        self._site = site
        self._rules = [rule for rule in options.rule if rule.accept or rule.ignore_anchors]
        self._find = lru_cache(maxsize=10_000)(store.targets.find)
        self._long_failing = {url: since for url, since in failing_since.items() if now - since >= _WEEK}
        self.unreachable_hosts = unreachable_hosts(store, site)
        self.soft404 = Soft404Checker(store, site, options.soft_404)
        chains = (self.chain(target)[0] for target in store.targets.redirecting() if site.owns(target.url))
        self._migration = MigrationChecker(chains) if options.alias or options.urls else None

    def chain(self, target: Target) -> tuple[list[Target], Trouble | None]:
        """Without the steps from an alias to the site, which are ours and not the server's."""
        chain, trouble = verdicts.chain_from(target, self._find)
        if self._site.aliases:
            chain = [hop for hop in chain if not (hop.result and hop.result.is_alias)] or chain
        return chain, trouble

    def check(self, target: Target) -> tuple[Checked, list[Target]]:
        """The target's judgement, and its chain of redirects."""
        chain, trouble = self.chain(target)
        end = chain[-1]
        if self._is_accepted(chain):
            plain = verdicts.outcome_of(chain, None)
            return Checked(
                target.id,
                target.id,
                target.url,
                False,
                Outcome(Verdict.OK, None, None, plain.status_code, plain.final_url),
            ), chain
        trouble = trouble or self._trouble(chain)
        outcome = verdicts.outcome_of(chain, trouble)
        if len(chain) > 1 and not trouble:
            outcome = self._as_a_move(outcome, target, chain)
        elif target.url in self._long_failing and is_flaky(outcome.reason, outcome.status_code) and was_requested(end):
            since = date.fromtimestamp(self._long_failing[target.url])
            outcome = replace(outcome, verdict=Verdict.BROKEN, error=f"{outcome.error}, in every audit since {since}")
        if target.need & Need.OUTSIDE_BASE:
            outcome = self._outside_base(target, outcome)
        result = end.result
        is_web_page = bool(result and result.succeeded and result.is_html and target.need & (Need.EMBED | Need.SITEMAP))
        is_web_page = is_web_page and self._store.documents.kind(end.id) == "page"
        return Checked(target.id, target.id, target.url, is_web_page, outcome), chain

    def _outside_base(self, target: Target, outcome: Outcome) -> Outcome:
        """For a link with no host that leaves a folder's base_url. The site's author wrote it, so the fault is ours."""
        if works(outcome) or outcome.reason in (Reason.EXCLUDED, Reason.FORBIDDEN, Reason.NOT_REACHED):
            return outcome
        fixed = self._find(self._site.under_base(target.url))
        result = fixed and self.chain(fixed)[0][-1].result
        base_path = urls.path_of(self._site.home)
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
            return replace(
                outcome,
                reason=Reason.MISSING_BASE_PATH,
                error=f"{outcome.error}, outside the site's base path {base_path}",
            )
        return outcome

    def _as_a_move(self, outcome: Outcome, target: Target, chain: list[Target]) -> Outcome:
        if outcome.suggestion:
            outcome = replace(outcome, suggestion=self._site.as_written(outcome.suggestion, target.url))
        if not (self._migration and self._site.owns(target.url)) or target.need & Need.START_URL:
            return outcome
        return self._migration.check(outcome, target.need | Need.LISTED * self._site.is_alias(target.url), chain)

    def _is_accepted(self, chain: list[Target]) -> bool:
        if not self._rules:
            return False
        statuses = {hop.result.status for hop in chain[-1:] if hop.result}
        if not any(status and status >= 400 for status in statuses):
            statuses |= {hop.result.status for hop in chain if hop.result}
        ends = [self._site.shown(hop.url) for hop in (chain[0], chain[-1])]
        return any(statuses.intersection(rule.accept) and any(map(rule.matches, ends)) for rule in self._rules)

    def _trouble(self, chain: list[Target]) -> Trouble | None:
        trouble, result = self._trouble_of_response(chain), chain[-1].result
        if not (trouble and result):
            return trouble
        is_anonymous = any(hop.result and hop.result.anonymous for hop in chain)
        if is_anonymous and (trouble.reason == Reason.LOGIN or result.status in (400, 403, 405)):
            return _NEEDS_LOGIN
        if trouble.reason == Reason.TIMEOUT and chain[-1].need & Need.LAST_TRY:
            return trouble._replace(verdict=Verdict.BROKEN)
        return trouble

    def _trouble_of_response(self, chain: list[Target]) -> Trouble | None:
        first, end = chain[0], chain[-1]
        is_web = end.url.startswith(urls.WEB)
        trouble = verdicts.trouble_with(end.result, end.url in self._site if is_web else False)
        if not is_web:
            return trouble
        if (
            trouble
            and trouble.reason in (Reason.DNS, Reason.CONNECTION)
            and urls.host_of(end.url) in self.unreachable_hosts
        ):
            return NETWORK_DOWN
        is_dead = trouble and trouble.verdict == Verdict.BROKEN and end.result and end.result.status != 403
        may_be_login = end is not first and not is_dead
        if may_be_login and login.leads_to_login(
            first.url, end.url, self._store.documents.features(end.id), verdicts.is_permanent(chain)
        ):
            return verdicts.LOGIN
        if trouble and trouble.verdict != Verdict.WARNING:
            return trouble
        has_login = self._has_login and end.url in self._site and not login.is_login_address(first.url)
        if end.id in self._with_password_field and login.is_denial(
            end.url, self._store.documents.features(end.id), has_login
        ):
            return _LOGIN_FORM
        if not (first.need & Need.CHECK_SOFT_404 and end.result and end.result.succeeded):
            return trouble
        return self.soft404.trouble(chain) or trouble

    def check_anchors(self, checked: Checked, chain: list[Target]) -> Iterator[Checked]:
        """A judgement for each fragment that links put after the URL."""
        end = chain[-1]
        # A redirect that has a fragment of its own replaces the link's.
        is_kept = not any(hop.result and "#" in (hop.result.location or "") for hop in chain)
        if end.result and end.result.content_type == PDF_TYPE and is_kept:
            yield from self._check_pdf_fragments(checked, chain)
            return
        is_page = end.result is not None and end.result.succeeded and end.result.is_html
        has_anchors = is_kept and is_page and works(checked.outcome)
        anchors = self._store.documents.anchors(end.id) if has_anchors else None
        for id_, name in self._store.targets.fragments_of(checked.url_id):
            trouble = None
            if has_anchors and not (anchors and name in anchors) and not self._is_ignored(name, chain):
                features, on_site = self._store.documents.features(end.id), end.url in self._site
                trouble = _UNREAD if anchors is None else verdicts.missing_anchor(name, anchors, features, on_site)
            yield _for_fragment(checked, id_, name, trouble)

    def _check_pdf_fragments(self, checked: Checked, chain: list[Target]) -> Iterator[Checked]:
        places = self._store.documents.anchors(chain[-1].id)  # None unless it was read
        for id_, name in self._store.targets.fragments_of(checked.url_id):
            lack = None if places is None or self._is_ignored(name, chain) else fragments.missing_in_pdf(name, places)
            yield _for_fragment(
                checked, id_, name, Trouble(Verdict.BROKEN, Reason.MISSING_FRAGMENT, lack) if lack else None
            )

    def _is_ignored(self, name: str, chain: list[Target]) -> bool:
        ends = [self._site.shown(hop.url) for hop in (chain[0], chain[-1])]
        rules = (rule for rule in self._rules if any(map(rule.matches, ends)))
        return any(re.search(pattern, name) for rule in rules for pattern in rule.ignore_anchors)


def _for_fragment(checked: Checked, id_: int, name: str, trouble: Trouble | None) -> Checked:
    if trouble is None:
        return Checked(-id_, *checked[1:])
    outcome = replace(checked.outcome, suggestion=None, **trouble._asdict())
    return Checked(-id_, checked.url_id, urls.resolve(f"#{name}", checked.target) or checked.target, False, outcome)
