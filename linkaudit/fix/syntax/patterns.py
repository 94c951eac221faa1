"""Links in the syntaxes of data/sources.toml. No parser for them gives positions within a paragraph."""

import re

from linkaudit import data
from linkaudit.core.text import BARE_URL, bare_length
from linkaudit.fix.syntax.model import Source, WrittenLink, blanked, letters_of


def read_by_patterns(text: str, syntax: str) -> Source:
    rules, links = data.load("sources")["syntax"]["plain"] | data.load("sources")["syntax"][syntax], []
    text = re.sub(rules["hidden"], lambda code: (kept := code["kept"] or "") + blanked(code[0][len(kept) :]), text)
    values = dict(re.findall(rules["variables"], text))
    for match in re.finditer(rules["link"].replace("BARE_URL", BARE_URL), text):
        groups = match.groupdict()
        for kind in filter(groups.get, rules["kinds"]):
            (start, end), traits = match.span(kind), rules["kinds"][kind]
            end = start + bare_length(match[kind]) if kind == "bare" else end
            href = re.sub(rules["wrapping"], "", text[start:end])
            href = re.sub(r"\{([\w-]+)\}", lambda name: values.get(name[1], name[0]), href)
            label = letters_of(groups.get(f"{kind}_text") or href * ("shown" in traits)) or None
            flags = ("attribute" in traits, "argument" in traits, "definition" in traits)
            links.append(WrittenLink(start, end, href, label, *flags, role=groups.get(f"{kind}_role") or ""))
    headings = tuple(heading[1] for heading in re.finditer(rules["heading"], text))
    return Source(links, headings[0] if headings else "", headings)
