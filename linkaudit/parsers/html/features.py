"""The features of a page: its title and main text, and the signs of an error page, a login or a script shell."""

import re
import zlib
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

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
_SELECTORS = data.load("html")["selectors"]
_MOUNT_POINTS, _API_VIEWERS = (data.load("vendors")[name] for name in ("mount_points", "api_viewers"))
_EDITORS = data.load("vendors")["editors"]
_IN_HEAD = (
    "meta:is([http-equiv=refresh i], [http-equiv*=robots i], [name=robots i], [name=generator i]), "
    "link:is([rel=canonical i], [rel=shortlink i], [rel=edit i], [rel=edit-form i], [type='application/x-wiki'])"
)
_MENU_LINKS = 3
_LEAVES_SITE = re.compile(r"\s*(?:[\w+.-]+:|//|\?|#?$)")
_LOGIN_FIELDS = 3  # besides the password: a name, a domain and a one-time code
_CAPTION_LENGTH = 40
_PLACEHOLDER = re.compile(r"\W*(?:loading|please wait|.{0,80}javascript.{0,80})?\W*", re.I)
_LOADS_CONTENT = re.compile(r"location\.(?:pathname|href|search)|document\.URL|\bfetch\(|WebSocket|XMLHttpRequest")


def features_of(
    tree: Node, source: bytes, url: str, base: str, text_limit: int, with_vocabulary: bool, is_external: bool
) -> PageFeatures:
    """Takes the menus and scripts out of `tree`."""
    scripts, has_menu = tree.select(_SELECTORS["script"]), tree.select_one(_SELECTORS["menu"]) is not None
    features = PageFeatures(scripted=bool(scripts))
    refresh = _read_head(tree, base, features)
    tree.remove(_SELECTORS["not_main_text"])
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
        media = main.select(_SELECTORS["media"])
        features.media = len(media)
        # The pages of a gallery differ in nothing else.
        features.digest = zlib.crc32(" ".join(element.attr("src") or "" for element in media).encode(), features.digest)
        subheadings = main.select("h2")
        if len(subheadings) == 1 and announces_missing(notice := folded(subheadings[0].text)):
            features.notice, features.says_missing = notice, True
        features.challenge = mentions("bot_challenge", f"{features.title} {text[:_MESSAGE_LENGTH]}")
        if password := tree.select_one(_SELECTORS["password"]):
            features.password, features.only_form = True, _is_only_form(main, password.closest("form"), features)
        if features.scripted:
            _read_shell(tree, main, text, features)
    is_short = features.length <= SHORT_TEXT_LIMIT
    features.bare = (is_short or is_external) and not has_menu and not _has_site_links(tree, url)
    features.is_application = is_external and features.scripted and tree.select_one(_MOUNT_POINTS) is not None
    code = inline_code(scripts) if is_brief or features.bare else ""
    if is_short and not (features.says_missing or features.password):
        # A form that asks for an address is for comments or mail.
        features.has_editor = bool(main.select_one(_EDITORS)) and not main.select_one(_SELECTORS["contact_field"])
        features.may_be_filled = features.scripted and (
            features.has_editor or (is_brief and _is_filled_by_script(main, scripts, code, base, features.bare))
        )
    if refresh or is_brief:
        _read_forwarding(tree, url, base, refresh, code, features)
    features.placeholder = placeholder_of(tree, source, features, text, code, is_external)
    features.length = min(features.length, SHORT_TEXT_LIMIT)
    if with_vocabulary:
        words = word_hashes(" ".join([features.title, *pieces, *islice(strings, _MAX_TEXT_NODES)]))
        features.vocabulary = sorted(word for word in words if is_short or word % _WORDS_PER_KEPT == 0)
    return features


def _texts_in(main: Node) -> Iterator[str]:
    """As `stripped_strings`, which is quicker but needs nine bytes for each character of a text node."""
    return filter(None, (node.text.strip() for node in main.descendants if isinstance(node, Text)))


