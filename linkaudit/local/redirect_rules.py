"""A built site's `_redirects` file, by Netlify's rules. Cloudflare Pages and GitLab Pages read a subset of them."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import takewhile
from operator import attrgetter
from urllib.parse import unquote

from linkaudit.core import urls

# Netlify takes a whole segment for the name, hyphens included. Cloudflare also finds one within a segment.
_PLACEHOLDER = re.compile(r"(?<=/):[A-Za-z][\w-]*(?=/|$)|:[A-Za-z]\w*")
_WILDCARD = re.compile(rf"\*|{_PLACEHOLDER.pattern}")
_STATUS = re.compile(r"([2-5]\d\d)(!?)")
_ADDRESS = ("/", *urls.WEB)
_CONDITIONS = ("country=", "language=", "cookie=", "role=")


class Rule:
    def __init__(self, line: int, source: str, *words: str) -> None:
        """Raises ValueError if the line's words are no rule."""
        source = source if source.startswith(_ADDRESS) else f"/{source}"
        query = list(takewhile(lambda word: "=" in word and not word.startswith(_ADDRESS), words))
        rest, url = list(words[len(query) :]), urls.resolve(source, "https://host")
        if not rest or url is None or "?" in url or source.count("*") > 1:
            raise ValueError(source)
        self.to = "" if _STATUS.fullmatch(rest[0]) else rest.pop(0)  # empty if it only admits a role to the files
        status = _STATUS.fullmatch(rest[0] if rest else "301")
        has_destination = self.to.startswith(_ADDRESS) if self.to else source.endswith("/*") and rest[0].startswith("2")
        if not (has_destination and status):
            raise ValueError(source)
        self.line = line
        self.status, self.is_forced = int(status[1]), bool(status[2])
        self.is_conditional = bool(self.to) and any(word.lower().startswith(_CONDITIONS) for word in rest)
        self.origin = "" if source.startswith("/") else urls.origin_of(url)  # empty for any
        self.path, self.query = urls.path_of(urls.without_fragment(url)), _parameters(query)
        self.names = [":splat" if name == "*" else name for name in _WILDCARD.findall(self.path)]
        self.pattern = _pattern(self.path) if self.names else None  # with a group for each of `names`

    def destination(self, url: str) -> str | None:
        """None unless the rule matches. An empty query in the rule matches any, and the link's query is passed on."""
        match = self.pattern and self.pattern.fullmatch(urls.path_of(url).rstrip("/") + "/")
        if (self.pattern and not match) or self.origin not in ("", urls.origin_of(url)):
            return None
        values = dict(reversed(list(zip(self.names, match.groups(), strict=True)))) if match else {}
        if ":splat" in values and not urls.path_of(url).endswith("/"):
            values[":splat"] = values[":splat"].removesuffix("/")
        query = url.partition("?")[2]
        if self.query:
            given = _parameters(query.split("&"))
            if given.keys() != self.query.keys():
                return None
            for name, wanted in self.query.items():
                if wanted.startswith(":"):
                    values[wanted] = given[name]
                elif wanted != given[name]:
                    return None
        names = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
        to = re.sub(names, lambda name: values[name[0]], self.to) if values else self.to
        address, mark, fragment = to.partition("#")
        if query and address and not self.query and "?" not in address:
            address += f"?{query}"
        return urls.resolve(address + mark + fragment, url)


class RedirectRules:
    def __init__(self, text: str) -> None:
        self._literal: defaultdict[str, list[Rule]] = defaultdict(list)  # by path
        self._patterns: list[Rule] = []
        for number, line in enumerate(text.splitlines()):
            words = list(takewhile(lambda word: not word.startswith("#"), line.split()))
            if len(words) > 1:
                with suppress(ValueError):  # hosts ignore a line that they can't read
                    rule = Rule(number, *words)
                    (self._patterns if rule.pattern else self._literal[_key(rule.path)]).append(rule)

    @property
    def rewrites_unknown_paths(self) -> bool:
        """True if one file is served for many paths, as an application's index.html is."""
        return any(rule.status == 200 and rule.to.startswith("/") and ":" not in rule.to for rule in self._patterns)

    def match(self, url: str, has_file: bool) -> tuple[int, str] | None:
        """The status and destination of the first rule that matches. A file wins over a rule that isn't forced.

        A rule for some visitors only is the last resort: the link works for them.
        """
        rules = [*self._literal.get(_key(urls.path_of(url)), ()), *self._patterns]
        for rule in sorted(rules, key=attrgetter("is_conditional", "line")):
            to = rule.destination(url)
            # Cloudflare tells /a from /a/, so a rule there may lead from one to the other.
            if to is None or (rule.status != 200 and urls.without_fragment(to) == url):
                continue
            return None if has_file and (rule.is_conditional or not rule.is_forced) else (rule.status, to)
        return None


def _key(path: str) -> str:
    return unquote(path).rstrip("/")


def _parameters(pairs: list[str]) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in pairs)


def _pattern(path: str) -> re.Pattern[str]:
    """For a path that ends with a slash."""
    parts = re.split(f"({_WILDCARD.pattern})", path.rstrip("/"))
    regex = "".join(
        ("(.*)" if part == "*" else "([^/]+)") if index % 2 else re.escape(part) for index, part in enumerate(parts)
    )
    return re.compile(regex if path.endswith("*") else f"{regex}/")
