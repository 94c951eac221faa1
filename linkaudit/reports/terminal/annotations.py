"""Annotations for GitHub Actions, which show a broken link at its line in a pull request."""

import os
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import advice, printable, shortened
from linkaudit.reports.formats.base import location_of, shown_url
from linkaudit.reports.terminal.console import without_commands
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.summary.model import KNOWN, Summary

_MOST = 100  # of each level. GitHub shows ten on the pull request, and the rest only in the log
_LONGEST = 1000  # of each part of a message, which the runner cuts at 4,096 characters
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(result: AuditResult | None, summary: Summary) -> Iterator[str]:
    """An error for what fails the build, and a warning for other broken links that are neither known nor ignored."""
    if summary.why:
        yield _command("error", [summary.why], title="The audit is incomplete")
    if result is None or summary.has_no_results:
        return
    for url, why in summary.stale_ignores[:_MOST]:
        yield _command("notice", [f"[[ignore]] {url} {why}"], title="An ignore has no effect")
    results, threshold = result.context.store.results, result.threshold
    by_level: dict[str, list[list[Row]]] = {"error": [], "warning": []}
    for total in results.totals(Verdict.BROKEN):
        exemption = threshold.exemption(total.target, total.final_url, total.reason)
        targets = by_level["error" if summary.failing and not exemption else "warning"]
        if exemption not in KNOWN and len(targets) < _MOST:
            rows = results.first_rows(Verdict.BROKEN, total.target, only_open=True)
            new = [row for row in rows if threshold.row_exemption(row, summary) not in KNOWN]
            # One for each line to edit, and one for all the pages that have no file.
            links = [one for row in new for one in (row, *results.repeats_of(row))]
            places = {(row.source_file, row.source_line): row for row in reversed(links)}
            targets.append(list(islice(reversed(places.values()), _MOST)))
    for level, targets in by_level.items():
        # Each target has its turn, so that one on every page doesn't hide the others.
        in_turns = (row for turn in zip_longest(*targets) for row in turn if row)
        for row in islice(in_turns, _MOST):
            yield _annotation(level, row, threshold.row_exemption(row, summary))


def _annotation(level: str, row: Row, exemption: str | None) -> str:
    lines = [f"{shown_url(row.target_url)}: {row.error}" + (f" ({exemption})" if exemption else "")]
    lines += [f"{advice(row.is_guess)} {row.suggestion}"] if row.suggestion else []
    lines += [f"on {location_of(row)}"]  # the log shows only the message
    file = row.source_file and _in_repository(row.source_file)
    return _command(level, lines, file=file, line=row.source_line, title="Broken link")


def _command(level: str, lines: list[str], **properties: str | int | None) -> str:
    values = {name: printable(str(value), keep="\t\r\n") for name, value in properties.items() if value}
    pairs = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in values.items())
    message = without_commands("\n".join(shortened(printable(line), _LONGEST) for line in lines))
    return f"::{level} {pairs}::{message.translate(_IN_MESSAGE)}"


def _in_repository(file: str) -> str:
    """GitHub wants the path from the repository's root, wherever the step runs and the checkout is."""
    path, workspace = Path(file).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", "")).resolve()
    if not path.is_relative_to(workspace):
        return file
    folders = (folder for folder in reversed(path.parents) if folder.is_relative_to(workspace))
    root = next((folder for folder in folders if (folder / ".git").exists()), workspace)
    return path.relative_to(root).as_posix()
