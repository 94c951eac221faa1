"""Serving a folder's site from the disk, as a static host would."""

from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from linkaudit.core.folder import content_type_of
from linkaudit.crawl.components import AuditComponent
from linkaudit.download.handler import BODY_LIMIT_KEY, STOPPED_FLAG


class LocalFilesMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.context.folder is None:
            raise NotConfigured
        self._folder = self.context.folder

    def process_request(self, request: Request) -> Response | None:
        url = request.url
        if BODY_LIMIT_KEY not in request.meta or url not in self.context.site:
            return None
        try:
            status, path, location = self._folder.answer(url)
            if path is None:
                return Response(url, status, {"Location": location} if location else None)
            size, content_type = path.stat().st_size, content_type_of(path)
            headers = Headers({"Content-Length": size, "Content-Type": content_type or ""})
            if request.method == "HEAD" or size > request.meta[BODY_LIMIT_KEY](200, headers):
                return Response(url, headers=headers, flags=[STOPPED_FLAG])
            response = responsetypes.from_mimetype(content_type or "text/html")(url, body=Path(path).read_bytes())
            response.headers = headers
            return response
        except PermissionError:
            return Response(url, 403)
