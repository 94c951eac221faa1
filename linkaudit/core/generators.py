"""The site generator that builds a folder of Markdown, found by its config file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from linkaudit.core import data
from linkaudit.core.folder import entries_in, text_in


@dataclass(frozen=True)
class Generator:
    sources: list[Path]  # the folders of its pages
    slugs: Sequence[str]
    rewrites: Sequence[tuple[str, str]]
    adds_files: bool
    has_labels: bool


def generators_in(project: Path) -> Iterator[Generator]:
    names = entries_in(str(project))
    for rules in data.load("markdown")["generators"].values():
        globs = (one for one in rules["configs"] if any(fnmatchcase(name, one.partition("/")[0]) for name in names))
        files = (file for glob in globs for file in project.glob(glob) if file.is_file() and not file.is_symlink())
        configs = [text for text in map(text_in, files) if re.search(rules.get("says", ""), text)]
        if configs:
            yield _generator(project, rules, "\n".join(configs))


def _generator(project: Path, rules: dict[str, Any], config: str) -> Generator:
    named = re.findall(rules["sources_in"], config) if "sources_in" in rules else []
    folders = (project / name for name in (*named, *rules.get("sources", ())))
    return Generator(
        [folder.resolve() for folder in folders if entries_in(str(folder))] or [project],
        ["trimmed", *rules.get("slugs", ())],
        rules.get("rewrites", ()),
        "adds_files" in rules and re.search(rules["adds_files"], config) is not None,
        rules.get("has_labels", False),
    )
