"""What is fixed before an audit's first request."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from linkaudit.core import urls
from linkaudit.core.models import Link, Target
from linkaudit.core.urls.site import Site
from linkaudit.local.folder import Folder
from linkaudit.options import Options
from linkaudit.options.credentials import Credentials
from linkaudit.options.start import Start
from linkaudit.store import Store
from linkaudit.store.audits import AuditRecord


class Mode(Enum):
    NEW = auto()
    RESUME = auto()
    RECHECK = auto()  # a copy of the last audit, whose problems are requested again
    REPORT = auto()  # no request is sent


@dataclass(frozen=True)
class MergeBase:
    """What `since` compares with. The keys are the URLs of pages."""

    # By href, each link's target and whether it worked. Outside links were skipped, and deleted pages have the key "".
    not_ok: dict[str, dict[str, list[tuple[str, bool]]]]
    pages: dict[str, tuple[str | None, set[str]]]  # its URL now, unless it is gone, and the anchors that it had


@dataclass(frozen=True)
class AuditContext:
    options: Options
    start: Start
    site: Site
    folder: Folder | None
    credentials: Credentials
    baseline: dict[str, set[str]]  # the pages that linked to each broken target
    url_lists: dict[str, Sequence[Link]]  # by the name of the file
    mode: Mode
    record: AuditRecord
    store: Store
    remaps: dict[str, Folder]  # by prefix
    merge_base: MergeBase | None = None

    @property
    def source(self) -> Path | None:
        """The folder that the site is built from, as it was typed. None if the audited files are the source."""
        source = self.options.source
        return Path(source) if source and Path(source).resolve() != self.start.folder else None

    def target_at(self, shown_url: str) -> Target | None:
        """For a URL as reports give it."""
        return self.store.targets.find(urls.without_fragment(self.site.from_display(shown_url)))

    def folder_for(self, url: str) -> Folder | None:
        """The folder that answers for a URL in place of a server."""
        if prefix := self.site.prefix_of(url):
            return self.remaps[prefix]
        return self.folder if self.folder and url in self.site else None
