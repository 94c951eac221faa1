"""Whether requesting a link might change something: log out, delete a record, fill a cart."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from urllib.parse import unquote, unquote_plus

from linkaudit import data
from linkaudit.core import applications, urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Failure, FailureCode, FetchResult, Link
from linkaudit.core.secrets import REDACTED, is_long_and_random

NEEDS_LOGIN = Failure(FailureCode.UNSAFE, "may change something, and can't be checked without the login")

_DATA = data.load("actions")
_WORDS = {name: frozenset(value.split()) for name, value in _DATA.items() if isinstance(value, str)}
_DOUBTFUL_PATTERN = re.compile("|".join(_DATA["doubtful_patterns"]))
_UNSAFE_PATTERN = re.compile("|".join(chain(_DATA["unsafe_patterns"], *(one.unsafe for one in applications.known()))))
_READ_ONLY_ENDINGS = tuple(one.read_only_ending for one in applications.known() if one.read_only_ending)
_CSRF_NAME = re.compile("|".join(_WORDS["csrf_parameters"]))
_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")
_EXTENSION = re.compile(r"\.\w{1,6}$")
_DATE_PATH = re.compile(r"/(?:19|20)\d\d/\d\d/")
_RECORD_ID = re.compile(r"\d+|[0-9a-f-]{16,}", re.I)
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;#]*)=([^&;#]+)")
_HOST_OR_WORD = re.compile(r"^\s*(?:\w+:)?//[^/?#]*|[A-Za-z0-9]{16,}")
_SIGN_OUT_HREF = re.compile(r"(?:log|sign)[-_]?(?:out|off)(?![\w-]|\.html)", re.I)
_STATIC_PAGES = (".html", ".htm", ".md")
_MAX_ACTION_WORDS = 3
_MAX_LABEL_LENGTH = 40


class Risk(IntEnum):
    SAFE = 0
    DOUBTFUL = 1  # requested without the login
    UNSAFE = 2  # not requested


class _Verb(IntEnum):
    NONE = 0
    WEAK = 1
    STRONG = 2
    SIGN_OUT = 3


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def _key(text: str) -> str:
    return "".join(_words(text))


@lru_cache(maxsize=4096)
def _verb_in(text: str) -> _Verb:
    """For a short name that starts or ends with a verb, such as `deleteUser` or `account/sign_out`."""
    words = _words(text)
    if len(words) > _MAX_ACTION_WORDS + 1:
        return _Verb.NONE
    joined = ["".join(words[:2]), "".join(words[-2:]), "".join(words)]
    if _WORDS["sign_out"].intersection([*joined[1:], *words[-1:]]):
        return _Verb.SIGN_OUT
    if len(words) > _MAX_ACTION_WORDS:
        return _Verb.NONE
    ends = {*joined, *words[:1], *words[-1:]}
    if len(words) == 2 and words[0] in _WORDS["sign_out"]:
        return _Verb.SIGN_OUT
    return _Verb.STRONG if ends & _WORDS["verbs"] else _Verb.WEAK if ends & _WORDS["weak_verbs"] else _Verb.NONE


def has_verb(path: str) -> bool:
    return any(_verb_in(_EXTENSION.sub("", segment)) for segment in unquote(path).split("/"))


@lru_cache(maxsize=4096)
def label_flags(text: str) -> int:
    """The `Markup` flags for a link whose text is only "Sign out", or only a verb."""
    key = _key(re.split(r"(?<=\w)\s*[(\[]", text)[0]) if len(text) <= _MAX_LABEL_LENGTH else ""  # "Log out (ann)"
    if key in _WORDS["sign_out"]:
        return Markup.SIGN_OUT_LABEL
    return Markup.ACTION_LABEL if key in _WORDS["verbs"] or key in _WORDS["weak_verbs"] else 0


def is_loaded(need: int) -> bool:
    """Every visitor's browser requests it without a click, and with their login."""
    return need & (Markup.LOAD | Markup.VISIT) == Markup.LOAD


def has_sign_out_link(links: Iterable[Link]) -> bool:
    return any(link.kind & Markup.SIGN_OUT_LABEL or _SIGN_OUT_HREF.search(link.href) for link in links)


def is_signed_in(result: FetchResult) -> bool:
    return result.document is not None and has_sign_out_link(result.document.links)


