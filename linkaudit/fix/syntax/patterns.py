"""Links in AsciiDoc, components and plain text, found by the patterns in data/sources.toml."""

import re

from linkaudit import data
from linkaudit.fix.syntax.addresses import BARE_URL, bare_length
from linkaudit.fix.syntax.model import Source, WrittenLink, blanked, letters_of


def read_by_patterns(text: str, syntax: str) -> Source:
    rules, links = data.load("sources")["syntax"][syntax], []
    text = re.sub(rules.get("hidden", "(?!)"), lambda code: code[0] if code.lastgroup else blanked(code[0]), text)
    values = dict(re.findall(rules.get("variables", "(?!)"), text))
    for match in re.finditer(rules["link"].replace("BARE_URL", BARE_URL), text):
        if (found := match.groupdict()).get("address") or found.get("bare"):
            start, end = match.span("bare" if found.get("bare") else "address")
            end = start + bare_length(found["bare"]) if found.get("bare") and text[end : end + 1] != "[" else end
            href = re.sub(r"\{([\w-]+)\}", lambda name: values.get(name[1], name[0]), text[start:end])
            label, role = letters_of(found.get("text") or "") or None, found.get("role") or ""
            links.append(WrittenLink(start, end, href, label, bool(found.get("attribute")), role=role))
    return Source(links, headings=tuple(re.findall(rules.get("heading", "(?!)"), text)))
