"""`render`: running a page's scripts before its links are taken."""

from dataclasses import replace

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document, Failure, FailureCode, FetchResult, Link
from linkaudit.crawl import bodies
from linkaudit.crawl.controller import Crawl
from linkaudit.crawl.job import Job
from linkaudit.crawl.tasks import ProcessingLimit

_AT_ONCE = 6  # a page spends half of its time waiting to see if it changes
_STILL_EMPTY = Failure(
    FailureCode.NEEDS_SCRIPT, "stayed empty in the browser, as a request of its script was not allowed or never ended"
)


class Renderer:
    """The page is fetched as any other, so its status, redirects and retries are the same. Only then is it rendered."""

    def __init__(self, crawler: Crawler, crawl: Crawl) -> None:
        from linkaudit.download.browser import Browser

        self._options = options = crawl.context.options
        self._browser = Browser(crawler, crawl)
        self._limit = ProcessingLimit(crawl.hosts, min(_AT_ONCE, options.concurrency))

    def is_due(self, job: Job, result: FetchResult) -> bool:
        is_page = job.need & (Markup.VISIT | Need.ANCHORS) and not job.need & (Need.BODY | Markup.SITEMAP)
        return job.on_site and bool(is_page) and result.has_body and result.is_html and not result.failure

    async def render(self, job: Job, result: FetchResult, response: Response) -> tuple[FetchResult, Response]:
        plain = result.document
        if plain is None or plain.features is None:
            return result, response
        may_be_filled = plain.features.may_be_filled and (job.has_soft_404s or not job.target_id)
        if not (plain.features.shell or may_be_filled or self._options.render == "all"):
            return result, response
        async with self._limit.acquire():
            rendering = await self._browser.render(job.url, response)
        if isinstance(rendering, str):
            return result._replace(failure=Failure(FailureCode.UNREADABLE, rendering)), response
        body = rendering.html.encode(errors="replace")
        # Every rendered page gets the vocabulary of a sampled one.
        rendered_job = job._replace(url=rendering.url, need=job.need | Need.SAMPLED)
        rendered_result = result._replace(content_type="text/html", charset="utf-8")
        rendered = bodies.page_parser(rendered_job, rendered_result, body, bool(self._options.pages_out))()
        features = rendered.features
        assert features is not None
        features.may_be_filled = False
        if features.captioned and features.digest != plain.features.digest:
            features.shell = False  # the script wrote those words
        is_empty = features.shell and rendering.was_blocked and job.target_id
        document = _merged(job.url, plain, rendered, rendering.url, rendering.loads)
        response = HtmlResponse(response.url, response.status, response.headers, body, encoding="utf-8")
        return result._replace(document=document, failure=_STILL_EMPTY if is_empty else None), response


def _merged(url: str, plain: Document, rendered: Document, rendered_url: str, loads: list[Link]) -> Document:
    """The source's links keep their lines. Those that only a script made have none."""
    base, rendered_base = plain.base or url, rendered.base or rendered_url
    known = {urls.resolve(link.href, base, plain.encoding) or link.href for link in plain.links}
    links = list(plain.links)
    for link in rendered.links:
        target = urls.resolve(link.href, rendered_base, plain.encoding) or link.href
        if target not in known:
            is_same_from_source = urls.resolve(link.href, base, plain.encoding) in (target, None)
            links.append(link._replace(href=link.href if is_same_from_source else target, line=0))
    known.update(urls.resolve(link.href, base, plain.encoding) or "" for link in links)
    links += [link for link in loads if link.href not in known]
    anchors = sorted({*(plain.anchors or ()), *(rendered.anchors or ())})
    if rendered.features and plain.features:
        rendered.features.link_contexts = plain.features.link_contexts
    return replace(rendered, links=links, anchors=anchors, base=plain.base, encoding=plain.encoding)
