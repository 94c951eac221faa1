"""Soft 404s: error pages with status 200, found by comparing them with the response to a made-up address."""

import re
from collections.abc import Collection, Mapping

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Document, FetchResult, Outcome, PageFeatures, Reason, Verdict
from linkaudit.core.urls import places
from linkaudit.core.urls.places import Probe
from linkaudit.detect import login
from linkaudit.parsers.html.features import SHORT_TEXT_LIMIT
from linkaudit.parsers.phrases import address_words, announces_missing, mentions_missing, word_hashes

SHORT_FRACTION = 0.2  # of the site's median text

SUSPECTED = Outcome(Verdict.WARNING, Reason.SOFT_404, "returns 200, but reads like an error page")
_SAME_PAGE = Outcome(Verdict.BROKEN, Reason.SOFT_404, "returns 200 with the page that a made-up address gets")
_SAME_END = Outcome(Verdict.BROKEN, Reason.SOFT_404, "redirects to where a made-up address is sent")
FRAMEWORK_ERROR = Outcome(Verdict.BROKEN, Reason.SOFT_404, "redirects to the site's error page")
_SAME_WALL = Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, "every address gets the same bot wall or consent page")
_SAME_SHELL = Outcome(Verdict.UNVERIFIED, Reason.NEEDS_SCRIPT, "every address gets the same script shell")
UNCONFIRMED = Outcome(Verdict.WARNING, Reason.SOFT_404, "returns the same page as a made-up address beside it")
HOME_PAGE = Outcome(Verdict.UNVERIFIED, Reason.SOFT_404, "returns the home page, as every unknown address does")
ONLY_PAGE = Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, "every address gets the same notice, even the home page")
_GENERATED = Outcome(Verdict.UNVERIFIED, Reason.SOFT_404, "the host returns such a page for any name")
SAME_LOGIN = Outcome(Verdict.UNVERIFIED, Reason.LOGIN, "every address gets a login, consent or search page")
A_FILE = PageFeatures(length=SHORT_TEXT_LIMIT, digest=1)  # stands for a record that is not a web page
_LANGUAGE_CODE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?", re.I)
_SENTENCE_LENGTH, _MESSAGE_LENGTH, _MESSAGE_WORDS = 120, 400, 40


def applies(context: AuditContext, on_site: bool) -> bool:
    """Whether soft 404s are looked for on the site, or on other hosts."""
    mode = context.options.soft_404
    if on_site and (folder := context.folder) and not (folder.rules and folder.rules.rewrites_unknown_paths):
        return False
    return mode != "off" if on_site else mode == "all"


def redirect_kind_of(redirect: FetchResult | None) -> str:
    """What tells one rule of a server from another that leads to the same URL."""
    if redirect is None:
        return ""
    return f"{redirect.status}{' cookie' * redirect.sets_cookie}{' fragment' * ('#' in (redirect.location or ''))}"


def looks_like_error_page(url: str, features: PageFeatures) -> bool:
    """Signs, in the page alone, that its folder should be probed."""
    has_signs = features.says_missing or urls.points_home(features.refresh) or urls.points_home(features.canonical)
    return has_signs and not is_surely_home(url, features)


