"""The public address of a built site, as its pages' canonical links give it."""

import re
from collections import Counter
from contextlib import suppress
from html import unescape
from itertools import islice
from pathlib import Path

from linkaudit.core import urls
from linkaudit.core.text import text_of
from linkaudit.core.urls.addresses import known_addresses
from linkaudit.core.urls.site import FOLDER_ORIGIN
from linkaudit.local.folder import Folder

_PAGES_READ = 20
_BYTES_READ = 256 * 1024
_CANONICAL = re.compile(r"""<link\b(?=[^<>]*\brel=["']?canonical\b)[^<>]*\bhref=["']?(https?://[^\s"'<>]+)""", re.I)


def canonical_base(root: Path) -> str | None:
    """The one that most of the first pages name. A page that was first published elsewhere names another."""
    folder, bases, pages = Folder(root, f"{FOLDER_ORIGIN}/"), Counter[str](), 0
    for url in islice(folder.page_urls(), _PAGES_READ):
        with suppress(OSError), Path(folder.file_for(url) or root).open("rb") as file:
            pages += 1
            found = _CANONICAL.search(text_of(file.read(_BYTES_READ)))
            canonical, path = (_bare(one or "") for one in (found and urls.from_typed(unescape(found[1])), url))
            if canonical and canonical.endswith(path := path.removeprefix(FOLDER_ORIGIN)):
                bases[f"{canonical.removesuffix(path)}/"] += 1
    # A preview's address, such as localhost, would let the folder's links reach private addresses.
    public = (base for base in bases if known_addresses(urls.hostname_of(base)) is None)
    return next((base for base in public if 2 * bases[base] > pages), None)


def _bare(url: str) -> str:
    """The same for `/a`, `/a/`, `/a.html` and `/a/index.html`."""
    return re.sub(r"(?:/index)?\.html?$|/$", "", url)
