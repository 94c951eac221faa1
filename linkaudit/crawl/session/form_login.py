"""Logging in through the site's own form."""

import time

from scrapy.http import TextResponse

from linkaudit.checks.verdicts import status_line
from linkaudit.core import limits, urls
from linkaudit.core.errors import LinkauditError
from linkaudit.core.flags import Need
from linkaudit.core.text import folded
from linkaudit.crawl.internal_requests import Reply
from linkaudit.crawl.part import CrawlPart
from linkaudit.detect.actions import is_signed_in
from linkaudit.detect.login import is_login_address
from linkaudit.parsers.html.forms import Form, forms_in
from linkaudit.parsers.html.page import visible_text
from linkaudit.parsers.phrases import mentions, word_hashes

_PASSWORD, _FILLED_IN = "[type=password i]", "input:not([type=hidden i], [type=submit i])"


class LoginError(LinkauditError):
    def __init__(self, why: str) -> None:
        super().__init__(f"the login failed: {why}")


class FormLogin(CrawlPart):
    def _set_up(self) -> None:
        assert self.options.login is not None
        self._success = self.options.login.success
        self.finished_at = 0.0  # on the monotonic clock

    async def log_in(self) -> Reply:
        """Returns the page that the login led to. A password is sent once: more tries could lock the account."""
        self.crawl.cookies.begin_login()
        url = self.credentials.form_url
        page = await self._get(url)
        if page.result.location:
            raise LoginError(f"{url} leads to another site, where we send no password. Log in there, and use --cookies")
        # Some sites serve their form with 401 or 403.
        form = self._form_in(page)
        if form is None:
            raise LoginError(self._why_no_form(page))
        posted = await self._submit(form)
        landing = await self._page_after(posted)
        if why := await self._why_refused(posted, landing):
            raise LoginError(why)
        self.crawl.cookies.remember_login()
        self.finished_at = time.monotonic()
        return landing

    async def _submit(self, form: Form) -> Reply:
        url, content_type, body = form.submit(self.credentials.form_values)
        where, origin = f"the form on {self.credentials.form_url}", urls.origin_of(form.page_url)
        if url is None:
            raise LoginError(f"{where} is not sent by POST to a web address, so it may need a script. Use --cookies")
        replies: dict[str, Reply] = {}
        while url not in replies and len(replies) < limits.REDIRECT_HOPS:
            if not self.credentials.is_site(url):
                raise LoginError(f"{where} is sent to {urls.origin_of(url)}, which is not the site")
            page = urls.path_and_query(form.page_url) if urls.origin_of(url) == origin else "/"
            headers = {"Content-Type": content_type, "Origin": origin, "Referer": origin + page}
            reply = await self.crawl.internal.post(url, headers, body)
            if replies and reply.result.status == 405:  # the redirect was meant to lead to a page
                break
            replies[url] = reply
            if reply.result.status in (307, 308) and reply.result.location:
                url = urls.without_fragment(reply.result.location)
        return [*replies.values()][-1]

    async def _page_after(self, posted: Reply) -> Reply:
        """The start page stands in for the one that a script would open."""
        reply = await self.crawl.internal.follow_from(posted, self.credentials.is_site)
        if not reply.result.succeeded or self._shows_login(reply) or mentions("login_failed", _text_of(reply)):
            return reply
        url = self.context.start.home if _is_for_a_script(reply) else _forwards_to(reply)
        return await self._get(url) if url and self.credentials.is_site(url) else reply

    async def _get(self, url: str, need: int = Need.BODY) -> Reply:
        """Follows redirects within the site, whatever robots.txt and the options say."""
        reply = await self.crawl.internal.get(url, need, retries=2)
        return await self.crawl.internal.follow_from(reply, self.credentials.is_site)

    def _form_in(self, reply: Reply) -> Form | None:
        """The smallest that has every field of ours. A larger one, or one with two passwords, may be for signing up."""
        ours = self.credentials.form_values.keys()
        matching = (form for form in _forms_of(reply) if ours <= {*form.names()} and len(form.names(_PASSWORD)) < 2)
        return min(matching, key=lambda form: len(form.names(_FILLED_IN)), default=None)

    def _why_no_form(self, page: Reply) -> str:
        url, forms = self.credentials.form_url, (form for form in _forms_of(page) if form.names(_PASSWORD))
        if names := dict.fromkeys(name for form in forms for name in form.names(_FILLED_IN) if name):
            ours = ", ".join(self.credentials.form_values)
            return f"the form on {url} has the fields {', '.join(names)}, and the login gives {ours}"
        return _failure_of(page, 400) or f"{url} has no login form. If a script makes it, use --cookies"

    def shows_success(self, reply: Reply) -> bool:
        response = reply.response
        if not (self._success and isinstance(response, TextResponse)):
            return False
        return folded(self._success) in _text_of(reply) or self._success in response.text

    def _shows_login(self, reply: Reply) -> bool:
        return self.shows_success(reply) if self._success else is_signed_in(reply.result)

    async def _why_refused(self, posted: Reply, landing: Reply) -> str | None:
        if self._shows_login(landing):
            return None
        has_sign_out = is_signed_in(landing.result)
        is_form_back = self._form_in(landing) is not None or mentions("login_failed", _text_of(landing))
        if not has_sign_out and (is_form_back or posted.result.status in (401, 403)):
            advice = ". If they are right, it needs a script: use --cookies" * _is_for_a_script(posted)
            return f"the site refused it at {self.credentials.form_url}. Check the user name and the password{advice}"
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
        for url in dict.fromkeys([landing_url, self.context.start.home, self.credentials.form_url]):
            replies = await self._get(url), await self._get(url, Need.ANCHORS | Need.AFTER_ANONYMOUS)
            ours, public = ((one.result.status, word_hashes(_text_of(one))) for one in replies)
            if ours != public:
                return True
        return False


def _forms_of(reply: Reply) -> list[Form]:
    is_xhtml = reply.result.is_html and reply.result.content_type != "text/html"
    return forms_in(reply.response.body, reply.job.url, reply.result.charset, is_xhtml)


def _text_of(reply: Reply) -> str:
    return visible_text(reply.response.body, reply.result.charset)


def _is_for_a_script(reply: Reply) -> bool:
    """Such as JSON, which PHP sends as text/html unless it is told otherwise."""
    return reply.result.succeeded and (not reply.result.is_html or reply.response.body.lstrip()[:1] in (b"", b"{"))


def _forwards_to(reply: Reply) -> str | None:
    url = reply.result.features and reply.result.features.forwards_to
    return urls.without_fragment(url) if url and url.startswith(urls.WEB) else None


def _failure_of(reply: Reply, lowest_status: int) -> str | None:
    result, url = reply.result, urls.without_query(reply.job.url)
    if result.failure:
        return f"{url}: {result.failure.message}"
    return f"{url} returned {status_line(result.status)}" if result.status and result.status >= lowest_status else None
