"""Links that act when they are requested: logging out, deleting, shopping."""

from __future__ import annotations

import re

from linkaudit.core import urls

_LEAVE = r"(?:log|sign)[-_]?(?:out|off)"
_ALTER = (
    r"delete|remove|destroy|trash|unsubscribe|deactivate|check[-_]?out"
    r"|add[-_]?to[-_]?(?:cart|basket|bag|wishlist)|(?:empty|clear)[-_]?(?:cart|basket)"
)
_THING = r"account|user|post|item|comment|product|entry|file|all"
_ACTING_SEGMENT = re.compile(
    rf"(?:(?:do|user|account|customer)[-_]?)?(?:(?P<leave>{_LEAVE})|(?:{_ALTER})(?:[-_]?(?:{_THING}))?)(?P<ext>\.\w+)?"
)
_CART_ACTION = re.compile(r"/(?:cart|basket|wishlist)/(?:add|change|update|clear|empty)(?:[/.]|$)")
_ACTING_QUERY = re.compile(
    rf"(?:^|[&;])(?:(?:{_LEAVE}|delete|remove(?:_item)?|unsubscribe|add[-_]?to[-_]?(?:cart|basket|wishlist)"
    r"|replytocom|_wpnonce|sesskey)(?:[=&;]|$)"
    rf"|(?:act|action|cmd|do|mode|op|task|_method)=(?:\w+[._-])?(?:{_LEAVE}|{_ALTER}|buy_now)(?![a-z]))"
)
# WordPress's admin screens write drafts and take edit locks on a plain GET.
_WORDPRESS_ADMIN = re.compile(r"/wp-admin(?:/(?!(?:css|js|images)/|load-(?:styles|scripts)\.php)|$)")
_READING_SECTION = re.compile(
    r"articles?|blog|category|commands?|docs?|documentation|faq|glossary|guides?|help|how-?to|kb|learn|man|manual"
    r"|news|ref|reference|support|tags?|topics?|tutorials?|wiki|(?:19|20)\d\d"
)
_DATE_PATH = re.compile(r"/(?:19|20)\d\d/\d\d/")
_IDENTIFIER = re.compile(r"\d+|[0-9a-f-]{16,}")


def is_unsafe(url: str) -> bool:
    path, _, query = urls.path_and_query(url).lower().partition("?")
    if _ACTING_QUERY.search(query) or _WORDPRESS_ADMIN.search(path) or _CART_ACTION.search(path):
        return True
    segments = path.strip("/").split("/")
    for index, segment in enumerate(segments):
        action = _ACTING_SEGMENT.fullmatch(segment)
        if action is None or urls.names_a_file(url):
            continue
        neighbours = segments[max(index - 1, 0) : index + 2]
        if any(map(_IDENTIFIER.fullmatch, neighbours)) and not _DATE_PATH.search(path):
            return True
        is_static = action["ext"] in (".html", ".htm", ".md") and not action["leave"] and not query
        if not is_static and not any(map(_READING_SECTION.fullmatch, segments[:index])):
            return True
    return False