def admin_area_of(url: str) -> str | None:
    """The path up to its first segment with a name such as `admin`."""
    segments = urls.path_of(url).split("/")
    for index, segment in enumerate(segments):
        stem = re.sub(r"\.(?:php|aspx?|jsp|cgi)$", "", segment.lower())
        key = re.sub(r"[-_]", "", stem)
        if key in _WORDS["manuals"]:
            return None
        last_word_of_script = re.split("[-_]", stem)[-1] if stem != segment.lower() else ""
        if key in _WORDS["admin_areas"] or last_word_of_script in _WORDS["admin_areas"]:
            return "/".join(segments[: index + 1])
    return None


def risk_of(url: str, need: int, *, has_login: bool, start_admin_area: str | None = None) -> Risk:
    """`need` has what the markup of its links shows. `has_login` says whether we have credentials for the URL."""
    return next((risk for _, risk, applies in risk_rules(url, need, has_login, start_admin_area) if applies), Risk.SAFE)


def risk_rules(url: str, need: int, has_login: bool, start_area: str | None) -> Iterator[tuple[str, Risk, object]]:
    """Each rule's name, its risk, and whether it applies. The first that applies decides."""
    yield "start URL", Risk.SAFE, need & Need.START_URL
    yield "only sent by a script", Risk.UNSAFE, need & Markup.NOT_GET and not need & (Need.CHECK_SOFT_404 | Markup.LOAD)
    yield "redacted token", Risk.UNSAFE, REDACTED in url
    yield "known action", Risk.UNSAFE, _UNSAFE_PATTERN.search(unquote(urls.path_and_query(url)).lower())

    if need & Markup.READ_ONLY and (address := urls.without_query(url)).endswith(_READ_ONLY_ENDINGS):
        url, need = urls.parent_of(address) + url.removeprefix(address), need & ~Markup.ACTION_LABEL  # without its verb
    pairs = (pair.partition("=") for pair in re.split("[&;]", url.partition("?")[2]) if pair)
    parameters = [(unquote_plus(name), unquote_plus(value)) for name, _, value in pairs]
    verbs = {_parameter_risk(name, value, need, len(parameters)) for name, value in parameters}
    verbs.update(_path_risks(url, parameters, need, has_login))
    is_file = urls.is_download(url)
    is_document = is_file or url.endswith(_STATIC_PAGES)
    yield "strong verb", Risk.UNSAFE, Risk.UNSAFE in verbs
    yield "confirmation", Risk.UNSAFE, need & Markup.CONFIRM and has_login and not is_document
    yield "sign-out label", Risk.UNSAFE, need & Markup.SIGN_OUT_LABEL and not is_document
    has_csrf_token = any(_CSRF_NAME.search(_key(name)) for name, _ in parameters)
    yield "CSRF token", Risk.UNSAFE, has_csrf_token and (has_login or not is_loaded(need))
    yield "loaded by the page", Risk.SAFE, is_loaded(need)

    has_signs = Risk.DOUBTFUL in verbs or _has_weak_markup(url, need, is_document)
    has_token = not is_file and any(_is_token(name, value) for name, value in parameters)
    is_signed = has_token and _is_signed_download(url, parameters)
    area = admin_area_of(url) if has_login and not is_file else None
    is_admin = area not in (None, start_area)
    yield "other token", Risk.UNSAFE, has_token and not is_signed and (has_login or has_signs)
    yield "top-level admin area", Risk.UNSAFE, is_admin and (area or "").count("/") == 1 and not is_document
    yield "other admin area", Risk.DOUBTFUL, is_admin
    yield "weak verb or markup", Risk.DOUBTFUL, has_signs
    yield "signed download", Risk.DOUBTFUL, is_signed or (has_token and urls.names_a_file(url))
    yield "known switch", Risk.DOUBTFUL, has_login and _DOUBTFUL_PATTERN.search(urls.path_and_query(url).lower())


