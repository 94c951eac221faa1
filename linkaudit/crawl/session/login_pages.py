"""Leaving the site's login page alone: an application may limit the visits to it, or end the session of a visitor."""

import asyncio

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import PERMANENT_REDIRECTS, Failure, FailureCode, FetchResult, Target
from linkaudit.core.urls.patterns import parts_of, without_state
from linkaudit.crawl.part import CrawlPart
from linkaudit.detect import login
from linkaudit.detect.action_responses import is_temporary
from linkaudit.detect.actions import NEEDS_LOGIN
from linkaudit.parsers.phrases import announces

_REDIRECT = Failure(FailureCode.LOGIN_PAGE, "redirects to a login")
_REPEATED = Failure(FailureCode.NOT_CONTENT, "was not requested, as it is the login page with another way back")


class LoginPages(CrawlPart):
    """A redirect's target that may be the login page is requested once, without the login, to find out."""

    def _set_up(self) -> None:
        self._examinations: dict[str, asyncio.Task[None]] = {}
        self._requested: set[str] = set()

    def stopped(self, url: str, result: FetchResult) -> FetchResult:
        """Without the login, a denial or a redirect says only that the link needs the login."""
        if result.anonymous and login.is_private_article(url, result):
            self.crawl.filter.not_login_pages.add(url)  # so it is queued again, with the login
        end, page = result.location, result.features if result.anonymous else None
        if page and (page.forwards_to or announces("access_denied", f"{page.title} | {page.heading}")):
            return result._replace(document=None, failure=NEEDS_LOGIN)
        if not (end and result.anonymous and end.startswith(urls.WEB)) or login.is_login_address(url):
            return result
        is_denial = end in self.site and is_temporary(url, end, result) and not urls.is_download(end)
        if is_denial or login.is_login_address(end) or (end not in self.site and login.remembers(url, end)):
            return result._replace(location=None, failure=NEEDS_LOGIN)
        return result

    def note(self, target: Target, result: FetchResult) -> None:
        """For a redirect. The site is paused while its target is examined."""
        end = urls.without_fragment(result.location or "")
        if self._may_be_login(target, end, result):
            examination = self._examine(target.url, end, result.status in PERMANENT_REDIRECTS)
            self._examinations[without_state(end)] = self.crawl.tasks.start(examination, pause=self.crawl.hosts.site)

    async def examined(self, url: str) -> None:
        if examination := self._examinations.get(without_state(url)):
            await examination

    def _may_be_login(self, target: Target, end: str, result: FetchResult) -> bool:
        url = target.url
        if end not in self.site or target.need & Need.START_URL or without_state(end) in self._examinations:
            return False
        if self.crawl.filter.refusal(end, Markup.VISIT) or self.crawl.filter.is_known_login_page(end):
            return False
        if login.is_login_address(end) or login.remembers(url, end):
            return True
        # A record may show a visitor a login form in its place, and so may a page that members have a link to.
        is_doubtful = self.credentials.apply_to(end) and is_temporary(url, end, result)
        if not is_doubtful or any(part.has_id for part in parts_of(without_state(end))):
            return False
        known = self.targets.find(end)
        return not (known and known.need & Markup.LINKED) and not end.startswith(url.rstrip("/") + "/")

    async def _examine(self, url: str, end: str, is_permanent: bool) -> None:
        result = (await self.crawl.internal.get(end, Need.AS_A_VISITOR)).result
        if login.is_login_address(end) or login.remembers(url, end):
            is_login = login.leads_to_login(url, end, result.features, is_permanent)
        else:
            is_login = login.is_login_wall(result.features) and not login.is_denial(end, result.features, False)
        if is_login and result.status not in (404, 410):
            self._requested.add(without_state(end))
            self.crawl.filter.add_login_page(end)

    def refusal(self, target: Target) -> Failure | None:
        """For a URL of the site that is about to be requested."""
        url = target.url
        if target.need & (Need.START_URL | Markup.LISTED) or not self.crawl.filter.is_login_page(url):
            return None
        if not target.need & Markup.LINKED:
            return _REDIRECT if self.crawl.filter.is_known_login_page(url) else None
        address = without_state(url)
        if address in self._requested and address.rstrip("?") != url and not target.rounds:
            return _REPEATED
        self._requested.add(address)
        return None
