"""Cutting off a family of URLs once a sample of its pages has shown nothing new.

Each page with no new word adds to the family's cost, and a page with one sets the cost back to zero.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from linkaudit.checks.login import is_login_address
from linkaudit.core import urls
from linkaudit.core.models import Document, FetchResult, Need, Target
from linkaudit.core.patterns import REST, Pattern, is_numbered_page, pattern_of
from linkaudit.crawl.novelty import Novelty, SeenContent, year_in
from linkaudit.store import Store

# In costs. A chain of pages that differ only in numbers may be a real archive, so each of its pages costs only 1.
_READ_LIMIT = 2400
_REQUEST_LIMIT = 3 * _READ_LIMIT
_REPEAT_COST = _READ_LIMIT // 12
_COMBINATION_COST = _READ_LIMIT // 60
_USUAL_DEPTH = 20
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class _Sample:
    details: int = 0  # the cost of the pages since the last new word
    repeats: int = 0  # the cost of those in a row that had nothing new at all
    has_content: bool = False
    shallowest: int = 1 << 30
    names: set[str] = field(default_factory=set)
    first_list: str | None = None  # the first URL with a page number, without its digits

    @property
    def cost(self) -> int:
        return self.details + self.repeats

    def add(self, cost: int) -> None:
        if cost == _REPEAT_COST:
            self.repeats += cost
        else:
            self.details, self.repeats = self.details + cost, 0


@lru_cache(maxsize=256)
def needs_whole_text(url: str, depth: int) -> bool:
    """For the other URLs, a new title or opening is enough to make a page new. That keeps most pages cheap."""
    family = pattern_of(url)
    return family is not None and bool(family.names or REST in family.path or depth > _USUAL_DEPTH or year_in(url))


class Sampler:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen = SeenContent()
        self._samples: defaultdict[tuple[Pattern, bool], _Sample] = defaultdict(_Sample)
        self._highest_cost = 0  # that any sample has had. On most sites it stays low, and nothing need be looked up
        self._last_year = date.today().year + 1

    def _samples_of(self, url: str, family: Pattern) -> tuple[_Sample, _Sample]:
        """That of the family, and that of all queries of its path, as filters combine into countless families."""
        is_future = (year_in(url) or 0) > self._last_year
        own = family._replace(names=tuple(sorted(family.names)))
        whole = family.with_any_query if family.names else own
        return self._samples[own, is_future], self._samples[whole, is_future]

    def _cost(self, url: str, family: Pattern) -> int:
        own, whole = self._samples_of(url, family)
        only_combines = len(family.names) > 1 and not own.has_content and whole.names.issuperset(family.names)
        return max(own.cost, whole.cost) if only_combines else own.cost

    def add(self, target: Target, document: Document, is_content: bool) -> bool:
        """For a page that was downloaded. Returns whether it shows something new."""
        url, family = target.url, pattern_of(target.url)
        if family is None or document.features is None:
            return is_content
        own, whole = self._samples_of(url, family)
        if not is_content:
            novelty = Novelty.EMPTY
        elif not needs_whole_text(url, target.depth) and self._seen.is_new(family, [document.features.digest]):
            own.repeats = 0
            return True
        else:
            novelty = self._seen.novelty_of(url, family, document)
        cost = self._cost_of(target, family, novelty, whole)
        for sample in {own, whole}:
            self._charge(sample, cost)
            if novelty == Novelty.WORDS:
                sample.details = 0
            sample.shallowest = min(sample.shallowest, target.depth)
            sample.names.update(family.names)
        is_new = cost <= 1 and own.cost < _READ_LIMIT
        own.has_content |= is_new
        return is_new

    def _charge(self, sample: _Sample, cost: int) -> None:
        sample.add(cost)
        self._highest_cost = max(self._highest_cost, sample.cost)

    def _cost_of(self, target: Target, family: Pattern, novelty: Novelty, sample: _Sample) -> int:
        series, year = _DIGITS.sub("", target.url), year_in(target.url) or 0
        is_new_combination = self._seen.is_new(family, [series])
        if is_numbered_page(target.url):
            sample.first_list = sample.first_list or series
        if novelty == Novelty.WORDS:
            return 0
        # A list is read to its end in one order. Only that reaches each of its entries for certain.
        if series == sample.first_list and novelty != Novelty.EMPTY:
            return 1
        if novelty in (Novelty.EMPTY, Novelty.REARRANGED):
            return _REPEAT_COST
        if target.depth <= sample.shallowest:  # only a family that leads ever deeper can be endless
            return 0
        if year > self._last_year:
            return _REPEAT_COST
        is_filtered = novelty == Novelty.FILTERS or (is_new_combination and novelty == Novelty.DETAILS)
        return _COMBINATION_COST if is_filtered else 1

    def add_unread(self, target: Target, result: FetchResult) -> None:
        """For any other result. A family that holds dead links or files is checked to its end."""
        if result.method and (family := pattern_of(target.url)):
            is_nofollow_page = result.succeeded and result.is_html and target.need & Need.CHECK_ONLY
            is_tool = is_nofollow_page or (result.location and not target.need & Need.FROM_CONTENT)
            for sample in set(self._samples_of(target.url, family)):
                if is_tool and not sample.has_content:
                    self._charge(sample, _REPEAT_COST)
                elif not (result.succeeded and result.is_html):
                    sample.details, sample.repeats = min(sample.details, _READ_LIMIT), min(sample.repeats, _READ_LIMIT)

    def stops_reading(self, target: Target) -> bool:
        family = pattern_of(target.url)
        if family is None or (target.need & Need.FROM_CONTENT and not family.names):
            return False
        return self._cost(target.url, family) > _READ_LIMIT

    def stops_requesting(self, target: Target) -> bool:
        """A link in content is always checked, unless it only adds a query to a login or a page that was read."""
        family = pattern_of(target.url) if self._highest_cost >= _REQUEST_LIMIT else None
        if family is None or self._cost(target.url, family) < _REQUEST_LIMIT:
            return False
        if not target.need & Need.FROM_CONTENT or is_login_address(target.url):
            return True
        if _DIGITS.sub("", target.url) == self._samples_of(target.url, family)[1].first_list:
            return False
        plain = self._store.targets.find(urls.without_query(target.url)) if family.names else None
        return plain is not None and self._store.documents.has_links(plain.id)
