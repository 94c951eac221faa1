"""The places where a made-up value is requested.

A place is a URL with braces for one value, and the value's shape in them: `/topic/{0}` for a number, `/file/{xxxx}`
for hex digits, and `/shop/{}.html` or `/view?title={}` for a name.
"""

import re
import secrets
from typing import NamedTuple
from uuid import uuid4

from linkaudit.core import urls
from linkaudit.core.models import PageFeatures
from linkaudit.core.urls.patterns import PARAMETERS, Part, ids_in, parts_of, pattern_of

_ENDING = re.compile(r"(?:\.(?:s?html?|php|aspx?|jsp))?$")
_DATE_OR_VERSION = re.compile(r"/(?:(?:19|20)\d\d(?:[/-]\d\d?){0,2}|v\d+|v?\d+(?:\.(?:\d+|x))+)(?=/)")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:(?:[-_/]\d\d?){1,2}|[01]\d[0-3]\d)(?!\d)")
_SLUG = re.compile(r"(?<![\w%])(?:(?:[a-z]|%[\da-f]{2})+[-+]){2,}(?:[a-z]|%[\da-f]{2})+(?![\w%]|[^{]*})", re.I)
_UUID = re.compile(r"x{8}(?:-x{4}){3}-x{12}", re.I)
_ROUTE = re.compile(r"[a-z]\w*(?:/\w+)+", re.I)  # a path in a query, as in ?q=node/7
ANY_SLUG = "made-up-linkaudit-slug"  # so that records with titles in their URLs share a place
_IDS_PROBED = 3
_PASSED_ON = PARAMETERS["tracking"] | PARAMETERS["state"]


def root_of(url: str) -> str:
    return urls.origin_of(url) + "/{}"


def places_in(url: str) -> dict[str, str]:
    """Each with the URL's value for it. The name that ends the path comes last."""
    address, _, query = url.partition("?")
    pairs = [(pair.partition("=")[0].lower(), pair) for pair in query.split("&") if pair]
    found = {}
    # A search that finds nothing says so, whatever the other values are.
    names = {name for name, pair in pairs if not _ROUTE.fullmatch(pair.partition("=")[2])}
    if not ("{" in query or urls.names_a_file(url) or names & PARAMETERS["searching"]):
        kept = "&".join(pair for name, pair in pairs if name not in _PASSED_ON)
        url = f"{address}?{kept}" if kept else address
        dates = {index for date in _DATE.finditer(url, len(urls.origin_of(url))) for index in range(*date.span())}
        values = [value for part in parts_of(url) for value in _values_in(part) if value.start not in dates]
        found = {_place_of(url, value): value.value for value in values[-_IDS_PROBED:]}
    for last in [*parts_of(address)][-1:]:
        name = last._replace(value=_ENDING.sub("", last.value, count=1))
        if name.value not in found.values() and not re.fullmatch(r"[\d_-]+", name.value):
            found[name.replaced(address, "{}")] = name.value
    return found


def is_record_parameter(name: str) -> bool:
    return name.lower().endswith("id") or name.lower() in PARAMETERS["naming"]


def _values_in(part: Part) -> list[Part]:
    """Those that may pick a record."""
    ids = list(ids_in(part))
    if part.name is None or _ROUTE.fullmatch(part.value):
        return ids
    if is_record_parameter(part.name):
        return ids[:1] or [part] * bool(part.value)
    return ids if [one.value for one in ids] == [part.value] and part.name.lower() not in PARAMETERS["paging"] else []


def _place_of(url: str, part: Part) -> str:
    value = part.value
    if not part.has_id:
        return part.replaced(url, "{}")
    if value.isdecimal():  # a long or padded number may have to keep its length
        shape = "0" * (len(value) if len(value) > 10 or (len(value) > 3 and value[0] == "0") else 1)
    else:
        shape = re.sub(r"[^\W_]", "X" if value.isupper() else "x", value)
    place = part.replaced(url, f"{{{shape}}}")
    start, end = max(place.rfind("/", 0, part.start), 0), len(urls.without_query(place))
    return place if part.name is not None else place[:start] + _SLUG.sub(ANY_SLUG, place[start:end]) + place[end:]


def made_up_url(place: str) -> str:
    shape = place[place.index("{") + 1 : place.index("}")]
    if not shape:
        return url_at(place, f"linkaudit-z{secrets.token_hex(5)}0")  # with a digit, its echo is not counted as a word
    if shape == "0":
        return url_at(place, str(2_000_000_000 + secrets.randbelow(100_000_000)))  # it fits a 32-bit column
    if shape.isdecimal():
        return url_at(place, "8" + "".join(secrets.choice("123456789") for _ in shape[1:]))
    value = str(uuid4()) if _UUID.fullmatch(shape) else re.sub("[xX]", lambda _: secrets.token_hex(1)[0], shape)
    return url_at(place, value.upper() if shape.isupper() else value)


def url_at(place: str, value: str) -> str:
    return place[: place.index("{")] + value + place[place.index("}") + 1 :]


def is_name(place: str) -> bool:
    """True for the name that ends a path. A made-up one stands for every path under its folder."""
    return "{}" in urls.without_query(place)


def section_of(place: str) -> str:
    """Its pattern with the place marked, or for a name, its top-level folder."""
    start = place.partition("{")[0]
    pattern = None if is_name(place) else pattern_of(url_at(place, "0"))
    return f"{pattern.regex} {start.count('/')} {start.count('=')}" if pattern else urls.folders_above(start)[:2][-1]


def names_a_record(folder: str) -> bool:
    """True for /questions/123/, /@ann/ and /page.php/, where the server may ignore whatever follows."""
    return re.search(r"(?<!%)(?<!%\w)[\d@~.]|%40", _DATE_OR_VERSION.sub("", urls.path_of(folder))) is not None


class Probe(NamedTuple):
    """A host's response to a made-up value in `place`."""

    place: str
    url: str
    final_url: str
    status: int | None
    features: PageFeatures | None
    redirect_kind: str = ""  # of its last redirect

    @property
    def name(self) -> str:
        """The made-up value."""
        return self.url[self.place.index("{") :].removesuffix(self.place.partition("}")[2])

    @property
    def shape(self) -> str:
        return self.place[self.place.index("{") + 1 : self.place.index("}")]

    @property
    def folder(self) -> str:
        return urls.folder_of(self.place.partition("{")[0])

    @property
    def is_of_folder(self) -> bool:
        return is_name(self.place)

    @property
    def is_of_host(self) -> bool:
        return self.is_of_folder and self.folder.count("/") == 3

    @property
    def is_soft(self) -> bool:
        """A probe ends in a redirect if it may not request the target."""
        status = self.status or 0
        return 200 <= status < 300 or (300 <= status < 400 and self.was_redirected_away)

    @property
    def was_redirected_away(self) -> bool:
        """A redirect that keeps the made-up name (to https, to a language) says nothing about it."""
        is_in_query = "?" in self.place.partition("{")[0]
        return self.name not in (self.final_url if is_in_query else urls.without_query(self.final_url))
