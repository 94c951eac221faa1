"""Chromium, through scrapy-playwright. It has no network of its own: `BrowserRequests` answers all that it asks for."""

import asyncio
import contextlib
import itertools
import logging
import time
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error, Page
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from linkaudit import data
from linkaudit.core.errors import LinkauditError
from linkaudit.core.limits import PAGE_BYTES
from linkaudit.core.models import Link
from linkaudit.crawl.controller import Crawl
from linkaudit.download.browser_requests import BrowserRequests, Visit

_CHROMIUM = data.load("chromium")
_CONTEXT = {"service_workers": "block", "accept_downloads": False}
_POLL = 0.05
_QUIET = 0.5  # seconds with no request and no change, after which a page is done even if it has a timer
_QUIET_IF_EMPTY = 2.5
_MAX_BUSY_SECONDS = 4.0  # a page that never stops changing or polling is taken as it is after this long
_STARTING, _CLOSING = 60, 5
_MAX_TIMEOUTS = 4  # of waiting for an empty page's requests
_SHORT_TEXT = 30


@dataclass(frozen=True)
class Rendering:
    url: str  # a router may have changed it
    html: str
    loads: list[Link]  # what the page asked for, and that has yet to be checked or has failed
    was_blocked: bool


class Browser:
    def __init__(self, crawler: Crawler, crawl: Crawl) -> None:
        self._options = crawl.context.options
        self._requests = BrowserRequests(crawl)
        self._numbers = itertools.count()
        self._has_started = False
        self._idle: list[Page] = []
        self._visits: dict[Page, Visit] = {}
        self._handler = ScrapyPlaywrightDownloadHandler(crawler)
        # Ctrl-C reaches the whole process group, and the browser must outlast the audit's own stop.
        self._handler.config.launch_options |= {
            "executable_path": crawler.settings["LINKAUDIT_CHROMIUM"],
            "args": [f"--disable-features={','.join(_CHROMIUM['disabled_features'])}", *_CHROMIUM["arguments"]],
            "handle_sigint": False,
        }
        self._handler.config.target_closed_max_retries = 1
        self._handler.config.navigation_timeout_ms = 0
        logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)  # each failure becomes a row
        crawler.signals.connect(self._close, signals.engine_stopped)

    async def render(self, url: str, response: Response) -> Rendering | str:
        """The rendered page, or why there is none. A tab whose page hung or crashed is not used again."""
        visit = Visit(url, response, asyncio.timeout(_STARTING))
        try:
            async with visit.clock:
                return await self._render(visit)
        except TimeoutError:
            return f"the page did not finish in the browser within {self._options.timeout:g} s"
        except Error as error:
            if not self._has_started:
                raise LinkauditError(f"the browser could not be started: {error.message.splitlines()[0]}") from None
            return "the page crashed the browser"
        finally:
            for page in [page for page, its in self._visits.items() if its is visit and page not in self._idle]:
                del self._visits[page]
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(page.context.close(), _CLOSING)

    async def _render(self, visit: Visit) -> Rendering | str:
        page = self._idle.pop() if self._idle else None
        if page and not page.is_closed():
            self._visits[page] = visit
            visit.start_clock(self._options.timeout)
            await page.goto(visit.url, wait_until="commit", timeout=0)
        else:
            page = await self._open_tab(visit)
        await _settle(page, visit, self._options.timeout)
        html = await page.evaluate(_CHROMIUM["html"])
        rendering = Rendering(page.url, html, list(visit.loads.values()), visit.was_blocked)
        with contextlib.suppress(Error, TimeoutError):  # so that its scripts send nothing during the next visit
            await asyncio.wait_for(page.goto("about:blank", wait_until="commit"), 1)
            await page.context.clear_cookies()
            self._idle.append(page)
        return rendering if len(html) <= PAGE_BYTES else f"grew larger than {PAGE_BYTES >> 20} MiB in the browser"

    async def _open_tab(self, visit: Visit) -> Page:
        async def prepare(page: Page, _: Request) -> None:
            self._has_started, self._visits[page] = True, visit
            visit.start_clock(self._options.timeout)
            await page.add_init_script(_CHROMIUM["prepare"])
            await page.context.route("**", lambda route: self._requests.answer(route, self._visits.get(page, visit)))
            await page.unroute("**")  # scrapy-playwright's own, which would use the network

        meta: dict[str, Any] = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context": f"page-{next(self._numbers)}",
            "playwright_context_kwargs": _CONTEXT | {"user_agent": self._options.user_agent},
            "playwright_page_init_callback": prepare,
            # A script that leaves the page stops every later event.
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        await self._handler.download_request(request := Request(visit.url, meta=meta))
        page: Page = request.meta["playwright_page"]
        return page

    async def _close(self) -> None:
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self._handler.close(), _CLOSING)


async def _settle(page: Page, visit: Visit, timeout: float) -> None:
    """Only time in which none of the page's requests is under way counts as quiet."""
    last, quiet, free, began = None, 0.0, 0.0, time.monotonic()
    while free < _MAX_BUSY_SECONDS:
        state = (*await page.evaluate(_CHROMIUM["state"]), visit.requests)
        has_text, is_idle = state[1] > _SHORT_TEXT, state[2] and state[3] >= visit.requests  # all have arrived
        quiet = quiet + _POLL if state == last and not visit.waiting else 0.0
        if quiet >= (_QUIET_IF_EMPTY if not has_text else _POLL if is_idle else _QUIET):
            return
        if visit.waiting and time.monotonic() - began > timeout * (1 if has_text else _MAX_TIMEOUTS):
            visit.was_blocked = True  # it polls, or its server is slow
            return
        free += 0.0 if visit.waiting else _POLL
        last = state
        await asyncio.sleep(_POLL)
