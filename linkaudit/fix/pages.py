"""The links of a page that was read, in the forms that they are looked up by."""

from collections import Counter, defaultdict

from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import Document
from linkaudit.fix.syntax.model import letters_of
from linkaudit.parsers.phrases import TITLE_PARTS
from linkaudit.store import Store


class Page:
    def __init__(self, store: Store, url: str) -> None:
        target = store.targets.find(url)
        document = store.documents.load(target.id if target else 0) or Document("page")
        self.url, self.base, self._encoding = url, document.base or url, document.encoding
        self.texts: dict[str, Counter[str]] = defaultdict(Counter)  # how often each href has each text
        self.text_counts = Counter[str]()
        self.sequence: list[str] = []  # the texts of the links that have one
        self.positions: dict[str, list[int]] = defaultdict(list)  # of each text in `sequence`
        for link in document.links:
            if text := letters_of(link.text):
                self.positions[text].append(len(self.sequence))
                self.sequence.append(text)
            if not link.kind & Markup.NO_HREF:
                self.texts[link.href.strip()][text] += 1
                self.text_counts[text] += 1
        self.texts = dict(self.texts)
        features = document.features
        titles = [features.heading, features.title, *TITLE_PARTS.split(features.title)[:1]] if features else []
        self.titles = set(map(letters_of, titles)) - {""}
        self.anchors = set(map(letters_of, document.anchors or ()))
        self.words = {*self.text_counts, *self.titles, *self.anchors}

    def resolve(self, href: str) -> str:
        return urls.resolve(href, self.base, self._encoding) or href
