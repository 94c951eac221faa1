"""One URL to request, as the crawl hands it to the scheduler and the middlewares."""

from typing import NamedTuple

from scrapy import Request

from linkaudit.core.models import Failure, FailureCode

# In request.meta:
JOB_KEY = "linkaudit_job"
RESULT_KEY = "linkaudit_result"
OTHER_COOKIES_KEY = "linkaudit_other_cookies"  # true if it carries any cookie that a new visitor lacks
READ_PAGE_KEY = "linkaudit_read_page"  # set once the result is recorded: the Target, if its links were read, or None

NO_REQUEST = Request("data:,", dont_filter=True)  # the scheduler drops it, and the engine asks for the next
IGNORED = Failure(FailureCode.EXCLUDED, "was ignored by a downloader middleware")


class Job(NamedTuple):
    """It stays the same through retries and the fallback to GET."""

    id: int
    url: str
    need: int
    on_site: bool
    queue: str  # the key of its HostQueue
    timeout: float
    retries: int
    anonymous: bool  # the login is left out
    target_id: int = 0  # 0 for an internal request, whose result is no link's
    get_only: bool = True
    has_soft_404s: bool = False  # its host returns 200 for made-up paths, so pages must be downloaded and compared
    reads_pdf: bool = False
    toolbars: str | None = None  # a CSS selector or empty, in an audit with a login
    headers: dict[str, str] | None = None
    body: bytes | None = None  # only the login form has one, and is sent by POST
