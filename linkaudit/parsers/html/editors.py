"""Signs that a short page is a tool, such as a notepad, which may work under any name."""

import re

from turbohtml import Element, Node

from linkaudit import data
from linkaudit.core import urls

_EDITORS = data.load("vendors")["editors"]
_CONTACT_FIELD = "input:is([type=email i], [name*=mail i])"
_CONTAINER = ":is(div, section, pre)[id]:empty"
_LOADS_CONTENT = re.compile(r"location\.(?:pathname|href|search)|document\.URL|\bfetch\(|WebSocket|XMLHttpRequest")


def has_editor(main: Node) -> bool:
    """A form that asks for an address is for comments or mail."""
    return bool(main.select_one(_EDITORS)) and not main.select_one(_CONTACT_FIELD)


def is_filled_by_script(main: Node, scripts: list[Element], code: str, base: str, is_bare: bool) -> bool:
    """Error pages have scripts too: the site's own for its menu, and another host's for statistics."""
    if _LOADS_CONTENT.search(code) or main.select_one(_CONTAINER):
        return True
    sources = (urls.resolve(source, base) or "" for script in scripts if (source := script.attr("src")))
    return is_bare and any(source.startswith(urls.resolve("/", base) or base) for source in sources)
