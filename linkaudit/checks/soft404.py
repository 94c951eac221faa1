"""Soft 404s: error pages with status 200, found by comparing them with the response to a made-up path."""

import re
from urllib.parse import unquote

from linkaudit.checks import login
from linkaudit.checks.context import AuditContext
from linkaudit.core import data, urls
from linkaudit.core.models import Document, FetchResult, Outcome, PageFeatures, Probe, Reason, Verdict
from linkaudit.parsers.phrases import address_words, announces_missing, mentions_missing, word_hashes

SHORT_FRACTION = 0.2  # of the site's median text

SUSPECTED = Outcome(Verdict.WARNING, Reason.SOFT_404, "returns 200, but reads like an error page")
_SAME_PAGE = Outcome(Verdict.BROKEN, Reason.SOFT_404, "returns 200 with the page that a made-up address gets")
_SAME_END = Outcome(Verdict.BROKEN, Reason.SOFT_404, "redirects to where a made-up address is sent")
FRAMEWORK_ERROR = Outcome(Verdict.BROKEN, Reason.SOFT_404, "redirects to the site's error page")
_SAME_WALL = Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, "every address gets the same bot wall or consent page")
_SAME_SHELL = Outcome(Verdict.UNVERIFIED, Reason.NEEDS_SCRIPT, "every address gets the same script shell")
UNCONFIRMED = Outcome(Verdict.WARNING, Reason.SOFT_404, "returns the same page as a made-up address beside it")
ONLY_PAGE = Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, "every address gets the same notice, even the home page")
_GENERATED = Outcome(Verdict.UNVERIFIED, Reason.SOFT_404, "the host returns such a page for any name")
_DATE_OR_VERSION = re.compile(r"/(?:(?:19|20)\d\d(?:[/-]\d\d?){0,2}|v\d+|v?\d+(?:\.(?:\d+|x))+)(?=/)")
_LANGUAGE_CODE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?", re.I)
_SENTENCE_LENGTH, _MESSAGE_LENGTH = 120, 400
_SAME_LOGIN = Outcome(Verdict.UNVERIFIED, Reason.LOGIN, "every address gets a login, consent or search page")


def applies(context: AuditContext, on_site: bool) -> bool:
    """Whether soft 404s are looked for on the site, or on other hosts."""
    mode = context.options.soft_404
    if on_site and (folder := context.folder) and not (folder.rules and folder.rules.rewrites_unknown_paths):
        return False
    return mode != "off" if on_site else mode == "all"


def redirect_kind_of(redirect: FetchResult) -> str:
    """What tells one rule of a server from another that leads to the same URL."""
    return f"{redirect.status}{' cookie' * redirect.sets_cookie}{' fragment' * ('#' in (redirect.location or ''))}"


def is_framework_error(final_url: str) -> bool:
    return data.load("vendors")["error_page_parameter"] in final_url.partition("?")[2]


def looks_like_error_page(url: str, features: PageFeatures) -> bool:
    """Signs, in the page alone, that its folder should be probed."""
    has_signs = features.says_missing or urls.points_home(features.refresh) or urls.points_home(features.canonical)
    return has_signs and not is_surely_home(url, features)


def reads_like_an_error(url: str, features: PageFeatures) -> bool:
    if not features.says_missing or is_surely_home(url, features) or _is_named_missing(url):
        return False
    return features.words is not None and (announces_missing(features.title) or announces_missing(features.heading))


def _is_named_missing(url: str) -> bool:
    return mentions_missing(re.sub(r"[-_]|(?<=not)(?=found)", " ", urls.path_of(url).lower()))


def compare(
    probe: Probe,
    url: str,
    final_url: str,
    features: PageFeatures | None,
    contrast: PageFeatures | None = None,
    redirect_kind: str = "",
) -> Outcome | None:
    """What the probe says of a URL whose redirects end, with a 2xx, at `final_url`.

    `contrast` is a page of the same host with another title, to tell the site's template from the error's text.
    `redirect_kind` is that of the URL's last redirect.
    """
    if not probe.is_soft or is_surely_home(url, probe.features):
        return None
    if probe.was_redirected_away:
        return _compare_ends(probe, url, final_url, redirect_kind)
    if (
        features is None
        or probe.features is None
        or is_surely_home(final_url, probe.features)
        or probe.features.canonical == final_url
    ):
        return None
    if probe.name in urls.without_query(probe.features.refresh or ""):
        return None  # the host has moved, and passes each path on
    if not probe.is_of_host and not features.says_missing and _is_about(probe.features, urls.last_segment(final_url)):
        return None  # the folder names the page, and the server ignores the rest
    echoed = address_words(final_url) | address_words(probe.url)
    if not _is_same_page(features, probe.features, echoed, contrast, may_be_an_article=_is_named_missing(final_url)):
        return None
    if features.shell or (features.is_application and probe.features.is_also_home):
        return _SAME_SHELL
    if features.challenge and not features.says_missing:
        return _SAME_WALL
    if login.is_login_page(features):
        return None if login.is_login_address(url) else _SAME_LOGIN
    if features.may_be_filled:
        return _SAME_SHELL
    is_named = features.has_editor or probe.name in f"{probe.features.title} {probe.features.heading}".split()
    is_filter = probe.features.links_other_views
    return _GENERATED if (is_named or is_filter) and not features.says_missing else _SAME_PAGE


