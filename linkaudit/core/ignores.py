"""Which files are left unread: those that git ignores, and those that `exclude_path` names."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Ignores(NamedTuple):
    """Lists of patterns, each with the folder that it starts from. A later list overrides an earlier one."""

    specs: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()

    def plus(self, folder: str | Path, lines: Iterable[str]) -> "Ignores":
        from pathspec import GitIgnoreSpec

        patterns: list[Any] = []
        for line in lines:
            with suppress(ValueError):  # git skips a line that it can't read
                patterns += GitIgnoreSpec.from_lines([line]).patterns
        return Ignores((*self.specs, (os.path.join(folder, ""), GitIgnoreSpec(patterns))))  # noqa: PTH118

    def matches(self, path: str, is_folder: bool) -> bool:
        for folder, spec in reversed(self.specs):
            if path.startswith(folder):
                is_ignored = spec.check_file(path.removeprefix(folder) + "/" * is_folder).include
                if is_ignored is not None:
                    return is_ignored
        return False


def excluded_paths(globs: list[str], root: Path) -> Ignores:
    """A glob starts from the working directory, as the user's other paths do, or from the root."""
    ignores = Ignores()
    for folder in dict.fromkeys((root, Path.cwd())) if globs else ():
        starts = (f"{folder.as_posix()}/", "./")
        lines = (glob.strip().replace(os.sep, "/") for glob in globs)
        ignores = ignores.plus(
            folder, (next((f"/{one.removeprefix(s)}" for s in starts if one.startswith(s)), one) for one in lines)
        )
    return ignores
