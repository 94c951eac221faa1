"""Markdown for a pull-request comment or a job summary."""

import re

from linkaudit.checks.summary import Problem
from linkaudit.core.models import PROBLEMS, Row
from linkaudit.core.text import counted, printable, shortened
from linkaudit.reports.base import ReportExporter

MAX_BYTES = 60_000  # a GitHub comment holds 65,536 characters


def _code(text: str, length: int = 200) -> str:
    """In a code span nothing is markup, a link or a mention."""
    text = shortened(printable(text), length)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


class MarkdownExporter(ReportExporter):
    """Lists problems as the terminal groups them, for each verdict that has rows."""

    def start_exporting(self) -> None:
        self._verdicts: set[str] = set()

    def export_item(self, row: Row) -> None:
        self._verdicts.add(row.verdict)

    def finish_exporting(self) -> None:
        summary = self.summary
        broken = summary.targets.get("broken", 0)
        outcome = counted(broken, "broken link") if broken else "no broken links"
        text = f"## linkaudit: {outcome}{'' if summary.complete else ' so far'}\n\n"
        counts = " · ".join(f"{count:,} {verdict}" for verdict, count in summary.targets.items() if count)
        text += f"{_code(summary.site)} · {counted(summary.pages_read, 'page')} read · {counts}\n"
        text += f"\n**The audit is incomplete:** {_code(summary.why)}\n" if summary.why else ""
        text += f"\n{summary.threshold_sentence()}\n" if summary.threshold_sentence() else ""
        text += f"\n{_code(summary.structural, 400)}\n" if summary.structural else ""
        left_out = 0
        size = len(text.encode())
        for verdict in (verdict for verdict in PROBLEMS if verdict in self._verdicts):
            heading = f"\n### {verdict.capitalize()}\n\n"
            left_out += summary.problem_counts[verdict]
            for problem in (problem for problem in summary.problems if problem.verdict == verdict):
                entry = heading + _entry(problem)
                size += len(entry.encode())
                if size > MAX_BYTES - 200:
                    break
                text, heading, left_out = text + entry, "", left_out - 1
        if left_out:
            text += f"\n… and {counted(left_out, 'more problem')}, which the JSON and CSV reports list.\n"
        self.write(text)


def _entry(problem: Problem) -> str:
    many = f" ({problem.targets:,} targets)" if problem.targets > 1 else ""
    exemption = f" ({problem.exemption})" if problem.exemption else ""
    lines = [f"- {_code(problem.target)}{many}: {_code(problem.error)}{exemption}"]
    if problem.suggestion:
        lines.append(f"  - {'they seem to be under' if problem.is_folder else 'use'} {_code(problem.suggestion)}")
    for row in problem.first_rows:
        text = f": {_code(row.link_text)}" if row.link_text else ""
        line = f", line {row.line}" if row.line else ""
        lines.append(f"  - on {_code(row.source_url or 'the command line')}{line}{text}")
    if problem.pages > len(problem.first_rows):
        lines.append(f"  - and {counted(problem.pages - len(problem.first_rows), 'more page')}")
    return "\n".join(lines) + "\n"
