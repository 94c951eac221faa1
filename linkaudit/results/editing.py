"""What an editor knows a link by: its page's title, the words around it, and where the page is edited."""

import re
from functools import cached_property

from linkaudit.core import applications, urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import PROBLEMS, PageFeatures
from linkaudit.core.rows import Row
from linkaudit.core.text import folded
from linkaudit.core.urls.site import FOLDER_ORIGIN
from linkaudit.detect.actions import without_tokens
from linkaudit.parsers.html.link_context import context_key
from linkaudit.store import Store
from linkaudit.store.state import APPLICATIONS

_EDIT_LINK = re.compile(r"[?&](?:action|do)=edit$|/edit/?$|^https://[^/]+/[^/]+/.+/_?edit/[^/]+/.+\.\w+$")
_LONGEST_CONTEXT = 400


class SourcePage:
    """What only a problem needs is read when the first one asks for it."""

    def __init__(self, store: Store, id_: int, url: str) -> None:
        self._store, self._id, self._url = store, id_, url
        self._features = store.documents.features(id_) or PageFeatures()

    def describe(self, row: Row) -> Row:
        row.source_title = self._features.title or self._features.heading or None
        if row.verdict in PROBLEMS:
            row.edit_url = self._edit_url
            if (words := self._contexts.get(context_key(row.href, row.link_text))) and any(map(str.strip, words)):
                row.context = folded(row.link_text.join(words), _LONGEST_CONTEXT)
        return row

    @cached_property
    def _contexts(self) -> dict[str, list[str]]:
        return self._store.documents.contexts(self._id)

    @cached_property
    def _edit_url(self) -> str | None:
        url = self._features.edit_url or self._by_application() or self._by_link()
        return without_tokens(url) if url and url.startswith(urls.WEB) and not url.startswith(FOLDER_ORIGIN) else None

    def _by_application(self) -> str | None:
        running = applications.named(self._store.state.get(APPLICATIONS))
        for pattern, template in (pair for one in running for pair in one.edit):
            for url in filter(None, (self._features.shortlink, self._url)):
                if match := re.fullmatch(pattern, url):
                    return match.expand(template)
        return None

    def _by_link(self) -> str | None:
        """A page with several such links is a list of other pages."""
        links = self._store.documents.links(self._id) if self._features.title else ()
        hrefs = (link.href for link in links if "edit" in link.href and not link.kind & Markup.DEAD)
        found = {url for href in hrefs if _EDIT_LINK.search(url := urls.resolve(href, self._url) or "")}
        return found.pop() if len(found) == 1 else None
