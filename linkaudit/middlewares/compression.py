"""Scrapy's decompression, with a damaged or oversized body as a job's failure and not as an exception."""

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from linkaudit.core.models import DAMAGED, too_large
from linkaudit.crawl.components import crawl_of
from linkaudit.crawl.job import JOB_KEY
from linkaudit.download.handler import BODY_FAILURE_KEY, STOPPED_FLAG


class CompressionMiddleware(HttpCompressionMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler=crawler)
        self._crawl = crawl_of(crawler)

    async def process_response(  # type: ignore[override]
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if JOB_KEY not in request.meta:
            return super().process_response(request, response)
        if not response.body or STOPPED_FLAG in response.flags or b"Content-Encoding" not in response.headers:
            return response
        if self._crawl:
            await self._crawl.bodies.wait_for_room()
        try:
            return super().process_response(request, response)
        except IgnoreRequest:
            request.meta[BODY_FAILURE_KEY] = too_large(request.meta.get("download_maxsize", 0))
        except Exception:  # each codec has exceptions of its own
            request.meta.setdefault(BODY_FAILURE_KEY, DAMAGED)
        return response.replace(body=b"")
