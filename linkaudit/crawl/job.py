"""One URL on its way through the scheduler and the middlewares."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from linkaudit.core.models import Document, FetchResult, Need, Target

if TYPE_CHECKING:
    from scrapy.http import Response

    from linkaudit.crawl.hosts import HostQueue

META_KEY = "linkaudit_fetch"
PAGE_NEEDS = Need.EMBED | Need.VISIT | Need.CHECK_SOFT_404 | Need.ANCHORS  # one look at a web page settles all of these


@dataclass(slots=True, eq=False)
class Fetch:
    """`target.need` can rise while the request is under way."""

    target: Target
    lane: HostQueue
    on_site: bool
    reply: asyncio.Future[Response] | None = None  # set for an errand, whose answer isn't stored as a link's
    tries_left: int = 2
    anonymous: bool = False  # the login is left out
    was_sent: bool = False
    wait: float = 0.0  # before the next try
    sent_at: float = 0.0
    holds_slot: bool = False
    host_is_soft: bool = False  # it answers 200 for made-up paths, so its pages must be looked at
    may_be_read_as_pdf: bool = False
    wants_body: bool = False
    document: Document | None = None  # where a middleware has read the body, or an earlier audit did
    was_read: bool = False  # a page whose links were recorded
    came_by: FetchResult | None = None  # the redirect that an errand followed to get here
    was_refused: bool = False  # with a bare 503
    is_first_in_line: bool = False
    charset: str | None = None
    refresh: str | None = None  # the header
    retry_after: float | None = None
    result: FetchResult = field(default_factory=FetchResult)

    @property
    def url(self) -> str:
        return self.target.url
