"""Markdown for a pull-request comment or a job summary."""

import re
from collections.abc import Iterator

from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import counted, printable, shortened
from linkaudit.core.urls.readable import readable
from linkaudit.reports.formats.base import ReportExporter, advice_for, location_of, other_lines
from linkaudit.results.summary.model import KNOWN, Problem
from linkaudit.store.results import Results

MAX_BYTES = 60_000  # a GitHub comment holds 65,536 characters
_STALE_SHOWN = 20


def _code(text: str, length: int = 200) -> str:
    """In a code span nothing is markup, a link or a mention."""
    text = shortened(printable(text), length)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _url(url: str) -> str:
    return _code(readable(url))


class MarkdownExporter(ReportExporter):
    """Lists problems as the terminal groups them. What is new comes first, and the rest is then folded."""

    def start_exporting(self) -> None:
        self._verdicts: set[str] = set()

    def export_item(self, row: Row) -> None:
        self._verdicts.add(row.verdict)

    def finish_exporting(self) -> None:
        warning = self.summary.possible_changes_sentence(_url)
        text = (f"**{warning}**\n\n" if warning else "") + self._header()
        left_out = sum(count for verdict, count in self.summary.problem_counts.items() if verdict in self._verdicts)
        left_out += self.summary.ignored_problem_count
        for title, problems, is_folded in self._sections() if not self.summary.has_no_results else ():
            start, end = f"\n### {title}\n\n", ""
            if is_folded:
                start, end = f"\n<details><summary>{title}</summary>\n\n", "\n</details>\n"
            entries, size = [], len(f"{text}{start}{end}".encode())
            for entry in (_entry(problem, self.result.context.store.results) for problem in problems):
                size += len(entry.encode())
                if size > MAX_BYTES - 200:
                    break
                entries.append(entry)
            text += start + "".join(entries) + end if entries else ""
            left_out -= len(entries)
            if len(entries) < len(problems):
                break
        if left_out and not self.summary.has_no_results:
            text += f"\n… and {counted(left_out, 'more problem')}, which the JSON and CSV reports list.\n"
        self.write(text)

    def _header(self) -> str:
        summary = self.summary
        if summary.has_no_results:
            return f"## linkaudit: the audit failed\n\n{_code(summary.site)}: {_code(summary.why or '', 600)}\n"
        broken, noun = summary.targets.get(Verdict.BROKEN, 0), "broken link"
        if summary.counts_only_new:
            broken, noun = summary.new, "new broken link"
        outcome = counted(broken, noun) if broken else f"no {noun}s"
        text = f"## linkaudit: {outcome}{'' if summary.complete else ' so far'}\n\n"
        counts = " · ".join(f"{count:,} {verdict}" for verdict, count in summary.targets.items() if count)
        counts += f" · {summary.ignored:,} ignored" if summary.ignored else ""
        text += f"{_url(summary.site)} · {counted(summary.pages_read, 'page')} read · {counts}\n"
        text += f"\n**Not checked:** {' · '.join(map(_code, summary.not_checked))}\n" if summary.not_checked else ""
        text += f"\n**The audit is incomplete:** {_code(summary.why, 2000)}\n" if summary.why else ""
        for sentence in filter(None, (summary.threshold_sentence(), summary.unlinked_sentence(_url))):
            text += f"\n{sentence}\n"
        for url, why in summary.stale_ignores[:_STALE_SHOWN]:
            text += f"\nThe ignore for {_code(url)} {why}.\n"
        return text + (f"\n{_code(summary.structural, 400)}\n" if summary.structural else "")

    def _sections(self) -> Iterator[tuple[str, list[Problem], bool]]:
        """The title and the problems of each, and whether it is folded."""
        summary = self.summary
        broken = self._problems(Verdict.BROKEN)
        new, known = ([problem for problem in broken if problem.is_new == is_new] for is_new in (True, False))
        has_new = summary.counts_only_new or (summary.is_compared and bool(new))
        if has_new:
            yield "New", new, False
            yield f"Known ({summary.known:,})" if summary.counts_only_new else "Still broken", known, True
        else:
            yield "Broken", broken, False
        for verdict in (Verdict.UNVERIFIED, Verdict.WARNING):
            count = f" ({summary.targets[verdict]:,})" if has_new else ""
            yield verdict.capitalize() + count, self._problems(verdict), has_new
        yield f"Ignored ({summary.ignored:,})", summary.ignored_problems, True

    def _problems(self, verdict: Verdict) -> list[Problem]:
        return [one for one in self.summary.problems if one.verdict == verdict and verdict in self._verdicts]


def _entry(problem: Problem, results: Results) -> str:
    many = f" ({problem.targets:,} targets)" if problem.targets > 1 else ""
    note = f" ({problem.note})" if problem.note and problem.note not in KNOWN else ""
    note = f" (ignored: {_code(problem.ignored, 600)})" if problem.ignored else note
    lines = [f"- {_url(problem.target)}{many}: {_code(problem.error)}{note}"]
    if problem.suggestion:
        lines.append(f"  - {advice_for(problem)} {_url(problem.suggestion)}")
    # The pages that share a template have one place to edit.
    for location, row in {location_of(row, _code): row for row in problem.first_rows}.items():
        text = f": {_code(row.link_text)}" if row.link_text else ""
        lines.append(f"  - on {location}{other_lines(row, results)}{text}")
    if problem.pages > len(problem.first_rows):
        lines.append(f"  - and {counted(problem.pages - len(problem.first_rows), 'more page')}")
    return "\n".join(lines) + "\n"
