"""What the crawl finds out about a URL, and the verdict on it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import partial
from typing import Final, NamedTuple

from linkaudit.core.flags import Markup, Need

HTML_TYPES = ("text/html", "application/xhtml+xml")
MESSAGE_TYPES = ("text/plain", "application/json")  # those in which a server may send a short message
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


RANK: Final[dict[str, int]] = {verdict: rank for rank, verdict in enumerate(Verdict)}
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
    PARKED = "parked"
    WRONG_TYPE = "wrong_type"
    MISSING_FRAGMENT = "missing_fragment"
    MISSING_PAGE = "missing_page"
    BLOCKED = "blocked"
    LOGIN = "login"
    RATE_LIMITED = "rate_limited"
    TIMEOUT = "timeout"
    NEEDS_SCRIPT = "needs_script"
    UNREADABLE = "unreadable"
    UNREACHABLE = "unreachable"
    PERMANENT_REDIRECT = "permanent_redirect"
    INSECURE = "insecure"
    MISSING_HREF = "missing_href"
    UNDEFINED_LABEL = "undefined_label"
    LOCAL_ADDRESS = "local_address"
    TRAP = "trap"
    FORBIDDEN = "forbidden"
    REDIRECT_CHAIN = "redirect_chain"
    TEMPORARY_REDIRECT = "temporary_redirect"
    REDIRECT_TO_HOME = "redirect_to_home"
    ORPHAN = "orphan"
    NOT_IN_SITEMAP = "not_in_sitemap"
    REMOVED = "removed"
    SCHEME = "scheme"
    EXCLUDED = "excluded"
    EXTERNAL = "external"
    ROBOTS = "robots"
    UNSAFE = "unsafe"
    NOT_CONTENT = "not_content"
    NEEDS_BUILD = "needs_build"
    UNCHANGED = "unchanged"
    NOT_REACHED = "not_reached"
    EXAMPLE = "example"
    UNRELEASED = "unreleased"
    MAIL = "mail"
    PRIVATE = "private"


class FailureCode(StrEnum):
    """What went wrong with a request, or why none was sent. `checks` gives each a verdict."""

    INVALID_URL = auto()
    FORBIDDEN = auto()
    SCHEME = auto()
    EXCLUDED = auto()
    EXTERNAL = auto()
    ROBOTS = auto()
    UNSAFE = auto()
    NOT_CONTENT = auto()
    LOCAL_ADDRESS = auto()
    TRAP = auto()
    TOO_MANY_HOPS = auto()
    WAITING = auto()  # for its pattern's next round
    NO_SUCH_HOST = auto()
    DNS_NO_ANSWER = auto()
    CONNECTION = auto()
    TLS = auto()
    TLS_UNTRUSTED = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    BOT_WALL = auto()
    RATE_LIMITED = auto()
    LOGIN_EXPIRED = auto()
    LOGIN_PAGE = auto()
    BAD_REDIRECT = auto()
    CUT_OFF = auto()
    UNREADABLE = auto()
    UNREADABLE_PDF = auto()
    NEEDS_SCRIPT = auto()
    NEEDS_BUILD = auto()
    UNCHANGED = auto()
    UNDEFINED_LABEL = auto()
    EXAMPLE = auto()
    DROPPED = auto()
    MAIL = auto()
    MAIL_UNCHECKED = auto()


class Failure(NamedTuple):
    code: FailureCode
    message: str


DAMAGED: Final = Failure(FailureCode.UNREADABLE, "the response is too damaged to read")


def too_large(limit: int) -> Failure:
    return Failure(FailureCode.UNREADABLE, f"larger than {limit >> 20} MiB, so it was not read")


class Link(NamedTuple):
    href: str  # as written
    kind: int  # a LinkKind, with any of Markup.ACTION_SIGNS
    element: str
    line: int = 0
    text: str = ""


# Makes a Link from a tuple of all its fields, in a third of the time. There is one for every link on every page.
new_link: Final[Callable[[Iterable[object]], Link]] = partial(tuple.__new__, Link)


class Placeholder:
    """What a page may be instead of the site's own. Plain strings, as they are stored and sent between processes."""

    WALL: Final = "wall"
    OUTAGE: Final = "outage"
    PARKED: Final = "parked"
    ERROR: Final = "error"  # a server's own page for status 404 or 410


