"""The site generator that builds a folder of Markdown, found by its config file."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import cache
from pathlib import Path
from typing import Any

from linkaudit import data
from linkaudit.local.folder import entries_in, text_in


class Generator:
    """An entry of data/markdown.toml, applied to one project's config."""

    def __init__(self, project: Path, rules: dict[str, Any], config: str) -> None:
        self._top = project
        is_below = "subfolder" in rules and not any(project.glob(rules["configs"][0]))
        self.project = project / rules["subfolder"] if is_below else project
        self.rules = rules = data.load("markdown")["defaults"] | rules
        self.sources = self._folders("sources", config) or ([] if rules.get("needs_sources") else [project])
        self.templates = self._folders("templates", config)
        self.static = self._folders("static", config)
        self.traits = {*rules["traits"], *(key for key, sign in rules["traits_if"].items() if re.search(sign, config))}
        self.slugs = ["trimmed", *rules["slugs"], *sorted(self.traits & data.load("markdown")["slugs"].keys())]
        self.bases = sorted(set(re.findall(rules["bases_in"], config)))
        self.layouts = [(kind["files"], _routes_in(config, kind["at"])) for kind in rules["routes"]]

    def _folders(self, kind: str, config: str) -> list[Path]:
        named = re.findall(self.rules[f"{kind}_in"], config) if f"{kind}_in" in self.rules else []
        usual = (path for glob in self.rules[kind] for top in (self.project, self._top) for path in top.glob(glob))
        paths = (Path(os.path.normpath(path)) for path in (*map(self.project.joinpath, named), *usual))
        return list(filter(os.path.isdir, dict.fromkeys(paths)))

    def rewritten(self, text: str, kind: str) -> str:
        for pattern, replacement in self.rules[kind]:
            text = re.sub(pattern, replacement, text)
        return text


def _routes_in(config: str, at: list[list[str]]) -> list[tuple[str, dict[str, str]]]:
    """Each with the parts that a page's path must have."""
    return [(one.expand(route), one.groupdict()) for route, sign in at for one in re.finditer(sign, config)]


@cache
def _config_name(generator: str) -> re.Pattern[str]:
    """Most folders have none, which a regex shows sooner than the globs."""
    globs = data.load("markdown")["generators"][generator]["configs"]
    return re.compile("|".join(translate(glob.partition("/")[0]) for glob in globs))


def generators_in(project: Path) -> Iterator[Generator]:
    names, generators = entries_in(str(project)), data.load("markdown")["generators"]
    for rules in (generators[name] for name in generators if any(map(_config_name(name).match, names))):
        configs = [text for text in texts_in(project, rules["configs"]) if re.search(rules.get("says", ""), text)]
        if configs and (generator := Generator(project, rules, "\n".join(configs))).sources:
            yield generator


def texts_in(folder: Path, globs: Iterable[str]) -> Iterator[str]:
    """Each after a line with the file's name, which may be what identifies the generator."""
    for file in (file for glob in globs for file in folder.glob(glob)):
        if file.is_file() and file.resolve() == file and os.access(file, os.R_OK):
            yield f"{file.name}\n{text_in(file)}"
