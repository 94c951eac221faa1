"""The verdict on each URL and each anchor."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache

from linkaudit.checks import anchors as fragments
from linkaudit.checks import login, verdicts
from linkaudit.checks.migration import Migration
from linkaudit.checks.network import NETWORK_DOWN, hosts_cut_off
from linkaudit.checks.soft404_site import SoftPages
from linkaudit.core import urls
from linkaudit.core.models import PDF_TYPE, RANK, Judgement, Need, Reason, Target, Trouble, Verdict
from linkaudit.core.options import Options
from linkaudit.core.site import Site
from linkaudit.store import Store
from linkaudit.store.audits import AuditRecord
from linkaudit.store.results import Judged

MIN_FAILED_AUDITS = 3
_WEEK = 7 * 86400 - 3600  # a nightly job never starts at quite the same second
_NEEDS_LOGIN = Trouble(Verdict.SKIPPED, Reason.UNSAFE, "may change something, and can't be checked without the login")
_LOGIN_FORM = Trouble(Verdict.UNVERIFIED, Reason.LOGIN, "answers 200 with a login form in place of the page")
_UNREAD = Trouble(Verdict.UNVERIFIED, Reason.UNREADABLE, "the page could not be read to look for the anchor")


def is_flaky(reason: str | None, status: int | None) -> bool:
    """What may pass on another host, but doesn't for a whole week."""
    return reason == Reason.TIMEOUT or (reason == Reason.HTTP_STATUS and status is not None and 500 <= status < 600)


def was_requested(target: Target) -> bool:
    return bool(target.answer and target.answer.method)


def is_missing(reason: str | None, status: int | None) -> bool:
    return status in (404, 410) or reason == Reason.SOFT_404


def is_gone(judgement: Judgement) -> bool:
    """Broken for good, where a server error may pass."""
    return judgement.verdict == Verdict.BROKEN and is_missing(judgement.reason, judgement.status_code)


def works(judgement: Judgement) -> bool:
    return RANK[judgement.verdict] >= RANK[Verdict.WARNING] and judgement.verdict != Verdict.SKIPPED


