"""Removing passwords and tokens from what a site sends, before any of it is stored or printed."""

import re

from linkaudit.checks.unsafe import Risk, label_flags, without_tokens
from linkaudit.core import urls
from linkaudit.core.models import Document, Link, Need
from linkaudit.core.options.credentials import Credentials
from linkaudit.core.packed_links import hrefs_and_kinds
from linkaudit.crawl.filters import UrlFilter

_MAY_HOLD_TOKEN = re.compile(r"[?;]|[A-Za-z0-9]{16}")


class Redactor:
    def __init__(self, credentials: Credentials, url_filter: UrlFilter) -> None:
        self._credentials = credentials
        self._filter = url_filter

    def url(self, url: str) -> str:
        """For the target of a redirect."""
        url = self._credentials.without_login(url)
        return self._href(url, url, Need.VISIT)

    def document(self, document: Document, url: str) -> None:
        """Every document passes here before its links become URLs."""
        if self._credentials:
            document.links = [_with_label_flags(link) for link in document.links]
            self._credentials.scrub(document)
        hrefs, kinds = hrefs_and_kinds(document.links)
        if not self._credentials and "?" not in "".join(hrefs):
            return
        base, links = document.base or url, list[Link]()
        has_login = bool(self._credentials)
        for index, href in enumerate(hrefs):
            if "?" in href or (has_login and _MAY_HOLD_TOKEN.search(href)):
                redacted = self._href(href, base, kinds[index])
                if redacted != href:
                    document.links = links = links or list(document.links)
                    links[index] = links[index]._replace(href=redacted, text=without_tokens(links[index].text))
                    if document.markdown:
                        resolved = urls.resolve(href, base) or href
                        document.markdown = document.markdown.replace(resolved, without_tokens(resolved))

    def _href(self, href: str, base: str, need: int) -> str:
        redacted = without_tokens(href)
        url = urls.resolve(href, base) if redacted != href else None
        is_unsafe = (
            url and url.startswith(urls.WEB) and self._filter.risk(urls.without_fragment(url), need) == Risk.UNSAFE
        )
        return redacted if is_unsafe else href


def _with_label_flags(link: Link) -> Link:
    href, need, _, _, text = link
    is_section = not href or href[0] == "#" or (href.partition("#")[2] and "?" not in href)
    flags = label_flags(text) if text and need & Need.VISIT and not is_section else 0
    return link._replace(kind=need | flags) if flags else link
