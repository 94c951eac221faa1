"""What the spiders share: options, the crawl, and requests."""

import difflib
import inspect
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from linkaudit.auditing.merge_base import with_merge_base
from linkaudit.auditing.opening import open_audit, with_stored_scope
from linkaudit.core import urls
from linkaudit.core.errors import Exit, LinkauditError
from linkaudit.core.flags import Markup
from linkaudit.core.models import FetchResult, Link, Target
from linkaudit.crawl.controller import Crawl
from linkaudit.crawl.job import IGNORED, JOB_KEY, READ_PAGE_KEY, Job
from linkaudit.crawl.queue.link_resolver import every_page
from linkaudit.download.tls import check_ca_files
from linkaudit.options import Options, load_options
from linkaudit.options.table import keys_of
from linkaudit.reports.feeds.destinations import prepare_feeds
from linkaudit.reports.terminal.logs import SCRAPYD_JOB
from linkaudit.spiders.configuration import add_audit_settings, check_extras, options_in, should_crawl_in

# Our own middlewares do these things for a job. Scrapy's still do them for a subclass's own requests.
_JOB_META = dict.fromkeys(
    ("verbatim_url", "dont_redirect", "dont_retry", "dont_obey_robotstxt", "handle_httpstatus_all"), True
)


class AuditSpider(Spider):
    options: Options
    crawl: Crawl
    only_reports = False
    start_option = "url"
    own_arguments: tuple[str, ...]  # a class that lists them takes no other besides the options. It is not inherited

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings
        own = {name: kwargs.pop(name) for name in list(kwargs) if cls._is_own_argument(name)}
        if "_job" in own:
            settings.setdict({SCRAPYD_JOB: True, "LOG_LEVEL": "INFO"}, priority="spider")
        spider = super().from_crawler(crawler, *args, **own)
        more: list[str] = []
        if not kwargs.get(cls.start_option) and spider.start_values():
            kwargs[cls.start_option], *more = spider.start_values()
        options = load_options(kwargs, options_in(settings))
        spider.options = options = with_stored_scope(options) if cls.only_reports or options.recheck else options
        add_audit_settings(settings, options)
        prepare_feeds(spider, settings, options)
        if not cls.only_reports:
            check_extras(options, settings)
            check_ca_files(options.ca_file)
        should_crawl, backoff = should_crawl_in(settings), settings.getfloat("LINKAUDIT_BACKOFF")
        try:
            context = with_merge_base(open_audit(options, cls.only_reports, more))
        except LinkauditError as error:  # its database may be damaged or in use
            if error.status == Exit.FAILED and options.notify and not cls.only_reports:
                from linkaudit.reports.alerts.sending import send_failure

                send_failure(options, str(error))
            raise
        with context.store.database.explaining():
            spider.crawl = Crawl(context, crawler.signals, spider, should_crawl, backoff)
        for signal in (signals.spider_error, signals.item_error):
            crawler.signals.connect(spider._on_logged_error, signal)
        return spider

    @classmethod
    def _is_own_argument(cls, name: str) -> bool:
        """True for Scrapyd's and the spider's arguments. An undeclared name close to an option's is a typo."""
        key, listed = name.lower().replace("-", "_"), vars(cls).get("own_arguments")
        if name.startswith("_") or listed is not None or key in keys_of(Options):
            return name.startswith("_") or name in (listed or ())
        is_declared = hasattr(cls, name) or name in inspect.signature(cls.__init__).parameters
        return is_declared or not difflib.get_close_matches(key, keys_of(Options), cutoff=0.85)

    @property
    def inspects_pages(self) -> bool:
        """True if the spider may log in, choose pages or parse them, so that no stored page can stand in for one."""
        return False

    def _overrides(self, base: type, *names: str) -> bool:
        return any(inspect.getattr_static(self, name) is not inspect.getattr_static(base, name) for name in names)

    def start_values(self) -> Sequence[str]:
        """The values for `start_option` that a subclass gives in Scrapy's usual attribute."""
        return ()

    async def start(self) -> AsyncIterator[Any]:
        """The scheduler takes the seeds from the store, which is what lets an audit resume."""
        for _ in ():
            yield

    def request_for(self, job: Job) -> Request:
        url = urls.split_userinfo(job.url)[0] if "@" in job.url else job.url
        meta = {JOB_KEY: job, "download_timeout": job.timeout, **_JOB_META}
        if urls.hostname_of(url) not in self.settings["DOWNLOAD_SLOTS"]:
            meta["download_slot"] = "linkaudit"
        # Image hosts return a viewer page instead of the image if Accept prefers HTML.
        headers = job.headers or ({"Accept": "*/*"} if job.need & Markup.EMBED else None)
        method = "GET" if job.body is None else "POST"
        return Request(
            url, self._on_response, method, headers, job.body, meta=meta, dont_filter=True, errback=self._on_failure
        )

    def _on_response(self, response: Response) -> Any:
        page: Target | None = response.meta.get(READ_PAGE_KEY)
        callback = page and self.inspects_pages and self.callback_for(page)
        return callback(response) if callback else None

    def _on_failure(self, failure: Failure) -> None:
        """A failed download has been recorded already. This handles bugs, and responses that a middleware ignored."""
        request, error = failure.request, failure.value or RuntimeError()  # type: ignore[attr-defined]
        if READ_PAGE_KEY in request.meta:
            return
        if isinstance(error, IgnoreRequest):
            result = FetchResult(request.method, failure=IGNORED)
            request.meta[READ_PAGE_KEY] = self.crawl.record(request.meta[JOB_KEY], result)
        else:
            self.crawl.fail(error)

    def _on_logged_error(self, failure: Failure) -> None:
        self.crawl.fail(failure.value or RuntimeError(), is_logged=True)

    def callback_for(self, target: Target) -> Callable[[Response], Any] | None:
        """A subclass's callback for a page that was read."""
        return None

    def pages_to_read(
        self, response: Response, source: Target, candidates: dict[str, str]
    ) -> Iterable[tuple[str, int | None]]:
        return every_page(candidates)

    def sitemap_entries(self, entries: Iterable[Link]) -> Iterable[Link]:
        return entries

    def bound(self, method: Any) -> Any:
        """A rule may name a method of the spider."""
        return getattr(self, method, None) if isinstance(method, str) else method