def reads_like_an_error(url: str, features: PageFeatures) -> bool:
    if not features.says_missing or is_surely_home(url, features) or _is_named_missing(url):
        return False
    return features.words is not None and announces_missing(features.title, features.heading)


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
    # The home page's script may serve records too, as in /index.php?topic=7.
    if not probe.is_soft or ("?" not in probe.place and is_surely_home(url, probe.features)):
        return None
    if probe.was_redirected_away:
        return _compare_ends(probe, url, final_url, redirect_kind)
    if features is None or probe.features is None or probe.features.canonical == final_url:
        return None
    if "?" not in probe.place and is_surely_home(final_url, probe.features):
        return None
    if probe.name in urls.without_query(probe.features.refresh or ""):
        return None  # the host has moved, and passes each path on
    if probe.is_of_folder and not (probe.is_of_host or features.says_missing) and _is_about(probe.features, final_url):
        return None  # the folder names the page, and the server ignores the rest
    if probe.shape and not features.says_missing and _numbers(features, url) != _numbers(probe.features, probe.url):
        return None  # another month, or another page of a list
    if not is_same_page_as(probe, final_url, features, contrast, may_be_an_article=_is_named_missing(final_url)):
        return None
    if features.shell or (features.is_application and probe.features.is_also_home):
        return _SAME_SHELL
    if features.challenge and not features.says_missing:
        return _SAME_WALL
    if login.is_login_page(features):
        return None if login.is_login_address(url) else SAME_LOGIN
    if features.may_be_filled:
        return _SAME_SHELL
    is_named = features.has_editor or probe.name in f"{probe.features.title} {probe.features.heading}".split()
    is_filter = probe.features.links_other_views
    return _GENERATED if (is_named or is_filter) and not features.says_missing else _SAME_PAGE


def note_links(place: str, url: str, page: Document, features: PageFeatures, on_site: bool) -> None:
    """For a probe's page. If /log/name links /tree/name, the name is an argument. Links to translations don't count."""
    resolved = filter(None, (urls.resolve(link.href, page.base or url) for link in page.links))
    targets = {urls.without_fragment(one) for one in resolved if one.startswith(f"{urls.origin_of(url)}/")}
    features.linked_values = sorted(filter(str.isdecimal, {places.places_in(one).get(place, "") for one in targets}))
    *folders, name = url.rstrip("/").split("/")
    for *others, other_name in (one.rstrip("/").split("/") for one in targets if on_site and places.is_name(place)):
        if other_name == name and len(others) == len(folders):
            changed = [pair for pair in zip(folders, others, strict=True) if pair[0] != pair[1]]
            features.links_other_views |= len(changed) == 1 and not any(map(_LANGUAGE_CODE.fullmatch, changed[0]))


def is_renamed(page: PageFeatures, other: PageFeatures) -> bool:
    """True if their titles or headings differ in a word. A page's text may change from one request to the next."""
    pairs = ((page.title, other.title), (page.heading, other.heading))
    return any(word_hashes(ours) != word_hashes(theirs) for ours, theirs in pairs)


def _numbers(page: PageFeatures, url: str) -> set[str]:
    """Those in its title and heading that don't come from its address."""
    return set(re.findall(r"\b\d+\b", f"{page.title} {page.heading}")) - set(re.findall(r"\d+", url))


def _is_about(features: PageFeatures, url: str) -> bool:
    stem, title = re.sub(r"\.\w+$", "", urls.last_segment(url)), f"{features.title} {features.heading}"
    words, joined = address_words(stem), re.sub(r"[\W_]", "", stem.lower())
    is_joined = len(joined) > 4 and joined in re.sub(r"[\W_]", "", title.lower())  # "annlee" for "Ann Lee"
    return is_joined or 2 * len(words & word_hashes(title)) > len(words)


def is_surely_home(url: str, served: PageFeatures | None) -> bool:
    """`/fr/` and `/?p=123` pass for the home page, unless what is served says that it is missing."""
    return urls.is_home(url) and (urls.without_index(url) == urls.origin_of(url) or not announces_an_error(served))


def announces_an_error(features: PageFeatures | None) -> bool:
    return features is not None and announces_missing(features.title, features.heading, features.notice)


