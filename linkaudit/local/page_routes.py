"""The routes at which a generator may publish one source file."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from linkaudit.core.text import FRONT_MATTER
from linkaudit.local.generators import Generator

_ENDING = re.compile(r"(?:(?:^|/)index)?(?:\.html?)?$")
# A route needs no more of YAML or TOML than the strings under each top-level key.
_FIELD = re.compile(r"""^["']?(\w++)["']?[ \t]*+[:=](.*+(?:\n(?:[ \t]|- ).*+)*+)""", re.M)
_WORD = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'|\#.*|(?!-\s)([^\s,\[\]>|]++(?:[ ]++[^\s,\[\]\#]++)*+)""")
_DATE = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)")
_PLACEHOLDER = re.compile(r":([a-z_]+)")


def route_key(generator: Generator, route: str) -> str:
    """One spelling for `/a`, `/a/`, `/a.html` and `/a/index.html`, which most hosts serve alike."""
    key = _ENDING.sub("", posixpath.normpath(f"/{route.lstrip('/')}")[1:])
    return key.lower().replace(" ", "-") if "ignores_case" in generator.traits else key


def routes_of(generator: Generator, file: Path, text: str) -> Iterator[str]:
    """Its own route first."""
    fields = dict(_FIELD.findall((FRONT_MATTER.match(text) or [""])[0]))

    def given(kind: str) -> list[str]:
        words = (word for key in generator.rules[kind] for word in _WORD.finditer(fields.get(key, "")))
        return [word[word.lastindex] for word in words if word.lastindex]

    source = max(filter(file.is_relative_to, generator.sources), key=lambda folder: len(folder.parts))
    subject = f"{source.name}/{file.relative_to(source).with_suffix('').as_posix()}"
    match, templates = next((one, at) for files, at in generator.layouts if (one := re.fullmatch(files, subject)))
    date = _DATE.search(fields.get("date", ""))
    parts = (date.groupdict() if date else {}) | {name: part for name, part in match.groupdict().items() if part}
    written, path = parts.get("path", ""), generator.rewritten(parts.get("path", ""), "route_steps")
    for name in given("name_keys")[:1]:
        is_bundle = "bundles" in generator.traits and path.endswith("/index")
        path = posixpath.join(posixpath.dirname(path.removesuffix("/index") if is_bundle else path), name)
    path = route_key(generator, path)
    parts |= dict.fromkeys(generator.rules["name_placeholders"], posixpath.basename(path))
    parts |= {"path": path, "file": route_key(generator, written), "stem": posixpath.basename(written)}
    if own := given("route_keys")[:1]:
        templates = [f":language/{own[0]}", own[0], *(one for one in templates if one.startswith("@"))]
    for template in templates:
        yield route_key(generator, _PLACEHOLDER.sub(lambda name: parts.get(name[1], ""), template))
    for alias in given("alias_keys"):
        yield route_key(generator, posixpath.join(posixpath.dirname(path), alias))
        yield route_key(generator, alias)
