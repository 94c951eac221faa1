"""Links that act when they are requested: logging out, deleting, shopping."""

from __future__ import annotations

import re
from urllib.parse import unquote

from linkaudit.core import urls

_LEAVE = r"(?:(?:log|sign)[-_]?(?:out|off)|abmelden|ausloggen|d[eé]connexion|uitloggen|cerrar[-_]?sesion)"
_ALTER = (
    r"delete|remove|destroy|trash|unsubscribe|deactivate|check[-_]?out"
    r"|add[-_]?to[-_]?(?:cart|basket|bag|wishlist)|(?:empty|clear)[-_]?(?:cart|basket)"
)
_THING = r"account|user|post|item|comment|product|entry|file|all"
_ACTING_SEGMENT = re.compile(
    r"(?:(?:special:)?(?:do|user|account|customer|j_spring_security)[-_]?)?"
    rf"(?:(?P<leave>{_LEAVE})(?:[-_]?(?:user|all|confirm))?|(?:{_ALTER})(?:[-_]?(?:{_THING}))?)(?P<ext>\.\w+)?(?:;.*)?"
)
_CART_ACTION = re.compile(
    r"/(?:cart|basket|wishlist)(?:/?[/?]|\.\w+\?(?:\w+=)?)(?:add|change|update|clear|empty)(?:[/.?&=]|$)"
)
# Words that only an id beside them shows to be an order: /delete_image.php?id=4, /orders/12/cancel, ?del=3
_ACTS_ON_AN_ID = re.compile(
    r"/(?:delete|remove|destroy)[-_]?[a-z]+(?:/\d+/?$|(?:\.\w+|/)?\?(?:.*&)?\w*id=)"
    r"|/\d+/cancel/?(?:\?|$)|[?&]del=\d"
)
_ONLY_A_VIEW = re.compile(r"(?:utm_\w+|highlight|hl|lang|locale|page|tab|version|view)=[^&]*&?")
_ACTING_QUERY = re.compile(
    rf"(?:^|[&;])(?:(?:(?:my)?{_LEAVE}|delete|remove(?:_item)?|unsubscribe|add[-_]?to[-_]?(?:cart|basket|wishlist)"
    r"|replytocom|_wpnonce|sesskey)(?:[=&;]|$)"
    rf"|(?:act|action|cmd|do|mode|op|r|route|task|_method)=(?:\w+[./_-]){{0,3}}(?:{_LEAVE}|{_ALTER}|del|buy_now)(?![a-z])"
    r"|title=special:userlogout)"
)
# WordPress's admin screens write drafts and take edit locks on a plain GET.
_WORDPRESS_ADMIN = re.compile(r"/wp-admin(?:/(?!(?:css|js|images)/|load-(?:styles|scripts)\.php)|$)")
_MANUAL = re.compile(
    r"commands?|docs?|documentation|faq|glossary|guides?|help|how-?to|kb|learn|man|manual|ref|reference|tutorials?|wiki"
)
_SHELF = re.compile(r"articles?|blog|category|news|tags?|topics?")  # what comes right after it is a title
_DATE_PATH = re.compile(r"/(?:19|20)\d\d/\d\d/")
_IDENTIFIER = re.compile(r"\d+|[0-9a-f-]{16,}")
_STATIC = (".html", ".htm", ".md")


def is_unsafe(url: str, on_site: bool) -> bool:
    address = unquote(urls.path_and_query(url)).lower()
    path, _, query = address.partition("?")
    if _ACTING_QUERY.search(query) or _WORDPRESS_ADMIN.search(path):
        return True
    if _CART_ACTION.search(address) or _ACTS_ON_AN_ID.search(address):
        return True
    segments = path.strip("/").split("/")
    for index, segment in enumerate(segments):
        action = _ACTING_SEGMENT.fullmatch(segment)
        if action is None or urls.names_a_file(url):
            continue
        is_dated = _DATE_PATH.search(path) is not None
        has_an_id = not is_dated and any(map(_IDENTIFIER.fullmatch, segments[max(index - 1, 0) : index + 2]))
        takes_input = _ONLY_A_VIEW.sub("", query) or action["ext"] not in (None, *_STATIC)
        if has_an_id or takes_input or segment.startswith("special:"):
            return True
        is_a_title = (
            is_dated
            or any(map(_MANUAL.fullmatch, segments[:index]))
            or (index and _SHELF.fullmatch(segments[index - 1]))
        )
        # We are logged in nowhere else, and there `/actions/checkout` is only a name.
        is_a_name = not action["leave"] and (action["ext"] or (index and not on_site))
        if not (is_a_title or is_a_name):
            return True
    return False
