"""JUnit XML: a test case for each row, and one for the audit itself."""

import shutil
import tempfile
from collections import Counter
from xml.sax.saxutils import quoteattr

from linkaudit.core.models import Row, Verdict
from linkaudit.core.text import printable
from linkaudit.reports.base import ReportExporter


def _attribute(text: str) -> str:
    return quoteattr(printable(text))


class JunitExporter(ReportExporter):
    """Only what counts towards the exit status is a failure. Any other problem is a skipped case."""

    def start_exporting(self) -> None:
        self._cases = tempfile.TemporaryFile()  # noqa: SIM115 - the counts come first in the file, and are known last
        self._counts: Counter[str | None] = Counter()
        self._case("linkaudit", "the audit is complete", "error" if self.summary.why else None, self.summary.why or "")

    def export_item(self, row: Row) -> None:
        message = f"{row.verdict}: {row.error}" + (f" (line {row.line})" if row.line else "")
        message += f"; use {row.suggestion}" if row.suggestion else ""
        result = None if row.verdict == Verdict.OK else "skipped"
        if row.verdict == Verdict.BROKEN:
            exemption = self.result.threshold.exemption(row.target_url, row.final_url, row.reason)
            exemption = exemption or (None if self.summary.failing else "within max_broken")
            result, message = ("skipped", f"{message}; {exemption}") if exemption else ("failure", message)
        self._case(row.source_url or "start", row.target_url, result, message)

    def _case(self, page: str, name: str, result: str | None, message: str) -> None:
        self._counts[result] += 1
        inside = f"<{result} message={_attribute(message)}/>" if result else ""
        case = f"<testcase classname={_attribute(page)} name={_attribute(name)}>{inside}</testcase>\n"
        self._cases.write(case.encode())

    def finish_exporting(self) -> None:
        counts = self._counts
        if self.summary.failing and not counts["failure"]:  # `show` has hidden the broken rows
            self._case("linkaudit", "no link is broken", "failure", f"broken targets: {self.summary.counted}")
        totals = (
            f'tests="{counts.total()}" failures="{counts["failure"]}" errors="{counts["error"]}" '
            f'skipped="{counts["skipped"]}" time="{self.summary.seconds}"'
        )
        self.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {totals}>\n')
        self.write(f"<testsuite name={_attribute(self.summary.site)} {totals}>\n")
        with self._cases:
            self._cases.seek(0)
            shutil.copyfileobj(self._cases, self.file)
        self.write("</testsuite>\n</testsuites>\n")
