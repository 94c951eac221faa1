"""Which files are left unread: those that git ignores, and those that `exclude_path` names."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from linkaudit.local.git import git

_TOKEN = re.compile(r"(?P<any_depth>(?<![^/])\*\*(?:/|$))|\*+|\\.|\[[!^]?\]?[^\]]*\]|.", re.S)


class _Pattern(NamedTuple):
    folder: str  # that it starts from, with a slash
    regex: re.Pattern[str]
    is_negated: bool
    is_for_folders: bool


class Ignores(NamedTuple):
    """Patterns in .gitignore syntax. As in git, each is about one entry, and a walk doesn't enter an ignored folder.

    pathspec's also match all that is in a folder, which gives other results than git for `!*/` and its like.
    """

    patterns: tuple[_Pattern, ...] = ()

    def plus(self, folder: str | Path, lines: Iterable[str]) -> "Ignores":
        patterns, start = list(self.patterns), Path(folder).as_posix().rstrip("/") + "/"
        for line in lines:
            line = line.rstrip(" ") + " " * line.rstrip(" ").endswith("\\")
            if line and not line.startswith("#"):
                with suppress(re.error):  # git skips a line that it can't read
                    regex = _regex(line.removeprefix("!").removesuffix("/"))
                    patterns.append(_Pattern(start, regex, line.startswith("!"), line.endswith("/")))
        return Ignores(tuple(patterns))

    def matches(self, path: str, is_folder: bool) -> bool:
        path = path.replace(os.sep, "/")
        for folder, regex, is_negated, is_for_folders in reversed(self.patterns):
            if is_folder >= is_for_folders and path.startswith(folder) and regex.fullmatch(path, len(folder)):
                return not is_negated
        return False

    def covers(self, path: Path) -> bool:
        """True if the path or a folder above it matches."""
        return bool(self.patterns) and any(self.matches(str(one), one.is_dir()) for one in (path, *path.parents))


def _regex(glob: str) -> re.Pattern[str]:
    def translated(token: re.Match[str]) -> str:
        text = token[0]
        if token["any_depth"]:
            return "(?:.*/)?" if text.endswith("/") else ".+"
        if text.startswith(("*", "?")):
            return "[^/]" if text == "?" else "[^/]*"
        if text.startswith("[") and len(text) > 2:
            members = re.sub(r"[\[&~|]", r"\\\g<0>", text[1:])
            return "(?!/)[" + ("^" + members[1:] if members.startswith("!") else members)
        return re.escape(text[-1])

    return re.compile(_TOKEN.sub(translated, glob.removeprefix("/") if "/" in glob else f"**/{glob}"), re.S)


def tracked_though_ignored(top: Path | None) -> set[str]:
    """The files of a work tree that a pattern matches and git tracks, and their folders. Empty if git can't say."""
    names = git(top, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    paths = map(Path, filter(None, names.split("\0")))
    return {str(top / one) for path in paths for one in (path, *path.parents[:-1])} if top else set()


def excluded_paths(globs: list[str], root: Path) -> Ignores:
    """A glob starts from the working directory, as the user's other paths do, or from the root."""
    ignores = Ignores()
    for folder in dict.fromkeys((root, Path.cwd())) if globs else ():
        start = re.compile(rf"^(?:{re.escape(folder.as_posix())}|\.)/")
        ignores = ignores.plus(folder, (start.sub("/", glob.strip().replace(os.sep, "/")) for glob in globs))
    return ignores
