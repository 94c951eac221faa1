"""Logging in through the site's own form."""

import time

from parsel import Selector
from scrapy.http import TextResponse

from linkaudit.checks.context import AuditContext
from linkaudit.checks.login import is_login_address
from linkaudit.checks.unsafe import is_signed_in
from linkaudit.checks.verdicts import status_line
from linkaudit.core import urls
from linkaudit.core.errors import LinkauditError
from linkaudit.core.models import Need
from linkaudit.core.text import folded
from linkaudit.crawl.cookies import Cookies
from linkaudit.crawl.internal_requests import InternalRequests, Reply
from linkaudit.parsers.phrases import mentions_failed_login, word_hashes


class LoginError(LinkauditError):
    def __init__(self, why: str) -> None:
        super().__init__(f"the login failed: {why}")


class FormLogin:
    def __init__(self, context: AuditContext, internal: InternalRequests, cookies: Cookies) -> None:
        assert context.options.login is not None
        self._credentials = context.credentials
        self._home = context.start.home
        self._success = context.options.login.success
        self._internal = internal
        self._cookies = cookies
        self.finished_at = 0.0  # on the monotonic clock

    async def log_in(self) -> Reply:
        """Returns the page that the login led to. A password is sent once: more tries could lock the account."""
        from form2request import form2request

        self._cookies.forget_login()
        url, values = self._credentials.form_url, self._credentials.form_values
        page = await self._get(url)
        if page.result.location:
            raise LoginError(f"{url} leads to another site, where we send no password. Log in there, and use --cookies")
        # Some sites serve their form with 401 or 403.
        form = self._form_in(page)
        if form is None:
            raise LoginError(self._why_no_form(page))
        request = form2request(form, values)
        if request.method != "POST":
            raise LoginError(f"the form on {url} is not sent by POST, so it may need a script. Use --cookies")
        if not self._credentials.is_site(request.url):
            raise LoginError(f"the form on {url} is sent to {urls.origin_of(request.url)}, which is not the site")
        posted = await self._internal.post(urls.without_fragment(request.url), dict(request.headers), request.body)
        landing = await self._internal.follow_from(posted, self._credentials.is_site)
        if why := await self._why_refused(posted, landing):
            raise LoginError(why)
        self._cookies.remember_login()
        self.finished_at = time.monotonic()
        return landing

    async def _get(self, url: str, need: int = Need.BODY) -> Reply:
        """Follows redirects within the site, whatever robots.txt and the options say."""
        return await self._internal.follow_from(await self._internal.get(url, need, 2), self._credentials.is_site)

    def _form_in(self, reply: Reply) -> Selector | None:
        """The smallest that has every field of ours. A larger one, or one with two passwords, may be for signing up."""
        names = self._credentials.form_values.keys()
        forms = reply.response.css("form") if isinstance(reply.response, TextResponse) else ()
        matching = (
            form
            for form in forms
            if names <= set(form.css("[name]::attr(name)").getall()) and len(form.css("[type=password]")) < 2
        )
        return min(matching, key=lambda form: len(form.css("input:not([type=hidden])")), default=None)

    def _why_no_form(self, page: Reply) -> str:
        url, response = self._credentials.form_url, page.response
        fields = "//form[.//input[@type='password']]//input[not(@type='hidden' or @type='submit')]/@name"
        if isinstance(response, TextResponse) and (names := response.xpath(fields).getall()):
            ours = ", ".join(self._credentials.form_values)
            return f"the form on {url} has the fields {', '.join(dict.fromkeys(names))}, and the login gives {ours}"
        return _failure_of(page, 400) or f"{url} has no login form. If a script makes it, use --cookies"

    def shows_success(self, reply: Reply) -> bool:
        response = reply.response
        if not (self._success and isinstance(response, TextResponse)):
            return False
        return folded(self._success) in _text_of(reply) or self._success in response.text

    async def _why_refused(self, posted: Reply, landing: Reply) -> str | None:
        has_sign_out = is_signed_in(landing.parsed(with_links=True))
        if self.shows_success(landing) or (has_sign_out and not self._success):
            return None
        is_form_back = self._form_in(landing) is not None or mentions_failed_login(_text_of(landing))
        if not has_sign_out and (is_form_back or posted.result.status in (401, 403)):
            return f"the site refused it at {self._credentials.form_url}. Check the user name and the password"
        # The page that follows a good login may be missing, as Django's default is.
        if failure := _failure_of(posted, 400) or _failure_of(landing, 500):
            return failure
        if self._success:
            return f"the page after it lacks the text {self._success!r}"
        is_accepted = not is_login_address(landing.job.url) if posted.result.location else posted.result.sets_cookie
        if is_accepted and await self._changes_any_page(landing.job.url):
            return None
        return "nothing shows that it worked. Check the password, or give the text of success"

    async def _changes_any_page(self, landing_url: str) -> bool:
        """A wrong password may lead to an ordinary page, which a visitor with no login gets too."""
        for url in dict.fromkeys([landing_url, self._home, self._credentials.form_url]):
            ours, public = await self._get(url), await self._get(url, Need.ANCHORS | Need.AFTER_ANONYMOUS)
            if ours.result.status != public.result.status or word_hashes(_text_of(ours)) != word_hashes(
                _text_of(public)
            ):
                return True
        return False


def _text_of(reply: Reply) -> str:
    response = reply.response
    visible = "//text()[not(ancestor::script or ancestor::style)]"
    return " ".join(" ".join(response.xpath(visible).getall()).split()) if isinstance(response, TextResponse) else ""


def _failure_of(reply: Reply, lowest_status: int) -> str | None:
    result, url = reply.result, urls.without_query(reply.job.url)
    if result.failure:
        return f"{url}: {result.failure.message}"
    return f"{url} returned {status_line(result.status)}" if result.status and result.status >= lowest_status else None
