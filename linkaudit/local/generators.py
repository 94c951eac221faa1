"""The site generator that builds a folder of Markdown, found by its config file."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase, translate
from functools import cache
from pathlib import Path
from typing import Any

from linkaudit import data
from linkaudit.local.folder import entries_in, text_in


@dataclass(frozen=True, eq=False)
class Generator:
    sources: list[Path]  # the folders of its pages
    slugs: Sequence[str]
    rewrites: Sequence[tuple[str, str]]
    adds_folders: bool
    finds_files: bool
    has_labels: bool
    smart_dashes: bool
    templates: list[Path]  # the folders that may hold its layouts
    theme_anchors: Sequence[str]


@cache
def _config_name() -> re.Pattern[str]:
    """Most folders have none, which one regex shows."""
    globs = (glob for rules in data.load("markdown")["generators"].values() for glob in rules["configs"])
    return re.compile("|".join(translate(glob.partition("/")[0]) for glob in globs))


def generators_in(project: Path) -> Iterator[Generator]:
    names = list(filter(_config_name().match, entries_in(str(project))))
    for rules in data.load("markdown")["generators"].values() if names else ():
        globs = (one for one in rules["configs"] if any(fnmatchcase(name, one.partition("/")[0]) for name in names))
        files = (file for glob in globs for file in project.glob(glob) if _is_plain_file(file))
        configs = [text for text in map(text_in, files) if re.search(rules.get("says", ""), text)]
        if configs and (generator := _generator(project, rules, "\n".join(configs))).sources:
            yield generator


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and path.resolve() == path and os.access(path, os.R_OK)


def _generator(project: Path, rules: dict[str, Any], config: str) -> Generator:
    def found(name: str) -> list[str]:
        return re.findall(rules[name], config) if name in rules else []

    def folders(kind: str) -> list[Path]:
        usual = (path for glob in rules.get(kind, ()) for path in project.glob(glob))
        paths = (Path(os.path.normpath(path)) for path in (*map(project.joinpath, found(f"{kind}_in")), *usual))
        return list(filter(os.path.isdir, paths))

    optional_slugs = (style for word, style in rules.get("slugs_if", {}).items() if word in config)
    return Generator(
        folders("sources") or ([] if rules.get("needs_sources") else [project]),
        ["trimmed", *rules.get("slugs", ()), *optional_slugs],
        rules.get("rewrites", ()),
        bool(found("adds_folders")),
        bool(found("finds_files")),
        rules.get("has_labels", False),
        rules.get("smart_dashes", False),
        folders("templates"),
        rules.get("theme_anchors", ()),
    )
