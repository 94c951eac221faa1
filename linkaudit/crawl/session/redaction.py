"""Removing passwords, session ids and tokens from what a site sends, before any of it is stored or printed."""

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document
from linkaudit.core.packed_links import hrefs_and_kinds
from linkaudit.crawl.part import CrawlPart
from linkaudit.detect.actions import Risk, is_loaded, without_tokens
from linkaudit.detect.labels import with_label_flags
from linkaudit.detect.tokens import TokenFinder, is_versioned_file


class Redactor(CrawlPart):
    """A link that has lost a token is not requested, and so can't do what the token would allow."""

    def _set_up(self) -> None:
        self._tokens = TokenFinder()

    def url(self, url: str, need: int = Markup.VISIT) -> str:
        """For the target of a redirect. `need` is that of the request."""
        if need & Need.START_URL:
            return self.credentials.without_own_token(url)
        url = self.credentials.without_secrets(url)
        return self._href(url, url, need if is_loaded(need) else Markup.VISIT)

    def document(self, document: Document, url: str) -> None:
        """Every document passes here before its links become URLs."""
        self.features(document)
        has_login, base = bool(self.credentials), document.base or url
        if has_login and document.kind == "page":
            self._read(document, url)
        hrefs, kinds = hrefs_and_kinds(document.links)
        if not has_login and "?" not in "".join(hrefs):
            return
        for index, href in enumerate(hrefs):
            if (has_login or "?" in href) and (redacted := self._href(href, base, kinds[index])) != href:
                document.links = links = document.links if isinstance(document.links, list) else list(document.links)
                links[index] = links[index]._replace(href=redacted, text=without_tokens(links[index].text))
                if document.markdown and (resolved := urls.resolve(href, base)):
                    document.markdown = document.markdown.replace(resolved, without_tokens(resolved))

    def features(self, document: Document) -> None:
        """For a page whose links are not read."""
        self.credentials.scrub(document)
        self._redact_texts(document)

    def _redact_texts(self, document: Document) -> None:
        document.markdown = document.markdown and self._tokens.redacted(document.markdown)
        for name in ("canonical", "refresh", "edit_url", "shortlink") if document.features else ():
            setattr(document.features, name, (url := getattr(document.features, name)) and self._tokens.redacted(url))

    def followed_urls(self, document: Document, url: str) -> list[str]:
        """For each link its URL, or "" unless a click on it would carry the login."""
        base = document.base or url
        found = (
            not is_loaded(link.kind) and urls.resolve(link.href, base, document.encoding) for link in document.links
        )
        return [urls.without_fragment(one) if one and self._carries_login(one) else "" for one in found]

    def _carries_login(self, url: str) -> bool:
        return url.startswith(urls.WEB) and self.credentials.apply_to(url)

    def _read(self, document: Document, url: str) -> None:
        """Learn the page's tokens, and flag its buttons."""
        targets, home = self.followed_urls(document, url), self.site.home
        texts = {one: link.text for link, one in zip(document.links, targets, strict=True) if one not in ("", url)}
        # The user may have copied a token along with the start URL.
        self._tokens.read(urls.without_query(url) if url == home else url, texts, document.hidden_values)
        links = with_label_flags(document.links, targets, url, home)
        document.links = [link._replace(text=self._tokens.redacted(link.text)) for link in links]
        self._redact_texts(document)

    def _href(self, href: str, base: str, need: int) -> str:
        by_value = self._tokens.redacted(href)
        redacted = without_tokens(by_value)
        url = urls.without_fragment(urls.resolve(href, base) or "") if redacted != href else ""
        if not url.startswith(urls.WEB):
            return by_value
        is_needed = self._carries_login(url) and self.crawl.filter.is_allowed_by_rule(url)
        has_token = by_value != href and not (is_needed or (is_loaded(need) and is_versioned_file(url)))
        return redacted if has_token or self.crawl.filter.risk(url, need) == Risk.UNSAFE else href
