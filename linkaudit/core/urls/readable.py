"""URLs as a browser's address bar shows them. They are for people to read, and lead to the same place."""

import re
import unicodedata
from urllib.parse import quote, unquote

from ada_url import idna

from linkaudit.core.text import shortened

_HOST = re.compile(r"(?:https?:)?//(?:[^/?#]*@)?([^/?#:]*)")
_NON_ASCII_ESCAPES = re.compile(r"(?:%[89a-f][\da-f])+", re.I)
# By their names, the letters, marks and symbols that draw nothing or look like a slash.
_MISLEADING = re.compile(r"FILLER|VARIATION SELECTOR|JOINER|VOWEL INHERENT|BLANK|NULL|SOLIDUS|SLASH|DIAGONAL")
_WRITTEN_TOGETHER = (
    {"CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA"},
    {"CJK", "HANGUL"},
    {"CJK", "BOPOMOFO"},
)
# Cyrillic and Greek letters that look like Latin ones.
_LIKE_LATIN = re.compile(
    "[-0-9\u0430\u0441\u0501\u0435\u04bb\u0456\u0458\u04cf\u043e\u0440\u051b\u0455\u051d\u0445\u0443"
    "\u03b1\u03b9\u03ba\u03bd\u03bf\u03c1\u03c5]+"
)


def brief(url: str) -> str:
    """For a URL within a sentence."""
    return shortened(readable(url), 120)


def readable(url: str) -> str:
    """Decodes punycode and escaped letters, except where the result could mislead."""
    if "xn--" in url and (host := _HOST.match(url)):
        url = url[: host.start(1)] + _readable_host(host[1]) + url[host.end(1) :]
    return _NON_ASCII_ESCAPES.sub(_decoded, url) if "%" in url else url


def _decoded(escapes: re.Match[str]) -> str:
    text = unquote(escapes[0], errors="surrogateescape")
    spell = str.lower if escapes[0].islower() else str
    return "".join(one if _is_plain(one) else spell(quote(one, errors="surrogateescape")) for one in text)


def _is_plain(character: str) -> bool:
    """It is visible, and is no wide or small form of an ASCII character such as `?`."""
    if not character.isprintable() or _MISLEADING.search(unicodedata.name(character, "")):
        return False
    return not any(one in " /?#@:.%&=\\" for one in unicodedata.normalize("NFKC", character))


def _readable_host(host: str) -> str:
    try:
        name = idna.decode(host)
    except ValueError:
        return host
    labels = name.split(".")
    imitates_latin = labels[-1].isascii() and any(_LIKE_LATIN.fullmatch(one) for one in labels if not one.isascii())
    is_safe = all(map(_has_one_script, labels)) and all(one.isascii() or _is_plain(one) for one in name)
    return name if is_safe and not imitates_latin and idna.encode(name).decode() == host else host


def _has_one_script(label: str) -> bool:
    """The name of a character starts with that of its script."""
    scripts = {unicodedata.name(one, "?").split()[0] for one in label if one not in "-_0123456789"}
    return len(scripts) < 2 or any(scripts <= together for together in _WRITTEN_TOGETHER)
