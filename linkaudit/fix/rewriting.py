"""A new address, in the form in which the author wrote the old one."""

import html
import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from rapidfuzz.distance import OSA

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.urls.site import FOLDER_ORIGIN, bare_host
from linkaudit.fix.files import Mention, has_host
from linkaudit.fix.tree import is_index
from linkaudit.local.folder import is_source
from linkaudit.local.repository import Repository
from linkaudit.local.route_table import route_table

# What may stay as it is in an address, whichever markup or template language is around it.
_SAFE = "/:?@!&+=%"
_SAFE_IN_MARKUP = ",;"
_PLAIN_ORIGIN = re.compile(r"https?://[a-z\d._-]+(?::\d+)?/|mailto:")
_LEAD = re.compile(r"/|(?:\.\.?/)*")
_NOT_ASCII_ESCAPES = re.compile(r"(?:%[89a-fA-F][\da-fA-F])+")
_PATH = r"[\w./#%:-]+"
_TEXT_BEFORE = re.compile(rf"\[[`*]*({_PATH})[`*]*\]\(<?\Z")
_TEXT_AFTER = re.compile(rf"[^<>\n]*>(?:<code>)?({_PATH})(?:</code>)?</a>")
_TEMPLATE = re.compile(data.load("markdown")["template_file"])
_FRAGMENT = re.compile(r"(?<!&)#")


class OldLink(NamedTuple):
    href: str  # on the page
    base: str  # the page's
    target: str
    repository: Repository | None = None


def rewritten(mention: Mention, old: OldLink, url: str | None, anchor: str | None, file: Path | None) -> str | None:
    """None for `url` or `anchor` keeps that part, and "" drops the anchor. `file` is the source of `url`."""
    is_on_many_pages = mention.is_shared or mention.file.path != mention.file.real_path
    if is_on_many_pages and mention.link.href == old.href and not (has_host(old.href) or old.href.startswith("/")):
        return None  # it leads somewhere else from each page, and may work on the others
    if old.href.startswith("#") and mention.file.syntax == "html" and _TEMPLATE.search(mention.file.text):
        return None  # the anchor may be in what fills the template
    address, *fragment = _FRAGMENT.split(mention.address, maxsplit=1)
    if url is not None:
        is_same_page = url == old.base and anchor and not mention.is_shared and not has_host(old.href)
        new = "" if is_same_page else _address(mention, old, url, file)
        if new is None or (escaped := _escaped(new, mention)) is None:
            return None
        address = escaped
    if anchor is not None:
        if (escaped := _escaped(anchor, mention)) is None:
            return None
        fragment = [escaped] * bool(escaped)
    return "#".join([address, *fragment])


def respelled_text(source: str, start: int, end: int, address: str) -> tuple[tuple[int, int], str] | None:
    """If the link's text spells its old address or the end of it, the text's span and the same of the new address."""
    text = _TEXT_BEFORE.search(source, max(start - 300, 0), start) or _TEXT_AFTER.match(source, end)
    new = dict(zip(_spellings(source[start:end]), _spellings(address), strict=True)).get(text[1], "") if text else ""
    return (text.span(1), new) if text and re.search(r"[./#]", text[1]) and re.fullmatch(_PATH, new) else None


def _spellings(address: str) -> list[str]:
    path = urls.without_query(urls.without_fragment(address))
    return [posixpath.basename(path), _LEAD.sub("", path, 1), path, address]


def _address(mention: Mention, old: OldLink, url: str, file: Path | None) -> str | None:
    written = urls.without_fragment(mention.link.href)
    if has_host(written) or not url.startswith(urls.WEB) or bare_host(url) != bare_host(old.base):
        if url.startswith(FOLDER_ORIGIN) or not _PLAIN_ORIGIN.match(url):
            return None
        return url.partition(":")[2] if written.startswith("//") and url.startswith("https:") else url
    path, mark, query = urls.path_and_query(url).partition("?")
    written, old_path = urls.without_query(written), urls.path_of(urls.without_fragment(old.target))
    is_verbatim, is_relative = mention.link.href == old.href, not written.startswith("/")
    is_routed = urls.path_of(urls.resolve(urls.without_fragment(old.href), old.base) or old.base) != old_path
    is_routed &= "\\" not in written
    if "//" in path:
        return None
    file = file if is_source(written) or not written else None
    new: str | None
    generator = mention.file.generator
    if generator and old.repository and written and not is_source(written) and is_source(path):
        # A route stays a route, as the file's name would be a 404 on the built site.
        table, target = route_table(old.repository.with_excluded, generator), old.repository.file_for(url)
        forms = table.addresses_of(Path(target or ""), mention.file.path, written)
        new = min(map(quote, map(os.fsencode, forms)), key=lambda form: OSA.distance(form, written), default=None)
    elif generator and old.repository and not is_relative:  # `/` may be the static files, or its own sources
        folders = (*generator.static, *filter(mention.file.path.is_relative_to, generator.sources))
        roots = (urls.path_of(old.repository.url_of(one)).rstrip("/") for one in folders)
        forms = (path.removeprefix(root) for root in (*roots, "") if path.startswith(f"{root}/"))
        new = min(forms, key=lambda form: OSA.distance(form, written))
    elif is_relative and not (mention.is_shared or is_routed) and (is_verbatim or file):
        new = _relative(mention, written, urls.path_of(old.base), path, file)
    else:
        new = _with_new_end(written, old_path, path, file)
    if new and _generator_adds_html(written, old):
        new = new.removesuffix(".html")
    if new and ":" in new.partition("/")[0]:
        new = f"./{new}"
    return new and new + mark + query


