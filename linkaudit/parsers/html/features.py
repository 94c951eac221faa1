"""The features of a page: its title and main text, and the signs of an error page, a login or a script shell."""

import re
import zlib
from collections.abc import Iterator
from itertools import islice

import turbohtml
from turbohtml import Element, Node

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.models import PageFeatures
from linkaudit.core.text import folded
from linkaudit.parsers.html.links import refresh_address
from linkaudit.parsers.html.placeholders import placeholder_of
from linkaudit.parsers.html.redirects import address_in_script, framed_address, inline_code, is_prompt, navigates
from linkaudit.parsers.phrases import announces_missing, mentions, mentions_missing, word_hashes

# Characters of main text that are read. Error pages are short, so most pages need only the lower limit.
SHORT_TEXT_LIMIT, LONG_TEXT_LIMIT = 1500, 50_000

_MESSAGE_LENGTH = 400
_HUGE_BYTES = 2 << 20
_MAX_TEXT_NODES = 20_000
_WORDS_PER_KEPT = 4  # a vocabulary is stored, so that a page which comes back as 304 counts the same
_NOT_MAIN_TEXT = "script, style, noscript, svg, nav, footer, aside, [role=navigation], [role=contentinfo]"
_IN_HEAD = (
    "meta:is([http-equiv], [name=robots i], [name=generator i]), "
    "link:is([rel=canonical i], [rel=shortlink i], [rel=edit i], [rel=edit-form i], [type='application/x-wiki'])"
)
_FIELD_BY_REL = {"canonical": "canonical", "shortlink": "shortlink"}
_MENU = "nav, [role=navigation]"
_MENU_LINKS = 3
_LEAVES_SITE = re.compile(r"\s*(?:[\w+.-]+:|//|\?|#?$)")
_PASSWORD = "input[type=password i]"
_TEXT_FIELDS = "input:not([type]), input:is([type=text i], [type=email i], [type=url i])"
_LOGIN_FIELDS = 3  # besides the password: a name, a domain and a one-time code
_MEDIA = "img, video, audio, iframe, frame, embed, object, canvas"
_SCRIPT = "script:not([type]), script[type=''], script[type*=script i], script[type=module i]"
_MOUNT_POINTS, _API_VIEWERS = (data.load("vendors")[name] for name in ("mount_points", "api_viewers"))
_SPINNERS = ", ".join(f"[{name}*={word} i]" for name in ("id", "class") for word in ("spinner", "splash", "loading"))
_CAPTION_LENGTH = 40
_PLACEHOLDER = re.compile(r"\W*(?:loading|please wait|.{0,80}javascript.{0,80})?\W*", re.I)
_EDITORS = data.load("vendors")["editors"]
_CONTACT_FIELD = "input:is([type=email i], [name*=mail i])"
_CONTAINER = ":is(div, section, pre)[id]:empty"
_LOADS_CONTENT = re.compile(r"location\.(?:pathname|href|search)|document\.URL|\bfetch\(|WebSocket|XMLHttpRequest")


