"""Parsing a web page before it is recorded: in a second process if that helps, and at once if it may be a redirect."""

import asyncio

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkaudit.core import urls
from linkaudit.core.models import FetchResult, Markup, Need
from linkaudit.crawl import bodies
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY, Job
from linkaudit.crawl.parser_process import may_be_slow
from linkaudit.parsers.html.links import address_in_refresh
from linkaudit.parsers.html.redirects import is_prompt

_SLOW_RESPONSE = 0.025
_READ = Need.CRAWL | Markup.VISIT
_NOT_A_PAGE = Markup.SITEMAP | Need.BODY


class ParserProcessMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._process = self.crawl.parser
        self._with_markdown = bool(self.context.options.pages_out)
        crawler.signals.connect(self._process.close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        result: FetchResult | None = request.meta.get(RESULT_KEY)
        if result is None or not result.has_body or result.document:
            return response
        with self.crawl.bodies.holding(len(response.body)):
            request.meta[RESULT_KEY] = await self._parsed(request.meta[JOB_KEY], result, response)
        return response

    async def _parsed(self, job: Job, result: FetchResult, response: Response) -> FetchResult:
        if (
            not self._process.is_ready
            and (result.seconds or 0) > _SLOW_RESPONSE
            and self.crawl.hosts.queue_of(job).targets
        ):
            self.crawl.hosts.on_ready()
            await asyncio.sleep(0.001)  # the next request goes out first, and the server works while we parse
        if job.need & _NOT_A_PAGE or not job.need & (Markup.VISIT | Need.CHECK_SOFT_404 | Need.ANCHORS):
            return result
        # On the site, a later link may ask for the page's links before it is recorded.
        is_read = job.on_site and job.need & _READ == _READ
        with_links = job.on_site or not job.target_id  # a probe's links show what its page is
        if result.is_html and (is_read or not job.on_site or may_be_slow(response.body)):
            parse = bodies.page_parser(job, result, response.body, with_links, self._with_markdown)
            document = await self._process.run(parse, response.body)
            result = bodies.with_page(result, document) if document else result
        if job.on_site:
            return result
        return self._with_forwarding(job, bodies.parse(job, result, response.body, with_links))

    def _with_forwarding(self, job: Job, result: FetchResult) -> FetchResult:
        """Another host's page that only forwards its visitors counts as a redirect. The site's own get a row."""
        features = result.document.features if result.document else None
        if features is None:
            return result
        location, features.forwards_to = features.forwards_to, None
        if result.refresh and is_prompt(result.refresh, is_brief=features.bare):
            location = urls.resolve(address_in_refresh(result.refresh) or "", job.url)
        if features.placeholder or not location or not location.startswith(urls.WEB) or location == job.url:
            return result
        return result._replace(location=self.crawl.redactor.url(location))
