"""How much a page of a family shows that no earlier page did."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from linkaudit.core import urls
from linkaudit.core.models import Document, Need
from linkaudit.core.patterns import Pattern, parameters, pattern_of, without_state
from linkaudit.parsers.phrases import address_words, is_only_a_date, says_empty, word_hashes

_REMEMBERED = 1_000_000  # hashes. Past it they are forgotten, which can only make pages seem new
_NOTICE_LENGTH = 100
_RANDOM = re.compile(r"\b(?=[a-z]*\d)[a-z\d]{26,}\b", re.I)
_MONTH = r"(?:0?[1-9]|1[0-2])"
_YEAR = re.compile(
    rf"(?<!\d)([12]\d{{3}})[-/]{_MONTH}(?!\d)|[?&](?:\w*year|yr?)=([12]\d{{3}})(?!\d)"
    r"|[?&]\w*(?:date|day|month)=([12]\d{3})(?:0[1-9]|1[0-2])(?:\d\d)?(?!\d)",
    re.I,
)
_UNIX_TIME = re.compile(r"[?&]\w*(?:time|timestamp|date|day|month)=(\d{9,10})(?!\d)", re.I)
_SECONDS_A_YEAR = 31_556_952


class Novelty(Enum):
    EMPTY = auto()  # it says that it has no entries, or is identical to an earlier page
    REARRANGED = auto()  # the same entries in another order or selection
    FILTERS = auto()  # a new text with no new word, on a page that offers new parameters for its own path
    DETAILS = auto()  # a new text or image with no new word: a record of numbers, or a page that repeats its own URL
    LINKS = auto()  # a link to another page or file
    WORDS = auto()


def year_in(url: str) -> int | None:
    if date := _YEAR.search(urls.path_and_query(url)):
        return int(date[date.lastindex or 0])
    return 1970 + int(moment[1]) // _SECONDS_A_YEAR if (moment := _UNIX_TIME.search(url)) else None


class SeenContent:
    def __init__(self) -> None:
        self._seen: set[int] = set()

    def is_new(self, family: Pattern, items: Iterable[object]) -> bool:
        """True if any is new under the family's path. A copy under another, as of a version or a language, is new."""
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        before = len(self._seen)
        self._seen.update(hash((family.origin, family.path, item)) for item in items)
        return len(self._seen) > before

    def novelty_of(self, url: str, family: Pattern, document: Document) -> Novelty:
        features, is_dated = document.features, year_in(url) is not None
        if features is None or document.texts is None:  # it came from the last audit's store
            return Novelty.WORDS
        is_empty = any(says_empty(text) for text in document.texts if len(text) < _NOTICE_LENGTH)
        state = {name for name, pair in parameters(url) if _RANDOM.search(pair)} - {"id"}  # as a session id has
        followed, loaded, link_texts, new_filters = list[str](), list[str](), set(), 0
        for href, kind, _, _, text in document.links:
            target = urls.without_fragment(urls.resolve(href, document.base or url) or href)
            is_web = target.startswith(urls.WEB)
            is_sibling = is_web and pattern_of(target) == family
            if is_sibling or urls.without_query(target) == urls.without_query(url):
                link_texts.add(text)
                new_filters += not is_sibling and self.is_new(family, [("filter", target)])
            elif is_web and is_dated and (is_empty or "?" in target) and kind & Need.VISIT and year_in(target):
                link_texts.add(text)  # another view of the same calendar
            elif not kind & Need.NOFOLLOW:
                (followed if kind & Need.VISIT else loaded).append(without_state(target, state))
        texts = {_RANDOM.sub("", text) if state else text for text in set(document.texts) - link_texts}
        if is_dated:  # every page of a calendar names its date
            texts = {text for text in texts if text != features.heading and not is_only_a_date(text)}
        else:
            texts.add(features.title)
        has_words = self.is_new(family, word_hashes(" ".join(texts)) - address_words(url))
        has_links = self.is_new(family, followed)
        has_details = self.is_new(family, (*texts, *loaded))
        is_rearranged = self.is_new(family, [frozenset(texts)])
        if has_words or has_links:
            return Novelty.WORDS if has_words else Novelty.LINKS
        if has_details and not is_empty:
            return Novelty.FILTERS if new_filters > 1 else Novelty.DETAILS
        return Novelty.REARRANGED if is_rearranged and not is_empty else Novelty.EMPTY
