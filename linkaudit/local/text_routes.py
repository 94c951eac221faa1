"""Where a link in reStructuredText or AsciiDoc leads, by the rules of Sphinx, Antora and Asciidoctor."""

import os
import re
from functools import cache, cached_property
from pathlib import Path

from linkaudit.core.flags import Markup
from linkaudit.core.models import Link
from linkaudit.local.folder import text_in
from linkaudit.local.repository import Repository, folders_up
from linkaudit.local.routes import NEEDS_BUILD, Route, Router

_PAGE_ENDINGS = (".rst", ".adoc", ".md", ".ipynb", ".txt", "/index.rst")


@cache
def _names_in(repository: Repository) -> set[str]:
    """The name of each file, and each of Antora's page aliases after "alias:"."""
    files = list(repository.files_ending(repository.root, ("",)))
    lists = (re.findall(r"(?m)^:page-aliases:(.*)", text_in(file)) for file in files if file.suffix == ".adoc")
    aliases = (alias for found in lists for alias in re.findall(r"([\w.-]+?)(?:\.adoc)?\s*(?:,|$)", ",".join(found)))
    return {*(file.name for file in files), *(f"alias:{alias}" for alias in aliases)}


class TextRouter(Router):
    @cached_property
    def _project(self) -> Path | None:
        """The folder of Sphinx's sources, or the Antora module."""
        above = folders_up(self._file.parent, self._repository.root)
        modules = [folder for folder in above[:-2] if folder.parent.name == "modules"]
        config, folders = ("conf.py", above) if self._file.suffix == ".rst" else ("../../antora.yml", modules)
        return next((folder for folder in folders if (folder / config).is_file()), None)

    def route(self, link: Link) -> Route:
        href, element = link.href, link.element
        is_id = element == "xref" and not re.search(r"[#$]|\.adoc$|^\./", href)
        name, mark, fragment = ("#" * is_id + href).partition("#") if link.kind & Markup.VISIT else (href, "", "")
        is_part = element == "xref" and not (self._project and "pages" in self._file.parts)  # of a book or a page
        if re.search(r"[{*]", name) or (not name and is_part and fragment not in self._anchors):
            return self._refused(name + mark + fragment, NEEDS_BUILD)
        if not name or re.match(r"[\w+.-]+:|//" if element == "a" else r"[\w+.-]+://", name):
            return self._linked(name + mark + fragment)
        path = self._named_path(name, element)
        endings = _PAGE_ENDINGS if element in ("doc", "xref") or name.endswith(".html") else ()
        if found := next(filter(self._is_file, [path, *(path.removesuffix(".html") + end for end in endings)]), None):
            return Route(self._repository.url_for(found) + mark + fragment)
        if element == "a" and (name.endswith(_PAGE_ENDINGS) or not (self._project or endings)):
            return self._linked(href)
        # A build may add a folder, and without a project its config may name another one to look in.
        if self._project:
            is_unknown = "/" in path and not self._repository.entry(os.path.split(path)[0])
        else:
            is_unknown = element in ("doc", "download") or Path(path).name in _names_in(self._repository)
        if element == "a" or not path or is_unknown or f"alias:{Path(path).stem}" in _names_in(self._repository):
            return self._refused(href, NEEDS_BUILD)
        return Route(self._repository.url_for(path + ".rst" * (element == "doc")))

    def _named_path(self, name: str, element: str) -> str:
        """Empty for a file of another project."""
        folder = self._project if self._project and name.startswith("/") else self._file.parent
        is_resource = element in ("xref", "image") or (element == "include" and re.search("[$:]", name))
        parts = re.fullmatch(r"(?:([\w-]+):)?(?:(\w+)\$)?(.*)", name)
        if self._project and self._file.suffix != ".rst" and is_resource and parts:
            module, name = self._project.with_name(parts[1] or self._project.name), parts[3]
            family = f"{parts[2] or element.replace('xref', 'page')}s"
            folder = next(filter(Path.is_dir, [module / "assets" / family]), module / family)
            folder = self._file.parent if name.startswith("./") and family in self._file.parts else folder
        path = Path(os.path.normpath(folder / name.lstrip("/")))
        return self._path(path) if not re.search("[:@]", name) and path.is_relative_to(self._repository.root) else ""
