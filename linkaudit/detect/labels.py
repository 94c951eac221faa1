"""What a page's links show when compared: which are buttons, which are titles, and which only sort a list."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import Link
from linkaudit.core.urls.patterns import PARAMETERS, parameters, parts_of, without_ids, without_state
from linkaudit.detect.actions import has_verb, label_flags

_MIN_TITLES = 3  # a button may have two texts, as "Like" and "Liked"


def with_label_flags(links: Sequence[Link], targets: Sequence[str], page: str, home: str) -> list[Link]:
    """`targets` has the URL of each link, or "" for one that would not carry the login."""
    flags = [_flags_of(link) for link in links]
    if any(one & Markup.ACTION_LABEL for one in flags):
        texts = defaultdict[str, set[str]](set)
        for link, url in zip(links, targets, strict=True):
            if url and (words := "".join(filter(str.isalpha, link.text))):
                texts[_kind_of(url)].add(words)
        names = Counter(map(urls.last_segment, set(filter(None, targets))))
        for index, url in enumerate(targets):
            if url and flags[index] & Markup.ACTION_LABEL:
                is_listed = len(texts[_kind_of(url)]) >= _MIN_TITLES
                is_title = _is_title(url, page, home, is_listed, is_only_one=names[urls.last_segment(url)] == 1)
                flags[index] = Markup.TITLE if is_title or links[index].kind & Markup.TITLE else flags[index]
    # The verb in /draft/notes is the name of a page, too.
    pages = [page, *(url for url, one in zip(targets, flags, strict=True) if one == Markup.TITLE)]
    titled = tuple(f"{url.rstrip('/')}/" for url in pages if has_verb(urls.path_of(url)))
    for index, url in enumerate(targets if titled else ()):
        if url.startswith(titled) and not has_verb(urls.last_segment(url)):
            flags[index] = flags[index] or Markup.TITLE
    orders = _sort_orders(targets, page)
    flags = [one | Markup.NOFOLLOW * (url in orders) for url, one in zip(targets, flags, strict=True)]
    return [link._replace(kind=link.kind | one) if one else link for link, one in zip(links, flags, strict=True)]


def _sort_orders(targets: Sequence[str], page: str) -> set[str]:
    """An application may save the order for its user. A link that only passes the current order on has none like it."""
    own = {url for url in (page, *targets) if url and urls.without_query(url) == urls.without_query(page)}
    views = Counter(map(without_state, own))
    sorting = (url for url in own - {page} if any(name in PARAMETERS["sorting"] for name, _ in parameters(url)))
    return {url for url in sorting if views[without_state(url)] > 1}


def _flags_of(link: Link) -> int:
    href, need, _, _, text = link
    is_section = not href or href[0] == "#" or (href.partition("#")[2] and "?" not in href)
    return label_flags(text) if text and need & Markup.VISIT and not is_section else 0


def _has_query_or_id(url: str) -> bool:
    return "?" in url or any(part.has_id for part in parts_of(url))


def _kind_of(url: str) -> str:
    """What the URLs of one list's entries share."""
    return without_ids(urls.path_and_query(url)) if _has_query_or_id(url) else urls.parent_of(url)


def _is_title(url: str, page: str, home: str, is_listed: bool, is_only_one: bool) -> bool:
    """A button has the same text for every record, and its URL names what it acts on."""
    if _has_query_or_id(url):
        return is_listed
    parent = urls.parent_of(url).rstrip("/")
    is_top_level = urls.path_of(url).rstrip("/").count("/") == 1 or parent == home.rstrip("/")
    return is_only_one and (is_top_level or (is_listed and parent != page.rstrip("/")))
