"""Which broken targets fail a build, and whether they point to a fault in the site's structure."""

from collections import Counter
from collections.abc import Iterable

from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import is_missing
from linkaudit.core import urls
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.rows import Row
from linkaudit.results.policy.novelty import Novelty, includes
from linkaudit.results.summary.model import BASELINE, STILL_BROKEN, Summary
from linkaudit.store.results import TargetTotal

_STRUCTURAL_SHARE = 0.1
_STRUCTURAL_TARGETS = 10  # under one folder in which nothing works
_SCATTERED_TARGETS = 20  # with no folder in common
_FOLDER_SHARE = 0.75
_FOLDER_DEPTH = 8
_OURS_WHEREVER = (Reason.INVALID_URL, Reason.FORBIDDEN, Reason.MISSING_BASE_PATH)


class Threshold:
    def __init__(self, context: AuditContext) -> None:
        self._site = context.site
        self._options = context.options
        self._targets = context.store.targets
        self.novelty = novelty = Novelty(context)
        self._has_previous = context.store.previous() is not None
        self._added_pages = novelty.added if "new" in context.options.fail_on else novelty.beyond_baseline

    def exemption(self, target: str, final_url: str | None, reason: str | None, page: str | None = None) -> str | None:
        """Why a broken target, or its link on one page, doesn't count towards the exit status."""
        if not includes(self.novelty.beyond_baseline(target), page):
            return BASELINE
        if not includes(self._added_pages(target), page):
            return STILL_BROKEN
        is_ours = reason in _OURS_WHEREVER or self._site.owns(self._site.from_display(final_url or target))
        return "on another site" if "site" in self._options.fail_on and not is_ours else None

    def row_exemption(self, row: Row, summary: Summary) -> str | None:
        """Why a broken row doesn't fail the build."""
        exemption = self.exemption(row.target_url, row.final_url, row.reason, row.source_url)
        return exemption or (None if summary.failing else "within max_broken")

    def apply(self, summary: Summary, broken: Iterable[TargetTotal]) -> None:
        exemptions: Counter[str | None] = Counter()
        missing: Counter[str] = Counter()  # under each folder; all of them under ""
        summary.new = 0
        for total in broken:
            exemptions[self.exemption(total.target, total.final_url, total.reason)] += 1
            summary.new += self.novelty.is_new(total.target)
            if is_missing(total.reason, total.status_code):
                missing.update(["", *urls.folders_above(self._site.from_display(total.target))[:_FOLDER_DEPTH]])
        checked = sum(count for verdict, count in summary.targets.items() if verdict != Verdict.SKIPPED)
        checked += summary.ignored
        # After an earlier audit, what a baseline lacks need not be new.
        is_baseline_alone = bool(self._options.baseline) and not self._has_previous
        summary.counts_only_new = is_baseline_alone or "new" in self._options.fail_on
        summary.is_compared = summary.counts_only_new or self._has_previous
        summary.counted = exemptions.pop(None, 0)
        summary.exempt = {str(exemption): count for exemption, count in exemptions.items()}
        summary.allowed = self._options.max_broken.of(checked)
        if missing[""] >= _STRUCTURAL_TARGETS and missing[""] > checked * _STRUCTURAL_SHARE:
            folder = max((name for name, count in missing.items() if count >= missing[""] * _FOLDER_SHARE), key=len)
            root = urls.path_of(self._site.home) if self._site.is_folder else "/"
            is_section = bool(folder) and urls.path_of(folder) not in ("/", root)
            is_gone = is_section and not any(self._targets.working_under(self._site.local(folder)))
            if (is_gone and missing[folder] >= _STRUCTURAL_TARGETS) or missing[""] >= _SCATTERED_TARGETS:
                where = f", {missing[folder]:,} of them under {self._site.display(folder)}" if is_section else ""
                summary.structural = (
                    f"{missing[''] / checked:.0%} of the targets are missing ({missing['']:,} of {checked:,}){where}. "
                    "That suggests a structural fault, such as a moved section or a bad deployment."
                )