def _generator_adds_html(written: str, old: OldLink) -> bool:
    on_page = urls.without_query(urls.without_fragment(old.href))
    return bool(written) and on_page.endswith(f"{posixpath.basename(written)}.html")


def _relative(mention: Mention, written: str, base: str, path: str, file: Path | None) -> str:
    folder = mention.file.path.parent
    new = _relative_to(base, path)
    if file and written:
        in_source = quote(os.fsencode(Path(os.path.relpath(file, folder)).as_posix()))
        # If it is that already, this generator doesn't turn the names of files into addresses.
        new = new if posixpath.normpath(unquote(written)) == unquote(in_source) else in_source
    elif mention.file.is_built and base.endswith("/"):
        # The page of guide/a.md is guide/a/, and the generator adds ../ for a file that it finds.
        in_source = _relative_to(base.removesuffix("/") or "/", path)
        if os.path.isfile(folder / unquote(in_source)):  # noqa: PTH113
            new = min(new, in_source, key=lambda form: OSA.distance(form, written))
    return f"./{new}" if written.startswith("./") and not new.startswith(("./", "../")) else new


def _relative_to(base: str, path: str) -> str:
    *base_folders, _ = base.split("/")
    *folders, name = path.split("/")
    common = len(os.path.commonprefix([list(map(unquote, base_folders)), list(map(unquote, folders))]))  # noqa: RUF071
    return "/".join([*[".."] * (len(base_folders) - common), *folders[common:], name]) or "./"


def _with_new_end(written: str, old_path: str, path: str, file: Path | None) -> str | None:
    """The generator put something before what is written, and must be able to put the same before the new address."""
    lead = _LEAD.match(written)[0]  # type: ignore[index]
    end, old = (posixpath.splitext(unquote(one).rstrip("/"))[0] for one in (written[len(lead) :], old_path))
    if not end or not old.endswith(f"/{end}") or not unquote(path).startswith(prefix := old.removesuffix(end)):
        return None
    rest = path.split("/", prefix.count("/"))[-1]
    if file:
        depth = len([name for name in rest.split("/") if name and not is_index(name)]) + is_index(file)
        rest = quote(os.fsencode("/".join(file.parts[-depth:])))
    return lead + rest or None


def _escaped(text: str, mention: Mention) -> str | None:
    """It may come from another site, so nothing in it may end the link or begin markup or code."""
    file, link = mention.file, mention.link
    text = quote(text, _SAFE + _SAFE_IN_MARKUP * (not link.is_argument))
    if " " in link.href and " " in mention.address:  # so it is in quotes or angle brackets
        text = re.sub(r"%20(?!$)|%2[89]", lambda escape: unquote(escape[0]), text)
    # After a bare URL these would be taken for the sentence's, and `_` would make a reference in reStructuredText.
    if not link.in_attribute and (mention.is_bare or file.syntax in ("rst", "config")):
        text = re.sub(r"[?!.,:;_~]$", lambda last: f"%{ord(last[0]):02X}", text)
    if file.keeps_unicode and not _NOT_ASCII_ESCAPES.search(mention.address):
        words = {run: word for run in _NOT_ASCII_ESCAPES.findall(text) if f"a{(word := unquote(run))}".isidentifier()}
        text = _NOT_ASCII_ESCAPES.sub(lambda run: words.get(run[0], run[0]), text)  # letters, digits and marks
    has_entity = html.unescape(text) != text
    if "&amp;" in mention.address or (link.in_attribute and (has_entity or "&" not in mention.address)):
        return text.replace("&", "&amp;")
    return None if file.syntax == "markdown" and re.search(r"&\w+;", text) and has_entity else text