def links_other_views(url: str, page: Document) -> bool:
    """True if /log/name links /tree/name, which makes the name an argument. Links to translations don't count."""
    *folders, name = urls.path_of(url).rstrip("/").split("/")
    for link in page.links if "?" not in url else ():
        if name in link.href and (target := urls.resolve(link.href, page.base or url)):
            *others, other_name = urls.path_of(target).rstrip("/").split("/")
            if other_name == name and len(others) == len(folders):
                changed = [pair for pair in zip(folders, others, strict=True) if pair[0] != pair[1]]
                if len(changed) == 1 and not any(map(_LANGUAGE_CODE.fullmatch, changed[0])):
                    return True
    return False


def is_same_page_as(probe: Probe, url: str, features: PageFeatures) -> bool:
    echoed = address_words(url) | address_words(probe.url)
    return probe.features is not None and _is_same_page(features, probe.features, echoed, None, False)


def is_same_response(probe: Probe, other: Probe) -> bool:
    if probe.was_redirected_away or other.was_redirected_away:
        return urls.without_query(probe.final_url) == urls.without_query(other.final_url)
    return other.features is not None and is_same_page_as(probe, other.url, other.features)


def _is_about(features: PageFeatures, name: str) -> bool:
    stem, title = re.sub(r"\.\w+$", "", name), f"{features.title} {features.heading}"
    words, joined = address_words(stem), re.sub(r"[\W_]", "", stem.lower())
    is_joined = len(joined) > 4 and joined in re.sub(r"[\W_]", "", title.lower())  # "annlee" for "Ann Lee"
    return is_joined or 2 * len(words & word_hashes(title)) > len(words)


def names_a_record(folder: str) -> bool:
    """True for /questions/123/, /@ann/ and /page.php/, where the server may ignore whatever follows."""
    return re.search(r"[\d@~.]", _DATE_OR_VERSION.sub("", unquote(urls.path_of(folder)))) is not None


def is_surely_home(url: str, served: PageFeatures | None) -> bool:
    """`/fr/` and `/?p=123` pass for the home page, unless what is served says that it is missing."""
    return urls.is_home(url) and (urls.without_index(url) == urls.origin_of(url) or not announces_an_error(served))


def announces_an_error(features: PageFeatures | None) -> bool:
    return features is not None and any(map(announces_missing, (features.title, features.heading, features.notice)))


def _is_same_folder(url: str, other: str) -> bool:
    return urls.without_index(urls.path_of(url)) == urls.without_index(urls.path_of(other))


def _compare_ends(probe: Probe, url: str, final_url: str, redirect_kind: str) -> Outcome | None:
    end = urls.without_query(probe.final_url)
    if urls.without_query(final_url) != end or _is_same_folder(url, end):
        return None
    says_missing = _is_named_missing(end) or (probe.features is not None and probe.features.says_missing)
    query = final_url.partition("?")[2]
    is_own_query = query not in ("", url.partition("?")[2], probe.final_url.partition("?")[2])
    echoes = urls.last_segment(url) in query
    if is_own_query and not (says_missing or echoes):
        return None  # one script serves many pages, and the query picks one
    if says_missing:
        return _SAME_END
    if probe.features and probe.features.challenge:
        return _SAME_WALL
    if (probe.name in probe.final_url and not urls.is_home(end)) or (
        probe.features and login.is_login_page(probe.features)
    ):
        return _SAME_LOGIN
    has_own_rule = not set(redirect_kind.split()) <= set(probe.redirect_kind.split())
    leads_into_itself = urls.path_of(end).startswith(f"{urls.path_of(url).rstrip('/')}/")  # /docs to /docs/latest/
    return None if has_own_rule or leads_into_itself else _SAME_END