def _compare_ends(probe: Probe, url: str, final_url: str, redirect_kind: str) -> Outcome | None:
    page, end = probe.features or PageFeatures(), urls.without_query(probe.final_url)
    if urls.without_query(final_url) != end:
        return None
    if urls.without_index(urls.path_of(url)) == urls.without_index(urls.path_of(end)):
        return None  # it stays in its folder
    says_missing = _is_named_missing(end) or page.says_missing
    query = final_url.partition("?")[2]
    is_own_query = query not in ("", url.partition("?")[2], probe.final_url.partition("?")[2])
    echoes = urls.last_segment(url) in query
    if is_own_query and not (says_missing or echoes):
        return None  # one script serves many pages, and the query picks one
    if says_missing:
        return _SAME_END
    if page.challenge:
        return _SAME_WALL
    if (probe.name in probe.final_url and not urls.is_home(end)) or login.is_login_page(page):
        return SAME_LOGIN
    has_own_rule = not set(redirect_kind.split()) <= set(probe.redirect_kind.split())
    leads_into_itself = urls.path_of(end).startswith(f"{urls.path_of(url).rstrip('/')}/")  # /docs to /docs/latest/
    return None if has_own_rule or leads_into_itself else _SAME_END


def is_same_page_as(
    probe: Probe, url: str, page: PageFeatures, contrast: PageFeatures | None = None, may_be_an_article: bool = False
) -> bool:
    if (served := probe.features) is None:
        return False
    echoed = address_words(url) | address_words(probe.url)

    def words(text: str) -> set[int]:
        return word_hashes(text) - echoed

    pairs = ((page.title, served.title), (page.heading, served.heading), (page.notice, served.notice))
    if any(words(ours) != words(theirs) for ours, theirs in pairs):
        return False
    if announces_an_error(served) and not may_be_an_article:
        return True
    if page.words is None or served.words is None:
        return False
    ours, theirs = set(page.words) - echoed, set(served.words) - echoed
    own, lacking = len(ours - theirs), len(theirs - ours)
    # One word may differ, for an id that happens to have no digit.
    if own == lacking == 0 or (own <= 1 and lacking <= 1 and len(ours) >= 5):
        return page.media == served.media
    if served.varying and not lacking and len(theirs) >= 3 and 2 * own <= 3 * served.varying + 4:
        return True
    if contrast is None or contrast.words is None or not (served.varying or words(served.heading)):
        return False
    # An error page with changing tips or offers: its heading is its own, and most of its own words are here.
    message = theirs - set(contrast.words)
    has_own_heading = served.title != contrast.title and (served.heading != contrast.heading or not served.heading)
    has_message = len(message) >= 3 and len(message & ours) * 2 > len(message)
    return has_own_heading and has_message and own <= 2 * (lacking + served.varying) + 2


def verdict_of(
    probe: Probe, value: str, others: Mapping[str, PageFeatures], home: PageFeatures | None, short: float | None
) -> Verdict:
    """For a link with this value that gets the probe's response, which may be an error page or a real one.

    `others` are the pages of the other values. `home` and `short`, the length of a very short page, are the site's.
    """
    page, end = probe.features or PageFeatures(), urls.without_query(probe.final_url)
    if probe.is_of_host:
        return Verdict.BROKEN
    if home and urls.is_home(probe.url) and is_same_page_as(probe, probe.url, home):
        return Verdict.OK  # the home page ignores the value
    is_record = probe.is_of_folder and places.names_a_record(probe.folder)
    if not probe.is_of_folder and (_is_named_missing(probe.url) or _is_a_view(probe, others.values(), home)):
        return Verdict.OK
    if announces_an_error(page) or urls.points_home(page.refresh) or (_is_named_missing(end) and end != probe.url):
        return Verdict.BROKEN
    is_short = page.length < (_MESSAGE_LENGTH if short is None or not probe.is_of_folder else short)
    if probe.was_redirected_away:
        is_error = _is_error_redirect(probe, page, others.values())
    elif page.says_missing and (others or page.length < _SENTENCE_LENGTH or (is_short and "?" not in probe.place)):
        return Verdict.BROKEN
    elif probe.is_of_folder:  # a server that ignores the name gives one page for the whole folder
        is_short_section = is_short and probe.folder.count("/") == 4 and (bool(others) or short is not None)
        has_signs = page.noindex or urls.points_home(page.canonical) or not _is_about(page, probe.folder)
        is_error = not is_record and (page.is_not_default or is_short_section or (bool(others) and has_signs))
    else:
        is_error = page.is_unlike_first or is_unlike(page, others.values())
    if is_error and not _may_be_its_own(probe, page, value, others):
        return Verdict.BROKEN
    if probe.is_of_folder:
        return Verdict.WARNING if short is None and not is_record else Verdict.OK
    has_no_title = home is not None and not is_renamed(page, home) and page.length < SHORT_TEXT_LIMIT
    is_odd = has_no_title or (is_brief(page) and (bool(others) or (short is None and "?" not in probe.place)))
    is_accepted = probe.was_redirected_away or probe.name in page.title + page.heading
    return Verdict.WARNING if is_error or (is_odd and not is_accepted) else Verdict.OK


