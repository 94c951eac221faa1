"""The values that pass between the crawl, the store and the reports."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Final, NamedTuple, TypeAlias

HTML_TYPES = ("text/html", "application/xhtml+xml")
PDF_TYPE = "application/pdf"
REDIRECTS = frozenset({301, 302, 303, 307, 308})
PERMANENT_REDIRECTS = frozenset({301, 308})


class Verdict(StrEnum):
    """Worst first, which is the order of a report."""

    BROKEN = "broken"
    UNVERIFIED = "unverified"
    WARNING = "warning"
    SKIPPED = "skipped"
    OK = "ok"


RANK: Final = {verdict: rank for rank, verdict in enumerate(Verdict)}
PROBLEMS: Final = (Verdict.BROKEN, Verdict.UNVERIFIED, Verdict.WARNING)


class Reason(StrEnum):
    HTTP_STATUS = "http_status"
    DNS = "dns"
    CONNECTION = "connection"
    TLS = "tls"
    REDIRECT_LOOP = "redirect_loop"
    BAD_REDIRECT = "bad_redirect"
    INVALID_URL = "invalid_url"
    MISSING_BASE_PATH = "missing_base_path"
    SOFT_404 = "soft_404"
    MISSING_FRAGMENT = "missing_fragment"
    BLOCKED = "blocked"
    LOGIN = "login"
    RATE_LIMITED = "rate_limited"
    TIMEOUT = "timeout"
    NEEDS_SCRIPT = "needs_script"
    UNREADABLE = "unreadable"
    UNREACHABLE = "unreachable"
    PERMANENT_REDIRECT = "permanent_redirect"
    INSECURE = "insecure"
    LOCAL_ADDRESS = "local_address"
    TRAP = "trap"
    FORBIDDEN = "forbidden"
    REDIRECT_CHAIN = "redirect_chain"
    TEMPORARY_REDIRECT = "temporary_redirect"
    REDIRECT_TO_HOME = "redirect_to_home"
    ORPHAN = "orphan"
    NOT_IN_SITEMAP = "not_in_sitemap"
    SCHEME = "scheme"
    EXCLUDED = "excluded"
    EXTERNAL = "external"
    ROBOTS = "robots"
    UNSAFE = "unsafe"
    NOT_REACHED = "not_reached"


class Need:
    """What links ask of a URL, as bits that are only ever added. Plain ints: IntFlag is too slow for every link."""

    STATUS: Final = 0
    EMBED: Final = 1  # an image, script or stylesheet, which must not be a web page
    VISIT: Final = 2  # somewhere a visitor goes
    ANCHORS: Final = 4
    CRAWL: Final = 8  # a page whose links are wanted
    STYLE: Final = 16  # a stylesheet, whose links are wanted if it is the site's
    SITEMAP: Final = 32
    START_URL: Final = 64  # given by the user, or reached by a redirect from what was
    LINKED: Final = 128  # named by a link, so that its redirects are counted from here
    LOAD: Final = 256  # loaded by the page without a click
    LISTED: Final = 512  # named by a sitemap or a list
    BODY: Final = 1024  # by the browser, whatever its type
    FIELDS: Final = 2048  # a form's action, which is asked without the form's fields
    CHECK_SOFT_404: Final = 4096  # it must not be what its host answers for a made-up path
    # Signs in a link's markup that it changes something:
    NOFOLLOW: Final = 1 << 13
    CONFIRM: Final = 1 << 14  # a click asks for confirmation
    NOT_GET: Final = 1 << 15  # a script sends it with another method
    SIGN_OUT_LABEL: Final = 1 << 16
    ACTION_LABEL: Final = 1 << 17
    ACTION_SIGNS: Final = NOFOLLOW | CONFIRM | NOT_GET | SIGN_OUT_LABEL | ACTION_LABEL
    # It is the target of a redirect that was requested without the login, or with it:
    AFTER_ANONYMOUS: Final = 1 << 18
    AFTER_LOGIN: Final = 1 << 19
    OUTSIDE_BASE: Final = 1 << 20  # a link with no host names it, and it is outside the folder's base_url
    LAST_TRY: Final = 1 << 21  # it timed out, and gets one request with a longer timeout


class LinkKind:
    """What a link is for, as the needs that it brings."""

    FEED: Final = Need.LINKED | Need.CHECK_SOFT_404  # or anything else for a program to read
    FORM: Final = Need.LINKED | Need.FIELDS
    PAGE: Final = Need.LINKED | Need.CHECK_SOFT_404 | Need.VISIT
    ENTRY: Final = PAGE | Need.LISTED
    FRAME: Final = PAGE | Need.LOAD
    MANIFEST: Final = FEED | Need.LOAD
    RESOURCE: Final = Need.LINKED | Need.LOAD
    ASSET: Final = RESOURCE | Need.EMBED
    STYLESHEET: Final = ASSET | Need.STYLE
    SITEMAP: Final = Need.LINKED | Need.SITEMAP


# href as written, Kind, element, line, text. A bare tuple, as one is made for every link on every page.
Link: TypeAlias = tuple[str, int, str, int, str]


@dataclass
class PageFeatures:
    """What a web page looks like, in enough detail to tell it from an error page."""

    title: str = ""
    heading: str = ""
    length: int = 0  # characters of main text, counted up to a limit
    digest: int = 0
    words: list[int] | None = None  # hashes; None when the text ran past the limit
    media: int = 0
    says_missing: bool = False
    notice: str = ""  # its only <h2>, if that says "not found"
    challenge: bool = False  # it reads like a bot wall
    shell: bool = False  # empty until a script fills it
    captioned: bool = False  # a shell only if its few words mean "Loading"
    scripted: bool = False
    password: bool = False
    only_form: bool = False  # it has next to no text or links besides the form with the password field
    noindex: bool = False
    canonical: str | None = None
    refresh: str | None = None


@dataclass(slots=True)
class Document:
    """A page, stylesheet, sitemap or PDF, parsed once."""

    kind: str
    links: list[Link] = field(default_factory=list)
    anchors: list[str] | None = None  # None for a document that has no anchors to check
    features: PageFeatures | None = None
    base: str | None = None
    encoding: str = "utf-8"
    markdown: str | None = None


class Trouble(NamedTuple):
    """Why a link is not plainly fine."""

    verdict: Verdict
    reason: Reason
    error: str


@dataclass(slots=True)
class FetchResult:
    """What came of asking for one URL. A redirect is an answer; it is not followed here."""

    method: str | None = None  # None if no request was sent
    status: int | None = None
    content_type: str | None = None
    size: int | None = None
    seconds: float | None = None
    location: str | None = None
    sets_cookie: bool = False
    etag: str | None = None
    modified: str | None = None
    anonymous: bool = False  # the login was left out
    served: int = 0  # the needs that this answer settles
    answered: float | None = None  # set by the store
    trouble: Trouble | None = None  # what the status alone doesn't say

    @property
    def succeeded(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def is_html(self) -> bool:
        return self.content_type in HTML_TYPES

    @property
    def is_alias(self) -> bool:
        """The URL was not requested, as the site answers for it at `location`."""
        return self.method is None and self.location is not None


@dataclass(slots=True)
class Target:
    """One URL of an audit, and its answer once there is one."""

    id: int
    url: str
    need: int
    depth: int = 0
    hops: int = 0  # redirects between the nearest link and this URL
    rule: int | None = None  # the spider's rule that chose to follow it
    rounds: int = 0  # times that it was put back to confirm a failed redirect chain
    is_held: bool = False
    result: FetchResult | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    """The verdict on a link's target, wherever the link stands."""

    verdict: Verdict
    reason: Reason | None = None
    error: str | None = None
    status_code: int | None = None
    final_url: str | None = None
    suggestion: str | None = None


@dataclass(slots=True)
class Row:
    """One (page, target) pair of a report. The order of the fields is part of the contract."""

    source_url: str
    target_url: str
    status_code: int | None
    error: str | None
    verdict: str
    reason: str | None
    href: str
    link_text: str
    element: str
    line: int | None
    count: int
    final_url: str | None
    suggestion: str | None


ROW_FIELDS: Final = tuple(column.name for column in fields(Row))