def features_of(
    tree: turbohtml.Document,
    source: bytes,
    url: str,
    base: str,
    text_limit: int,
    with_vocabulary: bool,
    is_external: bool,
) -> PageFeatures:
    """Takes the menus and scripts out of `tree`."""
    scripts, has_menu = tree.select(_SCRIPT), tree.select_one(_MENU) is not None
    features = PageFeatures(scripted=bool(scripts))
    refresh = _read_head(tree, base, features)
    tree.remove(_NOT_MAIN_TEXT)
    title = tree.select_one("title")
    features.title = folded(title.text) if title else ""
    main = tree.select_one("main, [role=main]") or tree.select_one("body") or tree
    heading = main.select_one("h1")
    features.heading = folded(heading.text) if heading else ""

    pieces, strings = [], _texts_in(main) if len(source) > _HUGE_BYTES else iter(main.stripped_strings)
    for piece in strings:
        pieces.append(piece)
        features.length += len(piece)
        if features.length > text_limit:
            break
    text = " ".join(pieces)[: 2 * text_limit]
    features.digest = zlib.crc32(f"{features.title} {text}".encode())
    is_brief = features.length < _MESSAGE_LENGTH
    features.says_missing = mentions_missing(f"{features.title} {features.heading} {text if is_brief else ''}")
    if features.length <= text_limit:
        features.words = sorted(word_hashes(text))
        media = main.select(_MEDIA)
        features.media = len(media)
        # The pages of a gallery differ in nothing else.
        features.digest = zlib.crc32(" ".join(element.attr("src") or "" for element in media).encode(), features.digest)
        subheadings = main.select("h2")
        if len(subheadings) == 1 and announces_missing(notice := folded(subheadings[0].text)):
            features.notice, features.says_missing = notice, True
        features.challenge = mentions("bot_challenge", f"{features.title} {text[:_MESSAGE_LENGTH]}")
        if password := tree.select_one(_PASSWORD):
            features.password, features.only_form = True, _is_only_form(main, password.closest("form"), features)
        if features.scripted:
            _read_shell(tree, main, text, features)
    is_short = features.length <= SHORT_TEXT_LIMIT
    features.bare = (is_short or is_external) and not has_menu and not _has_site_links(tree, url)
    features.is_application = is_external and features.scripted and tree.select_one(_MOUNT_POINTS) is not None
    code = inline_code(scripts) if is_brief or features.bare else ""
    if is_short and not (features.says_missing or features.password):
        features.has_editor = has_editor(main)
        features.may_be_filled = features.scripted and (
            features.has_editor or (is_brief and is_filled_by_script(main, scripts, code, base, features.bare))
        )
    if refresh or is_brief:
        _read_forwarding(tree, url, base, refresh, code, features)
    features.placeholder = placeholder_of(tree, source, features, text, code, is_external)
    features.length = min(features.length, SHORT_TEXT_LIMIT)
    if with_vocabulary:
        words = word_hashes(" ".join([features.title, *pieces, *islice(strings, _MAX_TEXT_NODES)]))
        features.vocabulary = sorted(word for word in words if is_short or word % _WORDS_PER_KEPT == 0)
    return features


def _texts_in(main: turbohtml.Node) -> Iterator[str]:
    """As `stripped_strings`, which is quicker but needs nine bytes for each character of a text node."""
    return filter(None, (node.text.strip() for node in main.descendants if isinstance(node, turbohtml.Text)))


def _has_site_links(tree: turbohtml.Document, url: str) -> bool:
    hrefs = (anchor.attr("href") or "" for anchor in tree.iter_elements(("a",)))
    origin = urls.origin_of(url) if url.startswith(urls.WEB) else url
    own = (href for href in hrefs if href and (href.startswith(origin) or not _LEAVES_SITE.match(href)))
    return len(list(islice(own, _MENU_LINKS))) == _MENU_LINKS


def _read_forwarding(
    tree: turbohtml.Document, url: str, base: str, refresh: Element | None, code: str, features: PageFeatures
) -> None:
    is_brief = features.length < _MESSAGE_LENGTH
    has_script = is_brief and navigates(code) and not tree.select_one(f"form, button, {_MOUNT_POINTS}")
    refresh = refresh or tree.select_one("body meta[http-equiv=refresh i]")
    address = None
    # A refresh in <noscript> counts only beside a script that forwards the other visitors.
    if (
        refresh
        and is_prompt(refresh.attr("content") or "", is_brief)
        and (has_script or not refresh.closest("noscript"))
    ):
        address = refresh_address(refresh)
    if has_script:
        address = address or address_in_script(code, url)
        features.shell |= not address and features.bare and not features.says_missing
    elif not features.length:
        address = address or framed_address(tree, base)
    target = address and urls.resolve(address, base)
    if target and target.startswith(urls.WEB) and urls.without_fragment(target) != url:
        features.forwards_to, features.shell = target, False


