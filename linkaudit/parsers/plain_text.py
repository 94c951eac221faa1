"""A short response in plain text or JSON, which may be an error message."""

import zlib

from linkaudit.core.models import Document, PageFeatures
from linkaudit.core.text import folded, text_of
from linkaudit.parsers.phrases import mentions_missing, word_hashes


def read_message(body: bytes, charset: str | None, is_json: bool) -> Document:
    text = text_of(body, charset)
    features = PageFeatures(length=len(text), digest=zlib.crc32(body), says_missing=mentions_missing(text), bare=True)
    # Different records have the same keys, and words with digits are not compared.
    if (words := word_hashes(text)) and (features.says_missing or not is_json):
        features.heading, features.words = folded(text), sorted(words)
    return Document("text", features=features)
