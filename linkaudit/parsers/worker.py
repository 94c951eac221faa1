"""The second process that parses pages, and the messages that it exchanges with the audit."""

import gc
import marshal
import pickle
import socket
from typing import Any

from linkaudit.core.models import Document, PageFeatures
from linkaudit.core.packed_links import ParsedLinks, hrefs_and_kinds, packed

LENGTH_BYTES = 4


def _framed(data: bytes) -> bytes:
    return len(data).to_bytes(LENGTH_BYTES) + data


def document_from(data: bytes) -> Document:
    links, anchors, features, *rest = marshal.loads(data)
    return Document("page", ParsedLinks(*links), anchors, PageFeatures(**features), *rest)


def _fields_of(page: Document) -> tuple[Any, ...]:
    links = (*hrefs_and_kinds(page.links), packed(page.links))
    rest = (page.base, page.encoding, page.markdown, page.hidden_values, page.messages)
    return links, page.anchors, vars(page.features), *rest


def serve() -> None:
    """Each message is a pickled function that returns a page. It ends when its parent closes the socket, or dies."""
    gc.set_threshold(100_000)
    import linkaudit.parsers.html.page  # noqa: F401  so that it is ready when it says so

    connection = socket.socket(fileno=0)
    source = connection.makefile("rb")
    connection.sendall(_framed(b""))
    while source.peek(1):
        connection.sendall(_framed(marshal.dumps(_fields_of(pickle.load(source)()))))
