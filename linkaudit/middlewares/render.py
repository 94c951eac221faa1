"""`render`: running a page's scripts before its links are taken."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from linkaudit.core import urls
from linkaudit.core.models import Document, Link, Need, Reason, Trouble, Verdict
from linkaudit.crawl import parsing
from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY, Fetch
from linkaudit.crawl.resume import Mode
from linkaudit.crawl.workshop import Workshop
from linkaudit.parsers.html import read_page

_AT_ONCE = 3
_STILL_EMPTY = Trouble(
    Verdict.UNVERIFIED,
    Reason.NEEDS_SCRIPT,
    "stayed empty in the browser, as a request of its script was not allowed or never ended",
)


class RenderMiddleware(Component):
    """The page is fetched as any other, so its status, redirects and retries are the same. Only then is it rendered."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.audit.options
        if options.render == "off" or self.audit.session.mode == Mode.REPORT:
            raise NotConfigured
        from linkaudit.download.browser import Browser

        self._browser = Browser(crawler, self.audit)
        self._workshop = Workshop(self.audit.hosts, min(_AT_ONCE, options.concurrency))

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None or not (fetch.on_site and fetch.wants_body and fetch.result.is_html) or fetch.result.trouble:
            return response
        if fetch.target.need & (Need.BODY | Need.SITEMAP) or not fetch.target.need & (Need.VISIT | Need.ANCHORS):
            return response
        with_markdown = bool(self.audit.options.pages_out)
        plain = fetch.document = parsing.read(fetch, response.body, True, with_markdown)
        if plain is None or plain.features is None or not (plain.features.shell or self.audit.options.render == "all"):
            return response
        async with self._workshop.turn():
            rendering = await self._browser.render(fetch.url, response)
        if isinstance(rendering, str):
            fetch.result.trouble = Trouble(Verdict.UNVERIFIED, Reason.UNREADABLE, rendering)
            return response
        body = rendering.html.encode(errors="replace")
        rendered = read_page(
            body, rendering.url, "utf-8", with_markdown=with_markdown, text_limit=parsing.text_limit(fetch)
        )
        if rendered.features and rendered.features.captioned and rendered.features.digest != plain.features.digest:
            rendered.features.shell = False  # the script wrote those words
        fetch.document = _merged(fetch.url, plain, rendered, rendering.url, rendering.loads)
        if rendered.features and rendered.features.shell and rendering.was_blocked and not fetch.reply:
            fetch.result.trouble = _STILL_EMPTY
        return HtmlResponse(response.url, status=response.status, headers=response.headers, body=body, encoding="utf-8")


def _merged(url: str, plain: Document, rendered: Document, rendered_url: str, loads: list[Link]) -> Document:
    """The source's links keep their lines. Those that only a script made have none."""
    base, rendered_base = plain.base or url, rendered.base or rendered_url
    known = {urls.resolve(link[0], base, plain.encoding) or link[0] for link in plain.links}
    links = list(plain.links)
    for href, kind, element, _, text in rendered.links:
        target = urls.resolve(href, rendered_base, plain.encoding) or href
        if target not in known:
            links.append(
                (href if urls.resolve(href, base, plain.encoding) in (target, None) else target, kind, element, 0, text)
            )
    known.update(urls.resolve(link[0], base, plain.encoding) or "" for link in links)
    links += [link for link in loads if link[0] not in known]
    anchors = sorted({*(plain.anchors or ()), *(rendered.anchors or ())})
    return Document("page", links, anchors, rendered.features, plain.base, plain.encoding, rendered.markdown)
