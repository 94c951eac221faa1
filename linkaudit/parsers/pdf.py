"""The links of a PDF, and the destinations in it that a link can name."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import pypdf

from linkaudit.core.flags import LinkKind
from linkaudit.core.models import Document, Link

_MEMORY_BYTES = 2 << 30


def read_pdf(body: bytes) -> Document | None:
    """For a worker, which a damaged file ends. None if it needs a password. A link's line is its page number."""
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    reader = pypdf.PdfReader(io.BytesIO(body))
    if reader.is_encrypted and not reader.decrypt(""):
        return None
    links: list[Link] = []
    for number, page in enumerate(reader.pages, 1):
        found = (address for annotation in _of(page, "/Annots") or () for address in _addresses(annotation))
        addresses = dict.fromkeys(found)  # a link that wraps is two annotations
        links += [Link(address, LinkKind.PAGE, "pdf", number) for address in addresses]
    pages = [f"page={number}" for number in range(1, len(reader.pages) + 1)]
    names = [_text(name).removeprefix("/") for name in reader.named_destinations]
    return Document("pdf", links, [*pages, *names])


def _of(dictionary: Any, key: str) -> Any:
    dictionary = dictionary.get_object() if dictionary is not None else None
    value = dictionary.get(key) if isinstance(dictionary, dict) else None
    value = value.get_object() if value is not None else None
    return None if isinstance(value, pypdf.generic.NullObject) else value


def _text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value).encode(errors="replace").decode()


def _addresses(annotation: Any) -> Iterator[str]:
    action = _of(annotation, "/A") if _of(annotation, "/Subtype") == "/Link" else None
    if (uri := _of(action, "/URI")) and isinstance(uri, str | bytes):
        # A URI is stored as bytes, which pypdf takes for text in one of the encodings of PDF.
        raw = getattr(uri, "original_bytes", b"") if not getattr(uri, "autodetect_utf16", False) else b""
        address = _text(raw or uri).strip("\0 ")
        yield f"http://{address}" if address.lower().startswith("www.") else address  # as viewers do
    elif _of(action, "/S") == "/GoToR" and (file := _of(action, "/F")):
        name, anchor = _of(file, "/UF") or _of(file, "/F") or file, _of(action, "/D")
        if isinstance(name, str | bytes):
            yield _text(name) + (f"#nameddest={quote(_text(anchor))}" if isinstance(anchor, str | bytes) else "")
