"""Parsing a web page. Only the html modules of this package use turbohtml."""

import re

import turbohtml
from w3lib.encoding import html_to_unicode, resolve_encoding

from linkaudit.core import urls
from linkaudit.core.flags import LinkKind, Markup
from linkaudit.core.models import Document, Link
from linkaudit.parsers.html import members
from linkaudit.parsers.html.features import SHORT_TEXT_LIMIT, features_of
from linkaudit.parsers.html.link_context import link_contexts
from linkaudit.parsers.html.links import links_in
from linkaudit.parsers.html.redirects import line_of_navigation

# XML closes any element with "/>". An HTML parser would take the rest of the page as the text of these.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|noscript|template|select|a)(\s[^<>]*)?/>")
# The usual doctypes that turn off quirks mode, in which a stylesheet may have any type.
_STANDARDS_MODE = re.compile(
    rb'^[^<]*(?:<[?!][^d][^>]*>\s*)*<!doctype html\s*(?:>|public "-//W3C//DTD XHTML|[^>]*\.dtd")', re.I
)
_PROLOG_BYTES = 1024
_QUOTED_FRAGMENT = re.compile(rb"""["']#([\w.-]+)["']\s*:""")


def parse(body: bytes, charset: str | None = None, is_xhtml: bool = False) -> turbohtml.Document:
    markup: str | bytes = body
    if is_xhtml:
        _, text = html_to_unicode(f"text/xml; charset={charset}" if charset else None, body)
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    try:
        return turbohtml.parse(markup, encoding=charset, detect_encoding=True, allow_declarative_shadow_roots=False)
    except LookupError:  # browsers ignore a charset that they don't know
        return turbohtml.parse(markup, detect_encoding=True, allow_declarative_shadow_roots=False)


def output_codec(encoding: str | None) -> str:
    """For the queries and forms of a page. Browsers never send UTF-16."""
    codec = resolve_encoding(encoding or "utf-8") or "utf-8"
    return "utf-8" if codec.startswith("utf") else codec


def base_of(tree: turbohtml.Document, url: str) -> str | None:
    element = tree.select_one("base[href]")
    base = urls.resolve(element.attr("href") or "", url) if element else None
    return None if base and base.startswith(("data:", "javascript:")) else base


def visible_text(body: bytes, charset: str | None) -> str:
    return " ".join(" ".join(parse(body, charset).remove("script, style").strings).split())


def read_page(
    body: bytes,
    url: str,
    charset: str | None = None,
    *,
    is_xhtml: bool = False,
    with_links: bool = True,
    with_markdown: bool = False,
    text_limit: int = SHORT_TEXT_LIMIT,
    is_sampled: bool = False,
    is_external: bool = False,
    toolbars: str | None = None,
) -> Document:
    """`toolbars` is None for a page that was requested without a login, and otherwise a CSS selector or empty."""
    tree = parse(body, charset, is_xhtml)
    tree.remove("template:not([shadowrootmode])")
    anchors = [element.attr("id") or "" for element in tree.select("[id]")]
    anchors += [element.attr("name") or "" for element in tree.select("a[name]")]
    base = base_of(tree, url)
    links = links_in(tree, own_href=url if base else "") if with_links else []
    for_member: tuple[list[str], ...] = ()
    if with_links and toolbars is not None:
        links = members.with_flags(tree, links, toolbars)
        for_member = (members.hidden_values(tree), members.messages(tree))
    if links and not is_xhtml and not _STANDARDS_MODE.search(body, 0, _PROLOG_BYTES):
        links = [link._replace(kind=link.kind & ~Markup.CSS) if link.kind & Markup.CSS else link for link in links]
    contexts = link_contexts(tree, () if base else set(anchors)) if with_links else {}
    with_vocabulary = is_sampled or _links_own_queries(links, url)
    features = features_of(tree, body, url, base or url, text_limit, with_vocabulary, is_external)
    features.link_contexts, features.may_link_editor = contexts, any("edit" in link[0] for link in links)
    target = features.forwards_to
    if target:  # its script may send each old anchor to a new one
        anchors += [name.decode() for name in _QUOTED_FRAGMENT.findall(body)]
    if with_links and target and not any(urls.resolve(link.href, base or url) == target for link in links):
        path = target.removeprefix(urls.origin_of(url))  # a folder's pages have an origin that no report shows
        href = path if urls.resolve(path, base or url) == target else target
        line = line_of_navigation(parse(body, charset, is_xhtml))  # `tree` has lost its scripts
        links.append(Link(href, LinkKind.PAGE, "script", line))
    markdown = _markdown(tree, base or url) if with_markdown else None
    return Document("page", links, anchors, features, base, output_codec(tree.encoding), markdown, *for_member)


def _links_own_queries(links: list[Link], url: str) -> bool:
    """Its sort orders and filters will be compared with it."""
    return any(url.endswith(link[0].partition("?")[0]) for link in links if "?" in link[0] and link[1] & Markup.VISIT)


def _markdown(tree: turbohtml.Document, base: str) -> str:
    main = tree.select_one("main, [role=main]")
    if main is None:
        articles = tree.select("article")
        main = articles[0] if len(articles) == 1 else None
    # A readability score would drop lists of links and short pages, so without those marks the whole body is kept.
    content = main or tree.remove("body > header, [role=banner], [role=search]").select_one("body") or tree
    content.rewrite_links(lambda href: urls.resolve(href, base))
    return content.to_markdown()