def _path_risks(url: str, parameters: list[tuple[str, str]], need: int, has_login: bool) -> Iterator[Risk]:
    if need & Markup.LOAD and urls.names_a_file(url):
        return
    path = unquote(urls.path_of(url))
    segments = [segment.partition(";")[0] for segment in path.strip("/").split("/")]
    for index, segment in enumerate(segments):
        stem = _EXTENSION.sub("", segment)
        if segment.isdigit() or not (verb := _verb_in(stem)):
            continue
        before, after = segments[:index], segments[index + 1 :]
        is_titled = need & Markup.TITLE and not (parameters or any(map(_RECORD_ID.fullmatch, before[-1:] + after[:1])))
        if verb == _Verb.WEAK and is_titled:
            continue
        is_dated, is_file = _DATE_PATH.search(path) is not None, urls.is_download(url)
        follows_id = bool(before) and not is_dated and _RECORD_ID.fullmatch(before[-1]) is not None
        is_static = segment.lower().endswith(_STATIC_PAGES) or is_file
        is_script = stem != segment and not is_static
        is_phrase = len(_words(stem)) > 1 and verb != _Verb.SIGN_OUT  # it may be a title: /12/delete-branches
        names_record = (
            (follows_id and not is_phrase)
            or any(_RECORD_ID.fullmatch(part) or is_long_and_random(part) for part in after[:1])
            or any(name.lower().endswith("id") for name, _ in parameters)
            or (not before and len(after) == 1 and not is_phrase)  # /unsubscribe/ann
        )
        is_title = not after and (is_dated or (bool(before) and _key(before[-1]) in _WORDS["manuals"]))
        is_a_name = stem.lower() in _WORDS["nouns"] or (is_phrase and not (names_record or is_script))
        if verb >= _Verb.STRONG and (names_record or (is_script and not is_phrase)):
            yield Risk.DOUBTFUL if (is_static and not parameters) or is_file else Risk.UNSAFE
        elif is_file:
            continue
        elif verb == _Verb.SIGN_OUT:
            is_in_manual = not _WORDS["manuals"].isdisjoint(map(_key, before))
            yield Risk.DOUBTFUL if is_title or is_in_manual or (is_static and not has_login) else Risk.UNSAFE
        elif follows_id or need & Markup.NOFOLLOW:
            yield Risk.DOUBTFUL
        elif verb == _Verb.WEAK and is_a_name:
            continue
        elif names_record or is_script or not (is_title or is_static):
            yield Risk.DOUBTFUL


def _parameter_risk(name: str, value: str, need: int, count: int) -> Risk:
    key = _key(name)
    if key in _WORDS["text_parameters"]:
        return Risk.SAFE
    if _verb_in(name) >= _Verb.STRONG and (len(_words(name)) == 1 or key in _WORDS["verbs"] or value.isdigit()):
        return Risk.UNSAFE
    verb = _verb_in(value)
    if key in _WORDS["action_parameters"] or _words(name)[-1:] == ["action"]:
        if verb >= _Verb.STRONG:
            return Risk.UNSAFE
        if not value or (_words(value) or [""])[-1] in _WORDS["views"]:
            return Risk.SAFE
        return Risk.UNSAFE if verb and need & Markup.NOFOLLOW else Risk.DOUBTFUL
    if verb == _Verb.SIGN_OUT or (verb == _Verb.STRONG and count > 1 and _key(value) in _WORDS["verbs"]):
        return Risk.UNSAFE
    return Risk.DOUBTFUL if verb or _verb_in(name) else Risk.SAFE


def _has_weak_markup(url: str, need: int, is_document: bool) -> bool:
    if need & (Markup.CONFIRM | Markup.SIGN_OUT_LABEL):
        return True
    if need & Markup.NOFOLLOW and "?" in url and not urls.is_download(url):
        return True
    if need & (Markup.ACTION_LABEL | Markup.TITLE) != Markup.ACTION_LABEL or is_document:
        return False
    return any(map(_RECORD_ID.fullmatch, urls.path_of(url).split("/"))) or bool(re.search(r"=\d+(?:&|$)", url))


def is_signature(name: str) -> bool:
    """For a parameter whose name says that it may sign a download. `risk_of` decides whether its link is requested."""
    return not _WORDS["token_parameters"].isdisjoint(_words(name)[-1:])


def _is_token(name: str, value: str) -> bool:
    if _CSRF_NAME.search(_key(name)) or is_long_and_random(name):  # Joomla's token is the name
        return True
    is_cursor = not {"page", "next", "continuation"}.isdisjoint(_words(name))
    return bool(value) and is_signature(name) and not is_cursor


def _is_signed_download(url: str, parameters: list[tuple[str, str]]) -> bool:
    is_signed = any(_key(name).endswith(("sig", "signature", "expires")) for name, _ in parameters)
    names_file = any(urls.names_a_file(f"http://host/{value}") for _, value in parameters)
    return is_signed or names_file or not _WORDS["downloads"].isdisjoint(_words(urls.path_and_query(url)))


@lru_cache(maxsize=256)  # each page has the same stylesheets
def without_tokens(href: str) -> str:
    """For a link that is not requested. The result is as unsafe as the original."""
    href = _HOST_OR_WORD.sub(lambda word: REDACTED if is_long_and_random(word[0]) else word[0], href)
    return _PARAMETER.sub(lambda pair: f"{pair[1]}={REDACTED}" if _is_token(pair[1], pair[2]) else pair[0], href)
