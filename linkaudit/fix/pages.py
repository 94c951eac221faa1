"""The links of a page that was read, in the forms that they are looked up by."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import Document
from linkaudit.fix.syntax.model import letters_of
from linkaudit.store import Store

_TITLE_SEPARATOR = re.compile(r" [-–—|·:]+ ")


class Page:
    def __init__(self, store: Store, url: str) -> None:
        target = store.targets.find(url)
        self._document = document = store.documents.load(target.id if target else 0) or Document("page")
        self.url, self.base = url, document.base or url
        self.texts: dict[str, Counter[str]] = defaultdict(Counter)  # how often each href has each text
        for link in document.links:
            if not link.kind & Markup.NO_HREF:
                self.texts[link.href.strip()][letters_of(link.text)] += 1
        self.texts = dict(self.texts)

    def resolve(self, href: str) -> str:
        return urls.resolve(href, self.base, self._document.encoding) or href

    @cached_property
    def sequence(self) -> list[str]:
        """The texts of the links that have one."""
        return list(filter(None, (letters_of(link.text) for link in self._document.links)))

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """Of each text in `sequence`."""
        positions = defaultdict(list)
        for position, text in enumerate(self.sequence):
            positions[text].append(position)
        return positions

    @cached_property
    def text_counts(self) -> Counter[str]:
        return Counter(text for texts in self.texts.values() for text in texts.elements())

    @cached_property
    def titles(self) -> set[str]:
        features = self._document.features
        titles = [features.heading, features.title, *_TITLE_SEPARATOR.split(features.title)[:1]] if features else []
        return set(map(letters_of, titles)) - {""}

    @cached_property
    def anchors(self) -> set[str]:
        return set(map(letters_of, self._document.anchors or ()))

    @cached_property
    def words(self) -> set[str]:
        return {*self.text_counts, *self.titles, *self.anchors}