class Judge:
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
        self.cut_off = hosts_cut_off(store, site)
        self.soft_pages = SoftPages(store, site, options.soft_404)
        chains = (self.chain(target)[0] for target in store.targets.redirecting() if site.owns(target.url))
        self._migration = Migration(chains) if options.alias or options.urls else None

    def chain(self, target: Target) -> tuple[list[Target], Trouble | None]:
        """Without the steps from an alias to the site, which are ours and not the server's."""
        chain, trouble = verdicts.chain_from(target, self._find)
        if self._site.aliases:
            chain = [hop for hop in chain if not (hop.answer and hop.answer.is_alias)] or chain
        return chain, trouble

    def judge(self, target: Target) -> tuple[Judged, list[Target]]:
        """The target's judgement, and its chain of redirects."""
        chain, trouble = self.chain(target)
        end = chain[-1]
        if self._is_accepted(chain):
            plain = verdicts.judgement_of(chain, None)
            return Judged(
                target.id,
                target.id,
                target.url,
                False,
                Judgement(Verdict.OK, None, None, plain.status_code, plain.final_url),
            ), chain
        trouble = trouble or self._trouble(chain)
        judgement = verdicts.judgement_of(chain, trouble)
        if len(chain) > 1 and not trouble:
            judgement = self._as_a_move(judgement, target, chain)
        elif (
            target.url in self._long_failing
            and is_flaky(judgement.reason, judgement.status_code)
            and was_requested(end)
        ):
            since = date.fromtimestamp(self._long_failing[target.url])
            judgement = replace(
                judgement, verdict=Verdict.BROKEN, error=f"{judgement.error}, in every audit since {since}"
            )
        if target.need & Need.OUTSIDE_BASE:
            judgement = self._outside_base(target, judgement)
        answer = end.answer
        is_web_page = bool(answer and answer.succeeded and answer.is_html and target.need & (Need.EMBED | Need.SITEMAP))
        is_web_page = is_web_page and self._store.documents.kind(end.id) == "page"
        return Judged(target.id, target.id, target.url, is_web_page, judgement), chain

    def _outside_base(self, target: Target, judgement: Judgement) -> Judgement:
        """For a link with no host that leaves a folder's base_url. The site's author wrote it, so the fault is ours."""
        if works(judgement) or judgement.reason in (Reason.EXCLUDED, Reason.FORBIDDEN, Reason.NOT_REACHED):
            return judgement
        fixed = self._find(self._site.under_base(target.url))
        answer = fixed and self.chain(fixed)[0][-1].answer
        base_path = urls.path_of(self._site.home)
        # Every folder has an index page, so that is no sign that a link to "/" is mistaken.
        if (
            fixed
            and answer
            and answer.succeeded
            and (judgement.verdict == Verdict.BROKEN or not urls.is_home(target.url))
        ):
            error = f"lacks the site's base path {base_path}"
            return Judgement(Verdict.BROKEN, Reason.MISSING_BASE_PATH, error, judgement.status_code, None, fixed.url)
        if is_gone(judgement):
            return replace(
                judgement,
                reason=Reason.MISSING_BASE_PATH,
                error=f"{judgement.error}, outside the site's base path {base_path}",
            )
        return judgement

    def _as_a_move(self, judgement: Judgement, target: Target, chain: list[Target]) -> Judgement:
        if judgement.suggestion:
            judgement = replace(judgement, suggestion=self._site.as_written(judgement.suggestion, target.url))
        if not (self._migration and self._site.owns(target.url)) or target.need & Need.TYPED:
            return judgement
        return self._migration.judge(judgement, target.need | Need.LISTED * self._site.is_alias(target.url), chain)

    def _is_accepted(self, chain: list[Target]) -> bool:
        if not self._rules:
            return False
        statuses = {hop.answer.status for hop in chain[-1:] if hop.answer}
        if not any(status and status >= 400 for status in statuses):
            statuses |= {hop.answer.status for hop in chain if hop.answer}
        ends = [self._site.shown(hop.url) for hop in (chain[0], chain[-1])]
        return any(statuses.intersection(rule.accept) and any(map(rule.matches, ends)) for rule in self._rules)

    def _trouble(self, chain: list[Target]) -> Trouble | None:
        trouble, answer = self._trouble_of_response(chain), chain[-1].answer
        if not (trouble and answer):
            return trouble
        is_anonymous = any(hop.answer and hop.answer.anonymous for hop in chain)
        if is_anonymous and (trouble.reason == Reason.LOGIN or answer.status in (400, 403, 405)):
            return _NEEDS_LOGIN
        if trouble.reason == Reason.TIMEOUT and chain[-1].need & Need.LAST_TRY:
            return trouble._replace(verdict=Verdict.BROKEN)
        return trouble

    def _trouble_of_response(self, chain: list[Target]) -> Trouble | None:
        first, end = chain[0], chain[-1]
        is_web = end.url.startswith(urls.WEB)
        trouble = verdicts.trouble_with(end.answer, end.url in self._site if is_web else False)
        if not is_web:
            return trouble
        if trouble and trouble.reason in (Reason.DNS, Reason.CONNECTION) and urls.host_of(end.url) in self.cut_off:
            return NETWORK_DOWN
        is_dead = trouble and trouble.verdict == Verdict.BROKEN and end.answer and end.answer.status != 403
        may_be_login = end is not first and not is_dead
        if may_be_login and login.leads_to_login(
            first.url, end.url, self._store.documents.look(end.id), verdicts.is_permanent(chain)
        ):
            return verdicts.LOGIN
        if trouble and trouble.verdict != Verdict.WARNING:
            return trouble
        has_login = self._has_login and end.url in self._site and not login.is_login_address(first.url)
        if end.id in self._with_password_field and login.is_denial(
            end.url, self._store.documents.look(end.id), has_login
        ):
            return _LOGIN_FORM
        if not (first.need & Need.GENUINE and end.answer and end.answer.succeeded):
            return trouble
        return self.soft_pages.trouble(chain) or trouble

    def judge_anchors(self, judged: Judged, chain: list[Target]) -> Iterator[Judged]:
        """A judgement for each fragment that links put after the URL."""
        end = chain[-1]
        # A redirect that has a fragment of its own replaces the link's.
        is_kept = not any(hop.answer and "#" in (hop.answer.location or "") for hop in chain)
        if end.answer and end.answer.content_type == PDF_TYPE and is_kept:
            yield from self._judge_places_in_pdf(judged, chain)
            return
        is_page = end.answer is not None and end.answer.succeeded and end.answer.is_html
        has_anchors = is_kept and is_page and works(judged.judgement)
        anchors = self._store.documents.anchors(end.id) if has_anchors else None
        for id_, name in self._store.targets.fragments_of(judged.url_id):
            trouble = None
            if has_anchors and not (anchors and name in anchors) and not self._is_ignored(name, chain):
                look, on_site = self._store.documents.look(end.id), end.url in self._site
                trouble = _UNREAD if anchors is None else verdicts.missing_anchor(name, anchors, look, on_site)
            yield _for_fragment(judged, id_, name, trouble)

    def _judge_places_in_pdf(self, judged: Judged, chain: list[Target]) -> Iterator[Judged]:
        places = self._store.documents.anchors(chain[-1].id)  # None unless it was read
        for id_, name in self._store.targets.fragments_of(judged.url_id):
            lack = None if places is None or self._is_ignored(name, chain) else fragments.lack_in_pdf(name, places)
            yield _for_fragment(
                judged, id_, name, Trouble(Verdict.BROKEN, Reason.MISSING_FRAGMENT, lack) if lack else None
            )

    def _is_ignored(self, name: str, chain: list[Target]) -> bool:
        ends = [self._site.shown(hop.url) for hop in (chain[0], chain[-1])]
        rules = (rule for rule in self._rules if any(map(rule.matches, ends)))
        return any(re.search(pattern, name) for rule in rules for pattern in rule.ignore_anchors)


def _for_fragment(judged: Judged, id_: int, name: str, trouble: Trouble | None) -> Judged:
    if trouble is None:
        return Judged(-id_, *judged[1:])
    judgement = replace(judged.judgement, suggestion=None, **trouble._asdict())
    return Judged(-id_, judged.url_id, urls.resolve(f"#{name}", judged.target) or judged.target, False, judgement)
