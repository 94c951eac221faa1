"""Files and folders that hold Markdown, read as a code host shows them."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import filterfalse
from pathlib import Path

from linkaudit import data
from linkaudit.core import limits
from linkaudit.core.urls.site import FOLDER_ORIGIN
from linkaudit.local.folder import PAGE_SUFFIXES, File, FileResponse, Folder, is_built_site, is_document, text_in
from linkaudit.local.generators import Generator, generators_in
from linkaudit.local.git import work_tree_of
from linkaudit.local.gitignore import Ignores, tracked_though_ignored


class Repository(Folder):
    """Only `inputs` are read, and links may lead to anything under the root. Nothing outside it is looked at."""

    rules = None

    def __init__(self, root: Path, home: str, exclude_paths: Sequence[str] = (), inputs: Sequence[Path] = ()) -> None:
        super().__init__(root, home, exclude_paths)
        self.inputs = inputs or [root]
        self._named = set(map(str, inputs))
        self.has_address = not home.startswith(FOLDER_ORIGIN)
        self._readable_files = cache(lambda folder: self.readable_files(folder, _ignores_above(folder, root)))
        self._generators_in = cache(lambda project: list(generators_in(project)))
        self.generator_of = cache(self._generator_of)
        self.top_of = cache(self._top_of)

    def page_urls(self) -> Iterator[str]:
        """A file or a folder that the user names is read even if git ignores it."""
        for path in filterfalse(self.is_excluded, self.inputs):
            if path.is_dir():
                is_built = is_built_site(path)
                for file in self._files_under(path, None if is_built else _ignores_above(path, self.root)):
                    if file.name.lower().endswith(PAGE_SUFFIXES) or (is_document(file.name) and not is_built):
                        yield self.url_of(file)
            else:
                yield self.url_of(path)

    def files_ending(self, folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
        """Those under a folder that can be read, and that git doesn't ignore unless it ignores the whole folder."""
        if folder.is_relative_to(self.root) and folder.resolve() == folder:
            files = (Path(file) for file in self._readable_files(folder) if file.name.lower().endswith(suffixes))
            yield from filter(_can_be_read, files)

    def _may_enter(self, entry: File) -> bool:
        """A code host shows a symlink as the path that it holds, and a submodule as a link to another repository."""
        marks = (".git", *data.load("markdown")["vendored"].get(entry.name, ())) if entry.is_dir() else ()
        # Path.is_file raises in a folder that can't be read.
        return not (entry.is_symlink() or any(os.path.isfile(f"{entry.path}/{one}") for one in marks))  # noqa: PTH113

    def _is_reachable(self, entry: File) -> bool:
        if entry.is_symlink():
            return Path(os.path.realpath(entry)).is_relative_to(self.root) and super()._is_reachable(entry)
        return entry.name != ".git"

    def entry(self, path: str) -> File | None:
        """The file, folder or symlink at a path from the root."""
        *parents, name = path.rstrip("/").split("/")
        return self._entries(directory).get(name) if (directory := self._directory(parents)) else None

    def is_ignored(self, path: Path) -> bool:
        """For a path that is not on disk, and that may be a folder or a page."""
        ignores = _git_ignores(path, self.root)
        names = (*folders_up(path, self.root)[:-1], f"{path}.md", path / "index.md")
        return any(ignores.matches(str(name), not str(name).endswith(".md")) for name in names)

    @cached_property
    def with_excluded(self) -> "Repository":
        """What a build sees."""
        return Repository(self.root, self.home) if self._excluded.patterns else self

    def response_to(self, url: str) -> FileResponse:
        """A folder's page shows its README, and so has that file's anchors."""
        if file := self.file_for(url):
            return FileResponse(200, file)
        names = self.path_of(url) or self.path_of(f"{url}/") or []
        if (directory := self._directory(names)) is None:
            entry = self.entry("/".join(names))
            return FileResponse(200 if entry and (entry.is_symlink() or entry.is_file()) else 404)
        readmes = (one for _, one in sorted(self._entries(directory).items()) if _is_readme(one))
        file = next((one for one in readmes if is_document(one.name)), None) or self._index_of(directory)
        return FileResponse(200, file if file and self._is_reachable(file) and file.is_file() else None)

    def content_type_of(self, file: File) -> str | None:
        return "text/html" if self.is_text(file) else super().content_type_of(file) or "text/plain"

    def is_text(self, file: File) -> bool:
        """Whether it is read for links, and not as HTML. Any file that the user names is read."""
        return is_document(file.name) or (file.path in self._named and not file.name.lower().endswith(PAGE_SUFFIXES))

    def _generator_of(self, folder: Path) -> Generator | None:
        """That of the nearest project which has the folder among its sources."""
        return next(
            (one for one in self.generators_above(folder) if any(map(folder.is_relative_to, one.sources))), None
        )

    def generators_above(self, folder: Path) -> Iterator[Generator]:
        return (one for project in folders_up(folder, self.root) for one in self._generators_in(project))

    def _top_of(self, folder: Path) -> Path:
        """Where `/x` starts. The root may hold several repositories."""
        return next(filter(is_repository, folders_up(folder, self.root)), self.root)


def folders_up(folder: Path, root: Path) -> list[Path]:
    """The folder, and each above it as far as the root."""
    return [folder, *folder.parents[: len(folder.parts) - len(root.parts)]]


def is_repository(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in data.load("markdown")["repository_marks"])


def _can_be_read(file: Path) -> bool:
    return os.access(file, os.R_OK) and file.stat().st_size <= limits.PAGE_BYTES


def _is_readme(file: File | Path) -> bool:
    return file.name.lower().rsplit(".", 1)[0] == "readme"


def _ignores_above(path: Path, root: Path) -> Ignores:
    """Empty if they ignore the path itself."""
    ignores = _git_ignores(path, root)
    return Ignores() if ignores.covers(path) else ignores


def _git_ignores(path: Path, root: Path) -> Ignores:
    ignores, above = Ignores(), reversed(folders_up(path, root)[1:])
    for folder, file in ((root, root / ".git/info/exclude"), *((one, one / ".gitignore") for one in above)):
        if file.is_file() and not file.is_symlink():
            ignores = ignores.plus(folder, text_in(file).splitlines())
    return ignores


def root_for(inputs: Sequence[Path], exclude_paths: Sequence[str]) -> Path | None:
    """The root of the repository that holds the inputs; None if they are one folder that has no Markdown to read."""
    common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in inputs]))
    is_one_folder, here = list(inputs) == [common], Path.cwd()
    if is_one_folder and is_built_site(common):
        return None
    root = next(filter(is_repository, (common, *common.parents)), None)
    if root is None:
        is_project = not is_one_folder or any(map(_is_readme, here.iterdir())) or any(generators_in(here))
        root = here if common.is_relative_to(here) and is_project else common
    if not is_one_folder:
        return root
    is_ignored = _git_ignores(common, root).covers(common)
    if is_ignored and str(common) not in tracked_though_ignored(work_tree_of(common.parent)):
        root = common
    return root if any(map(is_document, Repository(root, "", exclude_paths, inputs).page_urls())) else None


def joined(folder: str, name: str) -> str:
    """For paths from the root, which is the empty path."""
    path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")) or ".")
    return "" if path == "." else path
