"""Which broken targets fail a build, and whether they point to a fault in the site's structure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from linkaudit.checks.links import is_missing
from linkaudit.checks.summary import Summary
from linkaudit.core import urls
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.options import Options
from linkaudit.core.options.values import allowance
from linkaudit.core.site import Site
from linkaudit.core.text import printable
from linkaudit.store.results import TargetTotal

_STRUCTURAL_SHARE = 0.1
_STRUCTURAL_TARGETS = 3
_FOLDER_SHARE = 0.75
_FOLDER_DEPTH = 8
_OURS_WHEREVER = (Reason.INVALID_URL, Reason.FORBIDDEN, Reason.MISSING_BASE_PATH)


class Threshold:
    def __init__(self, site: Site, options: Options, baseline: frozenset[str]) -> None:
        self._site = site
        self._options = options
        self._baseline = baseline

    def exemption(self, target: str, final_url: str | None, reason: str | None) -> str | None:
        """Why a broken target doesn't count towards the exit status."""
        url = self._site.unshown(target)
        if not self._baseline.isdisjoint((target.strip(), printable(target).strip())) or (
            self._site.owns(url) and urls.path_and_query(url) in self._baseline
        ):
            return "in the baseline"
        is_ours = reason in _OURS_WHEREVER or self._site.owns(self._site.unshown(final_url or target))
        return "on another site" if self._options.fail_on == "site" and not is_ours else None

    def apply(self, summary: Summary, broken: Iterable[TargetTotal]) -> None:
        exemptions: Counter[str | None] = Counter()
        missing: Counter[str] = Counter()  # under each folder; all of them under ""
        for total in broken:
            exemptions[self.exemption(total.target, total.final_url, total.reason)] += 1
            if is_missing(total.reason, total.status_code):
                missing.update(["", *urls.folders_above(self._site.unshown(total.target))[:_FOLDER_DEPTH]])
        checked = sum(count for verdict, count in summary.targets.items() if verdict != Verdict.SKIPPED)
        summary.counted = exemptions.pop(None, 0)
        summary.exempt = {str(exemption): count for exemption, count in exemptions.items()}
        summary.allowed = allowance(self._options.max_broken, checked)
        if missing[""] >= _STRUCTURAL_TARGETS and missing[""] > checked * _STRUCTURAL_SHARE:
            folder = max((name for name, count in missing.items() if count >= missing[""] * _FOLDER_SHARE), key=len)
            where = (
                f", {missing[folder]:,} of them under {self._site.shown(folder)}"
                if folder and urls.path_of(folder) != "/"
                else ""
            )
            summary.structural = (
                f"{missing[''] / checked:.0%} of the targets are missing ({missing['']:,} of {checked:,}){where}. "
                "That suggests a structural fault, such as a moved section or a bad deployment."
            )
