"""JUnit XML: a test case for each row, and one for the audit itself."""

import tempfile
from collections import Counter
from xml.sax.saxutils import escape, quoteattr

from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import advice, printable
from linkaudit.reports.formats.base import ReportExporter, location_of, other_lines
from linkaudit.results.summary.model import IGNORED


def _attribute(text: str) -> str:
    return quoteattr(printable(text))


class JunitExporter(ReportExporter):
    """Only what counts towards the exit status is a failure. Any other problem is a skipped case."""

    def start_exporting(self) -> None:
        self._cases = tempfile.TemporaryFile()  # noqa: SIM115 - the counts come first in the file, and are known last
        self._counts: Counter[str | None] = Counter()
        self._case("linkaudit", "the audit is complete", "error" if self.summary.why else None, self.summary.why or "")

    def export_item(self, row: Row) -> None:
        where = location_of(row) if row.source_file else row.line and f"line {row.line}"
        message = f"{row.verdict}: {row.error}" + (f" ({where})" if where else "")
        message += other_lines(row, self.result.context.store.results)
        message += f"; {advice(row.is_guess)} {row.suggestion}" if row.suggestion else ""
        result = None if row.verdict == Verdict.OK else "skipped"
        if row.ignored:
            message = f"{IGNORED}: {row.ignored}; {message}"
        elif row.verdict == Verdict.BROKEN:
            exemption = self.result.threshold.row_exemption(row, self.summary)
            result, message = ("skipped", f"{message}; {exemption}") if exemption else ("failure", message)
        self._case(row.source_url or "start", row.target_url, result, message, row)

    def _case(self, page: str, name: str, result: str | None, message: str, row: Row | None = None) -> None:
        self._counts[result] += 1
        # GitLab shows the element's text, and not its attribute.
        inside = f"<{result} message={_attribute(message)}>{escape(printable(message))}</{result}>" if result else ""
        source = f" file={_attribute(row.source_file)}" if row and row.source_file else ""
        source += f' line="{row.source_line}"' if row and row.source_line else ""
        case = f"<testcase classname={_attribute(page)} name={_attribute(name)}{source}>{inside}</testcase>\n"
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
            self.file.writelines(self._cases)
        self.write("</testsuite>\n</testsuites>\n")
