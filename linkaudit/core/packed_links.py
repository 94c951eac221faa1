"""A document's links as compressed columns, in frames, so that a huge sitemap is never unpacked all at once."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, islice
from typing import Any

import orjson  # several times as fast as the json module

from linkaudit.core.models import Link, new_link

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZstdError = zstd.ZstdError
_LINKS_PER_FRAME = 20_000
_compressor = zstd.ZstdCompressor(1)


class PackedLinks(Sequence[Link]):
    def __init__(self, data: bytes, length: int) -> None:
        self.data = data
        self._length = length

    @classmethod
    def of(cls, links: Iterable[Link]) -> "PackedLinks":
        frames = [(_frame(part), len(part)) for part in in_parts(links)]
        return cls(b"".join(frame for frame, _ in frames) or _frame([]), sum(length for _, length in frames))

    @cached_property
    def _links(self) -> list[Link]:
        return list(unpacked(self.data))

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Link]:
        return unpacked(self.data)

    def __getitem__(self, index: Any) -> Any:
        return self._links[index]


class ParsedLinks(PackedLinks):
    """From the parser process. It sends the two columns that the crawl needs, so that no `Link` need be built."""

    def __init__(self, hrefs: Sequence[str], kinds: Sequence[int], data: bytes) -> None:
        super().__init__(data, len(hrefs))
        self.hrefs = hrefs
        self.kinds = kinds

    def __iter__(self) -> Iterator[Link]:
        return iter(self._links)  # several checks go through a page's links


def in_parts(links: Iterable[Link]) -> Iterator[list[Link]]:
    rest = iter(links)
    while part := list(islice(rest, _LINKS_PER_FRAME)):
        yield part


def hrefs_and_kinds(links: Sequence[Link]) -> tuple[Sequence[str], Sequence[int]]:
    if isinstance(links, ParsedLinks):
        return links.hrefs, links.kinds
    return [link[0] for link in links], [link[1] for link in links]


def _frame(links: list[Link]) -> bytes:
    """Columns are smaller than rows, and quicker to read back."""
    return compressed(list(zip(*links, strict=True)))


def compressed(value: object) -> bytes:
    return _compressor.compress(orjson.dumps(value), zstd.ZstdCompressor.FLUSH_FRAME)


def decompressed(frame: bytes) -> Any:
    return orjson.loads(zstd.decompress(frame))


def packed(links: Sequence[Link]) -> bytes:
    return (links if isinstance(links, PackedLinks) else PackedLinks.of(links)).data


def unpacked(data: bytes, chosen: bytes | None = None) -> Iterator[Link]:
    """`chosen` has a byte for each link, which is 0 for one to leave out."""
    rows = chain.from_iterable(zip(*decompressed(frame), strict=True) for frame in _frames_in(data))
    return map(new_link, rows if chosen is None else compress(rows, chosen))


def _frames_in(data: bytes) -> Iterator[bytes]:
    while data:
        size = zstd.get_frame_size(data)
        yield data[:size]
        data = data[size:]
