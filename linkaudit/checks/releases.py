"""Links to the project's next release, which a changelog has before the tag is pushed."""

import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from linkaudit.checks.context import AuditContext
from linkaudit.core.models import Outcome, Reason, Verdict
from linkaudit.local.remote import tags_in

UNRELEASED = Outcome(Verdict.WARNING, Reason.UNRELEASED, "names the project's newest tag, which is not pushed yet", 404)
_WITH_TAGS = re.compile(
    r"(?:-/)?(?:compare|releases(?:/tag|/download)?|tags|commits|tree|blob|archive(?:/refs/tags)?)/"
)
_TAG = re.compile(r"(.*?)v?(\d{1,9}(?:\.\d{1,9})+)")

_Version = tuple[str, tuple[int, ...]]  # a monorepo's tags start with the name of a package


def _versions(tags: Iterable[str]) -> list[_Version]:
    return [(found[1], tuple(map(int, found[2].split(".")))) for found in map(_TAG.match, tags) if found]


class Releases:
    def __init__(self, context: AuditContext) -> None:
        self._context = context
        self._addresses: list[str] = context.record.options.get("repository", [])

    def is_coming(self, url: str) -> bool:
        """For a link that gets a 404. True if no tag and no other link has a later version."""
        return any(version == self._newest[package] for package, version in self._versions_in(url))

    def _versions_in(self, url: str) -> list[_Version]:
        path = next((unquote(url.removeprefix(one)) for one in self._addresses if url.startswith(one)), "")
        if (start := _WITH_TAGS.match(path)) is None:
            return []
        rest = path[start.end() :]
        return _versions(re.split(r"\.\.\.?", rest.partition("/")[0] if start[0] in ("tree/", "blob/") else rest))

    @cached_property
    def _newest(self) -> dict[str, tuple[int, ...]]:
        targets, folder = self._context.store.targets, self._context.folder
        links = (target.url for prefix in self._addresses for target in targets.under(prefix))
        linked = (version for url in links for version in self._versions_in(url))
        return dict(sorted([*linked, *_versions(tags_in(folder.root) if folder else ())]))
