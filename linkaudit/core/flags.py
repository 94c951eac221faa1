"""Bit flags for what a link is, what is wanted of its target, and what was seen of the response."""

from typing import Final

# A link's `kind` and a target's `need` each hold flags of both Markup and Need, so that one test of a mask shows
# whether a link adds anything. Later links can add flags, never remove them. IntFlag would be too slow.


class Markup:
    """What a link is."""

    LINKED: Final = 128  # any link, so that the redirects of its target are counted from there
    VISIT: Final = 2  # somewhere a visitor goes
    LOAD: Final = 256  # loaded by the page without a click
    EMBED: Final = 1  # an image, script or stylesheet, which must not be a web page
    STYLE: Final = 16  # a stylesheet, whose links are wanted if it is the site's
    SITEMAP: Final = 32
    LISTED: Final = 512  # an entry of a sitemap or a list
    ALTERNATE: Final = 1 << 47  # a sitemap's link to an entry in another language
    FIELDS: Final = 2048  # a form or a script would send fields or headers that our request lacks
    PRESET_FIELDS: Final = 1 << 41  # a form has only hidden fields and choices, which may name the page
    MARKED_MISSING: Final = 1 << 24  # it says that there is no such page
    ADDED: Final = 1 << 52  # its page lacked it at the merge base of `since`
    IGNORED: Final = 1 << 53  # a mark in its file asks for no check
    NO_HREF: Final = 1 << 25  # an <a> that has lost its href. Its target is the page that holds it
    DEAD: Final = MARKED_MISSING | NO_HREF
    # Uses for which a browser checks the type. CSS is a stylesheet of a page that is not in quirks mode:
    IMAGE: Final = 1 << 31
    SCRIPT: Final = 1 << 32
    MODULE: Final = 1 << 33
    CSS: Final = 1 << 34
    TYPED: Final = IMAGE | SCRIPT | MODULE | CSS
    # Signs that it changes something, or doesn't:
    NOFOLLOW: Final = 1 << 13
    CONFIRM: Final = 1 << 14  # a click asks for confirmation
    NOT_GET: Final = 1 << 15  # a script sends it with another method
    SIGN_OUT_LABEL: Final = 1 << 16
    ACTION_LABEL: Final = 1 << 17
    ACTION_SIGNS: Final = NOFOLLOW | CONFIRM | NOT_GET | SIGN_OUT_LABEL | ACTION_LABEL
    READ_ONLY: Final = 1 << 40  # it matches an application's `read_only_link`
    TITLE: Final = 1 << 43  # its text is a page's title, though it reads like a verb
    IN_TOOLBAR: Final = 1 << 44  # in a toolbar that only a member gets


class Need:
    """What the crawl wants of a URL."""

    STATUS: Final = 0
    ANCHORS: Final = 4
    CRAWL: Final = 8  # its links
    BODY: Final = 1024  # whatever its type, for the browser or the login
    CHECK_SOFT_404: Final = 4096  # a comparison with the response to a made-up address
    MET_BY_PARSING: Final = Markup.EMBED | Markup.VISIT | CHECK_SOFT_404 | ANCHORS
    START_URL: Final = 64  # given by the user, or reached by a redirect from what was
    CONTROL: Final = 1 << 29  # evidence about another URL
    OUTSIDE_BASE: Final = 1 << 20  # a link with no host names it, and it is outside the folder's base_url
    SAMPLED: Final = 1 << 46  # its pattern may have no end
    FROM_CONTENT: Final = 1 << 22  # a page that is not sampled links to it, so it doesn't wait for a round
    LAST_TRY: Final = 1 << 21  # it timed out, and gets one request with a longer timeout
    # It is the target of a redirect that was requested without the login, or with it:
    AFTER_ANONYMOUS: Final = 1 << 18
    AFTER_LOGIN: Final = 1 << 19
    FROM_ITS_HOST: Final = 1 << 54  # GitHub's API did not settle it
    NEW_VISITOR: Final = 1 << 26  # a request with no cookies but the login's
    AS_A_VISITOR: Final = ANCHORS | AFTER_ANONYMOUS | NEW_VISITOR  # its page, with no cookies at all


class Observed:
    """What was seen of a request and its response."""

    WITH_COOKIES: Final = 1  # the request carried cookies that a new visitor lacks
    NOT_CONTENT: Final = 2  # a page that was not read for that reason
    REPEATED: Final = 4  # a page that was read, and showed nothing new
    SCRIPT_SHELL: Final = 8  # a 404 whose page is empty until a script fills it
    PARKED_PAGE: Final = 16  # an error status, with the page of a parked site
    ACTS: Final = 32  # it, or a URL like it, seemed to change something


class LinkKind:
    """The flags that each sort of link starts with."""

    FEED: Final = Markup.LINKED | Need.CHECK_SOFT_404  # or anything else for a program to read
    FORM: Final = Markup.LINKED | Markup.FIELDS
    PAGE: Final = Markup.LINKED | Need.CHECK_SOFT_404 | Markup.VISIT
    ENTRY: Final = PAGE | Markup.LISTED
    FRAME: Final = PAGE | Markup.LOAD
    MANIFEST: Final = FEED | Markup.LOAD
    RESOURCE: Final = Markup.LINKED | Markup.LOAD
    ASSET: Final = RESOURCE | Markup.EMBED
    IMAGE: Final = ASSET | Markup.IMAGE
    STYLESHEET: Final = ASSET | Markup.STYLE
    SITEMAP: Final = Markup.LINKED | Markup.SITEMAP