@dataclass
class PageFeatures:
    """What tells a web page from an error page, a login form or an empty application shell. Stored by field name."""

    title: str = ""
    heading: str = ""
    length: int = 0  # characters of main text, counted up to a limit
    digest: int = 0
    words: list[int] | None = None  # hashes; None when the text ran past the limit
    vocabulary: list[int] = field(
        default_factory=list
    )  # for sampling: its words' hashes, or on a long page some of them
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
    robots: str = ""  # which of noindex, nofollow and follow it says, in a <meta> or a header
    generator: str = ""
    canonical: str | None = None
    edit_url: str | None = None  # as its head names it
    may_link_editor: bool = False  # an href has the word "edit"
    shortlink: str | None = None
    refresh: str | None = None
    forwards_to: str | None = None  # where it sends every visitor, by a refresh, a script or a frame
    bare: bool = False  # it has no menu, and next to no links within its site
    is_application: bool = False  # on another host, it has the root element of a script framework
    has_editor: bool = False  # only of a short page
    may_be_filled: bool = False  # it is short, and a script that has not run may write its content
    placeholder: str = ""
    link_contexts: dict[str, list[str]] = field(default_factory=dict)  # see parsers/html/link_context.py
    # Only of a probe's page:
    varying: int = 0  # the words that changed in a second probe. `words` has those that didn't
    is_also_home: bool = False
    links_other_views: bool = False  # it links the made-up name in another folder
    linked_values: list[str] | None = None  # the values that its links have in the probe's place
    is_not_default: bool = False  # a blank value or 0 gets another page, or a made-up folder gets the same
    is_unlike_first: bool = False  # it is a message, compared with the page for the value 1


@dataclass
class FileFeatures:
    """What decides the fragments of a repository's file, beside its anchors."""

    line_count: int
    is_built: bool = False  # a generator publishes the file, and its anchors are case-sensitive there
    build_adds_anchors: bool = False
    build_may_add: Sequence[str] = ()  # missing anchors that a template or an including page has


@dataclass(slots=True)
class Document:
    """A page, stylesheet, sitemap or PDF, parsed once."""

    kind: str
    links: Sequence[Link] = field(default_factory=list)
    anchors: list[str] | None = None  # None for a document that has no anchors to check
    features: PageFeatures | None = None
    base: str | None = None
    encoding: str = "utf-8"
    markdown: str | None = None
    file: FileFeatures | None = field(default=None, kw_only=True)
    # Only in an audit with a login, and not stored:
    hidden_values: Sequence[str] = ()
    messages: Sequence[str] = ()


class FetchResult(NamedTuple):
    """The result of requesting one URL. A redirect is a result of its own, and is not followed here."""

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
    served: int = 0  # the needs that it meets
    refused: int = 0  # the `Markup.TYPED` uses for which a browser refuses it
    observed: int = 0
    answered: float | None = None  # set by the store
    failure: Failure | None = None
    # The rest is not stored with the URL.
    sent_at: float = 0.0  # on the monotonic clock
    charset: str | None = None
    refresh: str | None = None  # the header
    robots: str | None = None  # the X-Robots-Tag header
    retry_after: float | None = None
    has_body: bool = False  # the body was wanted, and is fit to parse
    document: Document | None = None

    def failed_with(self, *codes: FailureCode) -> bool:
        return self.failure is not None and self.failure.code in codes

    @property
    def succeeded(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def features(self) -> PageFeatures | None:
        return self.document.features if self.document else None

    @property
    def is_html(self) -> bool:
        return self.content_type in HTML_TYPES

    @property
    def is_alias(self) -> bool:
        """The URL was not requested, as the site serves it at `location`."""
        return self.method is None and self.location is not None


@dataclass(slots=True)
class Target:
    """One URL of an audit, and its result once there is one."""

    id: int
    url: str
    need: int
    depth: int = 0
    hops: int = 0  # redirects between the nearest link and this URL
    rule: int | None = None  # the spider's rule that chose to follow it
    rounds: int = 0  # times that it was queued again to confirm a failure
    is_held: bool = False
    result: FetchResult | None = None

    @property
    def is_sampled(self) -> bool:
        """An entry of a sitemap or a list is read whatever its pattern."""
        return self.need & (Need.SAMPLED | Markup.LISTED) == Need.SAMPLED

    @property
    def was_requested(self) -> bool:
        return self.result is not None and self.result.method is not None


class Outcome(NamedTuple):
    """The verdict on a link's target, whichever page holds the link."""

    verdict: Verdict
    reason: Reason | None = None
    error: str | None = None
    status_code: int | None = None
    final_url: str | None = None
    suggestion: str | None = None