def _is_same_page(
    page: PageFeatures, probe: PageFeatures, echoed: set[int], contrast: PageFeatures | None, may_be_an_article: bool
) -> bool:
    def words(text: str) -> set[int]:
        return word_hashes(text) - echoed

    pairs = ((page.title, probe.title), (page.heading, probe.heading), (page.notice, probe.notice))
    if any(words(ours) != words(theirs) for ours, theirs in pairs):
        return False
    if announces_an_error(probe) and not may_be_an_article:
        return True
    if page.words is None or probe.words is None:
        return False
    ours, theirs = set(page.words) - echoed, set(probe.words) - echoed
    own, lacking = len(ours - theirs), len(theirs - ours)
    # One word may differ, for an id that happens to have no digit.
    if own == lacking == 0 or (own <= 1 and lacking <= 1 and len(ours) >= 5):
        return page.media == probe.media
    if probe.varying and not lacking and len(theirs) >= 3 and 2 * own <= 3 * probe.varying + 4:
        return True
    if contrast is None or contrast.words is None or not (probe.varying or words(probe.heading)):
        return False
    # An error page with changing tips or offers: its heading is its own, and most of its own words are here.
    message = theirs - set(contrast.words)
    has_own_heading = probe.title != contrast.title and (probe.heading != contrast.heading or not probe.heading)
    has_message = len(message) >= 3 and len(message & ours) * 2 > len(message)
    return has_own_heading and has_message and own <= 2 * (lacking + probe.varying) + 2


def is_error_page(probe: Probe, short_length: float | None, folder_has_other_pages: bool) -> bool:
    """Whether a folder's probe got an error page, rather than a real one from a server that ignores the slug."""
    features = probe.features
    if features is None:
        return False
    if features.shell or announces_an_error(features) or urls.points_home(features.refresh):
        return True
    is_short = features.length < (_MESSAGE_LENGTH if short_length is None else short_length)
    if (features.says_missing and is_short) or names_a_record(probe.folder):
        return features.says_missing and (is_short or folder_has_other_pages)
    if features.is_not_of_folder:
        return True
    is_section = urls.path_of(probe.folder).count("/") == 2
    if not folder_has_other_pages:  # a server that ignores the slug gives one page for the whole folder
        return is_short and is_section and short_length is not None
    signs = features.says_missing or features.noindex or urls.points_home(features.canonical)
    return signs or (is_short and is_section) or not _is_about(features, urls.last_segment(probe.folder))


def is_error_redirect(probe: Probe, folder_has_other_pages: bool) -> bool:
    """The same for a folder's probe that was redirected."""
    end = urls.without_query(probe.final_url)
    if _is_named_missing(end) or (probe.features and reads_like_an_error("http://host/page", probe.features)):
        return True
    if probe.features and probe.features.is_not_of_folder and "cookie" not in probe.redirect_kind:
        folder_has_other_pages = True
    if urls.is_home(end):  # with no page in it, the folder may hold switches or referral links: /lang/de, /ref/ann
        return folder_has_other_pages
    if names_a_record(probe.folder):
        return False
    is_page = probe.features is not None or probe.status not in range(200, 300)
    return is_listing_of(probe.url, end) or (is_page and folder_has_other_pages and urls.parent_of(end) != probe.folder)


def is_error_for_value(probe: Probe, others: list[PageFeatures], values: list[str]) -> bool:
    """The same for a made-up value in a query. A script may ignore it, or fall back on a real page.

    `values` are those of the links that get the probe's page, and `others` the pages that the other links get.
    """
    features, end = probe.features, urls.without_query(probe.final_url)
    if _is_named_missing(probe.url):  # a page about errors
        return False
    if _is_named_missing(end) or announces_an_error(features):
        return True
    if features is None or probe.was_redirected_away:
        return bool(others) and urls.points_home(probe.final_url)
    may_be_default = not all(value.isdecimal() and value not in ("0", "1") for value in values)
    is_shortest = bool(others) and not may_be_default and all(2 * features.length < other.length for other in others)
    is_message = features.says_missing and (bool(others) or features.length < _SENTENCE_LENGTH)
    return is_brief(features) and (is_message or is_shortest)


def is_brief(features: PageFeatures | None) -> bool:
    return features is not None and features.length < _MESSAGE_LENGTH


def is_listing_of(url: str, other: str) -> bool:
    """True if `other` is a folder above the URL, or that folder's index page."""
    return urls.without_index(url).startswith(f"{urls.without_index(urls.without_query(other))}/")
