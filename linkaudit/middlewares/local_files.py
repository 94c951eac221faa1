"""Answering for a folder's site from the disk, as a static host would."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from linkaudit.core.folder import content_type_of
from linkaudit.crawl import parsing
from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY, Fetch
from linkaudit.middlewares.results import TOO_LARGE


class FolderMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.audit.session.folder is None:
            raise NotConfigured
        self._folder = self.audit.session.folder

    def process_request(self, request: Request) -> Response | None:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None or not fetch.on_site:
            return None
        url = request.url
        try:
            path = self._folder.file_for(url)
            if path is None:
                location = self._folder.redirect_for(url)
                return (
                    Response(url, status=301, headers={"Location": location}) if location else Response(url, status=404)
                )
            size, fetch.result.content_type = path.stat().st_size, content_type_of(path)
            headers = {"Content-Length": size, "Content-Type": fetch.result.content_type}
            if request.method == "HEAD" or size > parsing.size_limit(fetch):
                return Response(url, headers=headers, flags=[] if request.method == "HEAD" else [TOO_LARGE])
            return responsetypes.from_filename(path.name)(url, headers=headers, body=path.read_bytes())
        except PermissionError:
            return Response(url, status=403)
