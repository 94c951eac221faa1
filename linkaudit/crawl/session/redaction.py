"""Removing passwords, session ids and tokens from what a site sends, before any of it is stored or printed."""

import re

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document, Link
from linkaudit.core.packed_links import hrefs_and_kinds
from linkaudit.crawl.scope.filters import UrlFilter
from linkaudit.detect.actions import Risk, is_loaded, without_tokens
from linkaudit.detect.labels import with_label_flags
from linkaudit.detect.tokens import TokenFinder

_MAY_HOLD_TOKEN = re.compile(r"[?;]|[A-Za-z0-9]{16}")


class Redactor:
    """A link that has lost a token is not requested, and so can't do what the token would allow."""

    def __init__(self, context: AuditContext, url_filter: UrlFilter) -> None:
        self._credentials = context.credentials
        self._site = context.site
        self._filter = url_filter
        self._tokens = TokenFinder()

    def url(self, url: str, need: int = Markup.VISIT) -> str:
        """For the target of a redirect. `need` is that of the request."""
        url = self._credentials.without_secrets(url)
        if need & Need.START_URL:
            return url
        url = url if is_loaded(need) else self._tokens.redacted(url)
        return self._href(url, url, Markup.VISIT)

    def document(self, document: Document, url: str) -> None:
        """Every document passes here before its links become URLs."""
        self._credentials.scrub(document)
        has_login = bool(self._credentials)
        if has_login and document.kind == "page":
            self._mark_links(document, url)
        hrefs, kinds = hrefs_and_kinds(document.links)
        if not has_login and "?" not in "".join(hrefs):
            return
        base, links = document.base or url, list[Link]()
        for index, href in enumerate(hrefs):
            if "?" in href or (has_login and _MAY_HOLD_TOKEN.search(href)):
                redacted = self._href(href, base, kinds[index])
                if redacted != href:
                    document.links = links = links or list(document.links)
                    links[index] = links[index]._replace(href=redacted, text=without_tokens(links[index].text))
                    if document.markdown:
                        resolved = urls.resolve(href, base) or href
                        document.markdown = document.markdown.replace(resolved, without_tokens(resolved))

    def features(self, document: Document) -> None:
        """For a page whose links are not read."""
        self._credentials.scrub(document)
        self._redact_features(document)

    def _redact_features(self, document: Document) -> None:
        if features := document.features:
            features.canonical = features.canonical and self._tokens.redacted(features.canonical)
            features.refresh = features.refresh and self._tokens.redacted(features.refresh)

    def followed_urls(self, document: Document, url: str) -> list[str]:
        """For each link its URL, or "" unless a click on it would carry the login."""
        found = (
            "" if is_loaded(link.kind) else urls.resolve(link.href, document.base or url, document.encoding) or ""
            for link in document.links
        )
        return [
            urls.without_fragment(one) if one.startswith(urls.WEB) and self._credentials.apply_to(one) else ""
            for one in found
        ]

    def _mark_links(self, document: Document, url: str) -> None:
        targets, home = self.followed_urls(document, url), self._site.home
        # The user may have copied a token along with the start URL.
        own_url = urls.without_query(url) if url == home else url
        texts = {
            target: link.text for link, target in zip(document.links, targets, strict=True) if target not in ("", url)
        }
        self._tokens.read(own_url, texts, document.hidden_values)
        redacted = self._tokens.redacted
        document.links = [
            link
            if is_loaded(link.kind) or (target and self._filter.is_allowed_by_rule(target))
            else link._replace(href=redacted(link.href), text=redacted(link.text))
            for link, target in zip(with_label_flags(document.links, targets, url, home), targets, strict=True)
        ]
        document.markdown = document.markdown and redacted(document.markdown)
        self._redact_features(document)

    def _href(self, href: str, base: str, need: int) -> str:
        redacted = without_tokens(href)
        url = urls.resolve(href, base) if redacted != href else None
        is_unsafe = (
            url and url.startswith(urls.WEB) and self._filter.risk(urls.without_fragment(url), need) == Risk.UNSAFE
        )
        return redacted if is_unsafe else href
