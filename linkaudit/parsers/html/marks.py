"""What an application's markup says of a link: it leads to no page, has lost its href, or only opens a record."""

from functools import cache

from turbohtml import Element

from linkaudit.core import applications

_NOT_CONTENT = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"
_RUNNING_TEXT = "p, li, dd, td, blockquote, figcaption"
# Menus and pagers leave out the href of the current item.
_CURRENT_ITEM = "[class*=active i], [class*=current i], [class*=disabled i], [class*=selected i], [aria-current]"
_LINK_ATTRIBUTES = {"rel", "target"}


@cache
def _selector(name: str) -> str:
    return ", ".join(filter(None, (getattr(one, name) for one in applications.known())))


def marked_link_selector() -> str:
    return f"{_selector('missing_link')}, {_selector('read_only_link')}"


def is_read_only(anchor: Element) -> bool:
    return anchor.matches(_selector("read_only_link"))


def _is_in_content(anchor: Element) -> bool:
    return anchor.closest(f"{_NOT_CONTENT}, {_selector('interface')}") is None


def is_marked_missing(anchor: Element) -> bool:
    return anchor.matches(_selector("missing_link")) and _is_in_content(anchor)


def has_lost_its_href(anchor: Element) -> bool:
    """For an <a> with no href. One that has an id, a class or a handler is an anchor or a button."""
    if is_marked_missing(anchor):
        return True
    if not _LINK_ATTRIBUTES.issuperset(anchor.attrs) or not any(map(str.isalpha, anchor.text)):
        return False
    parent = anchor.closest(_RUNNING_TEXT)
    is_on_purpose = parent is None or parent.matches(_CURRENT_ITEM) or anchor.closest("pre, code, button, summary")
    return not is_on_purpose and _is_in_content(anchor)