def _is_a_view(probe: Probe, others: Collection[PageFeatures], home: PageFeatures | None) -> bool:
    """An empty list, filter or month keeps the title of the full ones, whereas each record has its own."""
    page, titles = probe.features, {(other.title, other.heading) for other in others}
    if page is None or probe.was_redirected_away or (home and not is_renamed(page, home)):
        return False
    parameter = re.search(r"[?&;]([^&;=]*)=$", probe.place.partition("{")[0])
    may_be_filter = parameter is not None and not places.is_record_parameter(parameter[1])
    if 2 * sum(other is not A_FILE and not is_renamed(page, other) for other in others) > len(others):
        return may_be_filter or bool(page.heading and not page.notice) or not page.says_missing
    return may_be_filter and len(others) > len(titles) == 1


def is_unlike(page: PageFeatures, others: Collection[PageFeatures]) -> bool:
    """True if the probe's page is a message beside most of the others, leaving out the text that they share."""
    votes = []
    for other in others:
        if is_brief(page) and 2 * page.length < other.length:
            votes.append(True)
        elif page.words is not None and other.words is not None:
            own = len(set(page.words) - set(other.words))
            votes.append(own <= _MESSAGE_WORDS and 2 * own < len(set(other.words) - set(page.words)))
    return 2 * sum(votes) > len(votes)


def _is_error_redirect(probe: Probe, page: PageFeatures, others: Collection[PageFeatures]) -> bool:
    end = urls.without_query(probe.final_url)
    is_confirmed = page.is_not_default if probe.is_of_folder else page.is_unlike_first
    # With no page among them, the links may be switches or referrals: /lang/de, /ref/ann.
    has_pages = bool(others) or (is_confirmed and "cookie" not in probe.redirect_kind)
    if urls.is_home(end) and (probe.is_of_folder or "?" not in probe.final_url):
        return has_pages
    if places.names_a_record(probe.folder) and "?" not in probe.place:
        return False
    if is_listing_of(urls.without_query(probe.url), end):
        return has_pages or "?" not in probe.place
    if probe.is_of_folder:
        return has_pages and (probe.features is not None or probe.status != 200) and urls.parent_of(end) != probe.folder
    return probe.place not in places.places_in(probe.final_url) and (is_confirmed or is_unlike(page, others))


def _may_be_its_own(probe: Probe, page: PageFeatures, value: str, others: Collection[str]) -> bool:
    """A server may give its default, first or last record for an unknown value, and the link may be to that record."""
    if not value.isdecimal():
        return not (probe.is_of_folder or probe.shape or page.is_not_default or probe.was_redirected_away)
    number, linked = int(value[:30]), {int(one[:30]) for one in page.linked_values or ()} - {1}
    is_last = all(int(other[:30]) < number for other in others if other.isdecimal())
    has_pager = bool(linked) and linked <= {number - 1, number + 1}
    return number <= 1 or has_pager or (is_last and page.is_not_default)


def is_brief(page: PageFeatures) -> bool:
    return page.length < _MESSAGE_LENGTH


def is_listing_of(url: str, other: str) -> bool:
    """True if `other` is a folder above the URL, or that folder's index page."""
    return urls.without_index(url).startswith(f"{urls.without_index(urls.without_query(other))}/")