def _has_site_links(tree: Node, url: str) -> bool:
    hrefs = (anchor.attr("href") or "" for anchor in tree.iter_elements(("a",)))
    origin = urls.origin_of(url) if url.startswith(urls.WEB) else url
    own = (href for href in hrefs if href and (href.startswith(origin) or not _LEAVES_SITE.match(href)))
    return len(list(islice(own, _MENU_LINKS))) == _MENU_LINKS


def _read_forwarding(
    tree: Node, url: str, base: str, refresh: Element | None, code: str, features: PageFeatures
) -> None:
    is_brief = features.length < _MESSAGE_LENGTH
    has_script = is_brief and navigates(code) and not tree.select_one(f"form, button, {_MOUNT_POINTS}")
    refresh = refresh or tree.select_one("body meta[http-equiv=refresh i]")
    address = None
    # A refresh in <noscript> counts only beside a script that forwards the other visitors.
    if refresh and (has_script or not refresh.closest("noscript")):
        address = refresh_address(refresh) if is_prompt(refresh.attr("content") or "", is_brief) else None
    if has_script:
        address = address or address_in_script(code, url)
        features.shell |= not address and features.bare and not features.says_missing
    elif not features.length:
        address = address or framed_address(tree, base)
    target = address and urls.resolve(address, base)
    if target and target.startswith(urls.WEB) and urls.without_fragment(target) != url:
        features.forwards_to, features.shell = target, False


def _is_only_form(main: Node, form: Element | None, features: PageFeatures) -> bool:
    if form:
        passwords, others = form.select(_SELECTORS["password"]), form.select(_SELECTORS["login_field"])
        if len(passwords) > 1 or len(others) > _LOGIN_FIELDS or form.select_one("textarea"):
            return False  # it registers, changes a password, or stores one for another service
    text, links = (sum(map(len, form.stripped_strings)), len(form.select("a[href]"))) if form else (0, 0)
    return features.length - text - len(features.heading) <= _CAPTION_LENGTH and len(main.select("a[href]")) <= links


def _read_head(tree: Node, base: str, features: PageFeatures) -> Element | None:
    """Returns the element of a refresh."""
    # Text before <head>, such as the end of a doctype with entities, leaves it empty and its elements in the body.
    head, refresh = tree.select_one("head:not(:empty)") or tree, None
    for element in head.select(_IN_HEAD):
        if element.tag == "link":
            rel = (element.attr("rel") or "").lower()
            field = rel if rel in ("canonical", "shortlink") else "edit_url"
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


def _read_shell(tree: Node, main: Node, text: str, features: PageFeatures) -> None:
    is_brief = features.length < _MESSAGE_LENGTH
    mounts = tree.select(f"{_API_VIEWERS}, {_MOUNT_POINTS}" if is_brief else _API_VIEWERS)
    is_blank = is_brief and not features.media and _PLACEHOLDER.fullmatch(text)
    if is_blank or any(_PLACEHOLDER.fullmatch(folded(mount.text)) for mount in mounts):
        features.shell = True
        return
    has_spinner = len(text) <= _CAPTION_LENGTH and main.select_one(_SELECTORS["spinner"]) is not None
    features.shell = features.captioned = any(map(_holds_a_caption, mounts)) or (has_spinner and _holds_a_caption(main))


def _holds_a_caption(element: Node) -> bool:
    """A few words with no heading or link are taken for "Loading…", in whatever language."""
    text = " ".join(element.stripped_strings)
    return len(text) <= _CAPTION_LENGTH and not element.select_one("h1, h2, a[href]") and not mentions_missing(text)


def _is_filled_by_script(main: Node, scripts: list[Element], code: str, base: str, is_bare: bool) -> bool:
    """Error pages have scripts too: the site's own for its menu, and another host's for statistics."""
    if _LOADS_CONTENT.search(code) or main.select_one(_SELECTORS["empty_container"]):
        return True
    sources = (urls.resolve(source, base) or "" for script in scripts if (source := script.attr("src")))
    return is_bare and any(source.startswith(urls.resolve("/", base) or base) for source in sources)
