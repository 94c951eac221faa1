"""Serving a folder's site from the disk, as a static host would."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from linkaudit.crawl.components import AuditComponent
from linkaudit.download.handler import STOPPED_FLAG
from linkaudit.download.transfer import BODY_LIMIT_KEY
from linkaudit.local.folder import bytes_in

FILE_KEY = "linkaudit_file"  # in request.meta


class LocalFilesMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (self.context.folder or self.context.remaps):
            raise NotConfigured

    def process_request(self, request: Request) -> Response | None:
        url = request.url
        if BODY_LIMIT_KEY not in request.meta or (folder := self.context.folder_for(url)) is None:
            return None
        try:
            status, path, location = folder.response_to(url)
            request.meta[FILE_KEY] = path
            if path is None:
                return Response(url, status, {"Location": location} if location else {"Content-Type": "text/plain"})
            size, content_type = path.stat().st_size, folder.content_type_of(path)
            headers = Headers({"Content-Length": size, "Content-Type": content_type or ""})
            if request.method == "HEAD" or size > request.meta[BODY_LIMIT_KEY](200, content_type or "", size):
                return Response(url, headers=headers, flags=[STOPPED_FLAG])
            response = responsetypes.from_mimetype(content_type or "text/html")(url, body=bytes_in(path))
            response.headers = headers
            return response
        except PermissionError:
            return Response(url, 403)