def _is_only_form(main: turbohtml.Node, form: turbohtml.Element | None, features: PageFeatures) -> bool:
    # Such a form registers, changes a password, or stores one for another service.
    if form and (
        len(form.select(_PASSWORD)) > 1 or len(form.select(_TEXT_FIELDS)) > _LOGIN_FIELDS or form.select_one("textarea")
    ):
        return False
    text, links = (sum(map(len, form.stripped_strings)), len(form.select("a[href]"))) if form else (0, 0)
    return features.length - text - len(features.heading) <= _CAPTION_LENGTH and len(main.select("a[href]")) <= links


def _read_head(tree: turbohtml.Document, base: str, features: PageFeatures) -> Element | None:
    """Returns the element of a refresh."""
    # Text before <head>, such as the end of a doctype with entities, leaves it empty and its elements in the body.
    head, refresh = tree.select_one("head:not(:empty)") or tree, None
    for element in head.select(_IN_HEAD):
        if element.tag == "link":
            field = _FIELD_BY_REL.get((element.attr("rel") or "").lower(), "edit_url")
            setattr(features, field, urls.resolve(element.attr("href") or "", base))
        elif address := refresh_address(element):
            refresh, features.refresh = element, urls.resolve(address, base)
        elif (element.attr("name") or "").lower() == "generator":
            features.generator = features.generator or (element.attr("content") or "")[:_CAPTION_LENGTH]
        else:
            add_robots(features, element.attr("content") or "")
    return refresh


def add_robots(features: PageFeatures, directives: str) -> None:
    """Those for one named crawler, as in "googlebot: noindex", are not for us."""
    words = set(re.findall(r"[\w-]+", re.sub(r"(?<![\w-])(?!max-|unavailable)[\w-]+:.*", "", directives.lower())))
    words |= {"noindex", "nofollow"} if "none" in words and "preview" not in directives else set()
    features.robots = " ".join(sorted({*features.robots.split(), *words & {"noindex", "nofollow", "follow"}}))
    features.noindex = "noindex" in features.robots


def _read_shell(tree: turbohtml.Document, main: turbohtml.Node, text: str, features: PageFeatures) -> None:
    is_brief = features.length < _MESSAGE_LENGTH
    mounts = tree.select(f"{_API_VIEWERS}, {_MOUNT_POINTS}" if is_brief else _API_VIEWERS)
    is_blank = is_brief and not features.media and _PLACEHOLDER.fullmatch(text)
    if is_blank or any(_PLACEHOLDER.fullmatch(folded(mount.text)) for mount in mounts):
        features.shell = True
        return
    has_spinner = len(text) <= _CAPTION_LENGTH and main.select_one(_SPINNERS) is not None
    features.shell = features.captioned = any(map(_holds_a_caption, mounts)) or (has_spinner and _holds_a_caption(main))


def _holds_a_caption(element: turbohtml.Node) -> bool:
    """A few words with no heading or link are taken for "Loading…", in whatever language."""
    text = " ".join(element.stripped_strings)
    return len(text) <= _CAPTION_LENGTH and not element.select_one("h1, h2, a[href]") and not mentions_missing(text)


def has_editor(main: Node) -> bool:
    """A form that asks for an address is for comments or mail."""
    return bool(main.select_one(_EDITORS)) and not main.select_one(_CONTACT_FIELD)


def is_filled_by_script(main: Node, scripts: list[Element], code: str, base: str, is_bare: bool) -> bool:
    """Error pages have scripts too: the site's own for its menu, and another host's for statistics."""
    if _LOADS_CONTENT.search(code) or main.select_one(_CONTAINER):
        return True
    sources = (urls.resolve(source, base) or "" for script in scripts if (source := script.attr("src")))
    return is_bare and any(source.startswith(urls.resolve("/", base) or base) for source in sources)
