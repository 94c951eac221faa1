"""Small functions on text, most of it from a site."""

import re
from collections.abc import Callable, Iterator, Sequence

LINK_TEXT_LENGTH = 200

# C0 and C1 controls, line separators, the marks that reorder a line, and what UTF-8 or XML can't hold.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_STARTS_LIKE_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*"
    rb"<(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|!--)[\s>]",
    re.I,
)
FRONT_MATTER = re.compile(  # not a rule with another below it
    r"""(---|\+\+\+)[ \t\r]*\n(?=(?:\s|\#[^\n]*+)*+(?:[\w"'][^\n:=]*+[:=]|\[[\w.\[]+\]+\r?\n|\1))"""
    r".*?^(?:\1|\.\.\.)[ \t\r]*$",
    re.S | re.M,
)
BARE_URL = r"(?<![A-Za-z\d\[/.=-])(?:https?://(?=\w)|www\.)[^\s<>\[\]`\"|]++"
_SENTENCE_PUNCTUATION = "?!.,:;*_~'"


def starts_like_html(body: bytes) -> bool:
    """The test that browsers apply to a body with no declared type."""
    return _STARTS_LIKE_HTML.match(body) is not None


def text_of(data: bytes, charset: str | None = None) -> str:
    """By its byte order mark, or else `charset`, or else as UTF-8. Other bytes become U+FFFD."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(f"text/plain; charset={charset or 'utf-8'}", data)[1]


def lines_in(text: str) -> Iterator[str]:
    """With their endings. StringIO would copy the text, at four bytes a character."""
    return (line[0] for line in re.finditer(r"(?!\Z)[^\r\n]*+(?:\r\n?|\n|\Z)", text))


def folded(text: str, length: int = LINK_TEXT_LENGTH) -> str:
    return " ".join(text.split())[:length]


def printable(text: str, keep: str = "") -> str:
    """Replace what would act on a terminal."""
    return _CONTROLS.sub(lambda control: control[0] if control[0] in keep else "\ufffd", text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def advice(is_guess: bool) -> str:
    """The word before a suggestion."""
    return "perhaps" if is_guess else "use"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int, show: Callable[[str], str] = str) -> str:
    return ", ".join(map(show, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def without_keys(uri: str) -> str:
    """A storage URI without the login that it may hold. An AWS secret can have slashes."""
    return re.sub(r"://(?:[^/@:]*:.*|[^/]*)@", "://", uri)


def bare_length(url: str) -> int:
    """Without the punctuation of the sentence around it, by the rules of GFM's autolinks."""
    end, unopened = len(url), url.count(")") - url.count("(")
    while url[end - 1] in _SENTENCE_PUNCTUATION or (url[end - 1] == ")" and unopened > 0):
        unopened -= url[end - 1] == ")"
        end -= 1
    return end


def line_count_of(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n"))
