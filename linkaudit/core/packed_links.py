"""A document's links as columns. The crawl needs two of the five, and stores all of them compressed."""

import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import orjson  # several times as fast as the json module

from linkaudit.core.models import Link, new_link

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZstdError = zstd.ZstdError
_compressor = zstd.ZstdCompressor(1)


class PackedLinks(Sequence[Link]):
    """The parser process sends these, so that no `Link` is built unless something asks for one."""

    def __init__(self, hrefs: Sequence[str], kinds: Sequence[int], data: bytes) -> None:
        self.hrefs = hrefs
        self.kinds = kinds
        self.data = data

    @cached_property
    def _links(self) -> list[Link]:
        return unpacked(self.data)

    def __len__(self) -> int:
        return len(self.hrefs)

    def __iter__(self) -> Iterator[Link]:
        return iter(self._links)

    def __getitem__(self, index: Any) -> Any:
        return self._links[index]


def hrefs_and_kinds(links: Sequence[Link]) -> tuple[Sequence[str], Sequence[int]]:
    if isinstance(links, PackedLinks):
        return links.hrefs, links.kinds
    return [link[0] for link in links], [link[1] for link in links]


def packed(links: Sequence[Link]) -> bytes:
    """Columns are smaller than rows, and quicker to read back."""
    if isinstance(links, PackedLinks):
        return links.data
    return _compressor.compress(orjson.dumps(list(zip(*links, strict=True))), zstd.ZstdCompressor.FLUSH_FRAME)


def unpacked(data: bytes, chosen: bytes | None = None) -> list[Link]:
    rows = zip(*orjson.loads(zstd.decompress(data)), strict=True)
    return list(map(new_link, rows if chosen is None else compress(rows, chosen)))
