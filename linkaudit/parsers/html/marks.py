"""What an application's markup says of a link: it leads to no page, has lost its href, or only opens a record."""

from turbohtml import Element

from linkaudit.core import applications

_NOT_CONTENT = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"
_RUNNING_TEXT = "p, li, dd, td, blockquote, figcaption"
# Menus and pagers leave out the href of the current item.
_CURRENT_ITEM = "[class*=active i], [class*=current i], [class*=disabled i], [class*=selected i], [aria-current]"
_LINK_ATTRIBUTES = {"rel", "target"}
_MISSING = ", ".join(one.missing_link for one in applications.known() if one.missing_link)
READ_ONLY = ", ".join(one.read_only_link for one in applications.known() if one.read_only_link)
MARKED = f"{_MISSING}, {READ_ONLY}"
_INTERFACE = ", ".join([_NOT_CONTENT, *(one.interface for one in applications.known() if one.interface)])


def is_marked_missing(anchor: Element) -> bool:
    return anchor.matches(_MISSING) and not anchor.closest(_INTERFACE)


def has_lost_its_href(anchor: Element) -> bool:
    """For an <a> with no href. One that has an id, a class or a handler is an anchor or a button."""
    if is_marked_missing(anchor):
        return True
    if not _LINK_ATTRIBUTES.issuperset(anchor.attrs) or not any(map(str.isalpha, anchor.text)):
        return False
    parent = anchor.closest(_RUNNING_TEXT)
    is_on_purpose = parent is None or parent.matches(_CURRENT_ITEM) or anchor.closest("pre, code, button, summary")
    return not is_on_purpose and not anchor.closest(_INTERFACE)
