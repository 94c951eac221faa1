"""The summary that ends an audit."""

import shlex
from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import PROBLEMS, Reason, Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import counted, shortened
from linkaudit.core.urls.patterns import escaped
from linkaudit.core.urls.readable import readable
from linkaudit.fix.edits import Fixes
from linkaudit.reports.formats.base import LONGEST_URL, advice_for, location_of, other_lines, shown_url
from linkaudit.reports.terminal.console import Console, Part, Styled
from linkaudit.reports.terminal.patch import patch_base
from linkaudit.results.rows import shown_verdicts
from linkaudit.results.summary.model import Problem, Summary
from linkaudit.results.summary.problems import ALWAYS_LISTED

_MAX_SHOWN = {Verdict.BROKEN: 40, Verdict.UNVERIFIED: 15, Verdict.WARNING: 25}
_IGNORED_SHOWN = 15
_EDITS_SHOWN = 100
_LONGEST_TEXT = 50
_CHANGES = {"new": "newly broken", "fixed": "fixed", "still": "still broken", "unchecked": "not checked again"}


def print_possible_changes(console: Console, summary: Summary) -> None:
    if sentence := summary.possible_changes_sentence(shown_url):
        console.line((sentence, "broken"))


def print_summary(console: Console, summary: Summary, context: AuditContext) -> None:
    print_possible_changes(console, summary)
    if summary.fixes and summary.fixes.is_applied and summary.fixes.changes:
        _print_edits(console, summary.fixes)
    for verdict in PROBLEMS:
        problems = [problem for problem in summary.problems if problem.verdict == verdict]
        total = summary.problem_counts[verdict]
        if verdict == Verdict.WARNING and verdict not in shown_verdicts(context.options, summary):
            problems = [problem for problem in problems if problem.reason in ALWAYS_LISTED]
            total = len(problems)
        _print_section(console, (verdict.capitalize(), verdict), problems[: _MAX_SHOWN[verdict]], total, context)
    ignored = summary.ignored_problems[:_IGNORED_SHOWN]
    _print_section(console, ("Ignored", "skipped"), ignored, summary.ignored_problem_count, context)
    console.line()
    if summary.rechecked:  # the totals are the whole site's
        console.field("Checked", summary.rechecked)
        console.field("Changes", _changes(summary) or "none")
        return
    if patterns := [pattern.pattern for pattern in context.options.on]:
        console.field("Only", f"the problems on pages that match {' or '.join(patterns)}")
    _print_totals(console, summary)
    if summary.fixes:
        _print_fix_totals(console, summary.fixes)
    for hint in summary.hints:
        console.field("Hint", hint)


def _print_section(console: Console, heading: Styled, listed: list[Problem], total: int, context: AuditContext) -> None:
    if not listed:
        return
    console.heading(*heading, counted(total, "problem"))
    for problem in listed:
        _print_problem(console, problem, context)
    if more := total - len(listed):
        console.line()
        console.line((f"  … and {counted(more, 'more problem')}; a report (--csv-out FILE) has them all", "dim"))


def _print_edits(console: Console, fixes: Fixes) -> None:
    edits = [(change.name, edit) for change in fixes.changes for edit in change.edits]
    console.heading("Fixed", "ok", counted(len(edits), "link"))
    console.line()
    for name, edit in edits[:_EDITS_SHOWN]:
        old, new = shortened(edit.old, LONGEST_URL), shortened(edit.new, LONGEST_URL)
        console.line(f"  {name}:{edit.line}  ", (f"{old} → ", "dim"), (new, "ok"))
    if len(edits) > _EDITS_SHOWN:
        console.line((f"  … and {len(edits) - _EDITS_SHOWN:,} more", "dim"))


def _print_fix_totals(console: Console, fixes: Fixes) -> None:
    links = counted(sum(len(change.edits) for change in fixes.changes), "link")
    total = f"{links} in {counted(len(fixes.changes), 'file')}" if fixes.changes else "nothing"
    where = f"; apply the patch in {base}" if fixes.are_pending and (base := patch_base(fixes)) != Path.cwd() else ""
    console.field("Fixed" if fixes.is_applied else "Would fix", total, where)
    for name, why in fixes.left_alone.items():
        console.field("Not fixed", f"{name}: ", (why, "unverified"))


def _print_problem(console: Console, problem: Problem, context: AuditContext) -> None:
    style, note = "skipped" if problem.ignored else problem.verdict, f" ({problem.note})" if problem.note else ""
    console.line()
    console.line("  ", (shown_url(problem.target), "bold"), "  ", (problem.cause, style), (note, "dim"))
    if problem.examples:
        names = (shortened(readable(url.removeprefix(problem.target)), _LONGEST_TEXT) for url in problem.examples)
        console.line(("    such as ", "dim"), ", ".join(names))
    if problem.suggestion:
        console.line((f"    {advice_for(problem)} ", "dim"), (shown_url(problem.suggestion), "ok"))
    # The pages that share a template have one place to edit.
    rows = {_location(row, context): row for row in problem.first_rows}
    for location, row in rows.items():
        text = f'  "{shortened(row.link_text, _LONGEST_TEXT)}"' if row.link_text else f"  <{row.element}>"
        text = text if row.element not in ("", "list", "pdf") else ""
        console.line(("    on ", "dim"), location, other_lines(row, context.store.results), (text, "dim"))
        if row.edit_url and problem.pages == len(rows) and not problem.ignored:  # on more, it may be in a template
            console.line(("      edit ", "dim"), shown_url(row.edit_url))
    if problem.pages > len(rows):
        console.line((f"    and {counted(problem.pages - len(rows), 'more page')}", "dim"))
    # To exclude a folder of the site would hide its pages, and their links, once they work again.
    is_external = problem.target.startswith(urls.WEB) and not context.site.owns(problem.target)
    covers_site = context.site.home.startswith(problem.target)
    if problem.is_folder and is_external and not (covers_site or problem.verdict == Verdict.WARNING or problem.ignored):
        pattern = f"^{escaped(problem.target)}"
        console.line(("    to leave them out: ", "dim"), f"--exclude {shlex.quote(pattern)}")


def _location(row: Row, context: AuditContext) -> str:
    """A built page stands in for a source file that was not found."""
    folder = context.folder if row.element not in ("", "list", "pdf") and not row.source_file else None
    file = folder and folder.file_for(context.site.from_display(row.source_url))
    return f"{folder.display(file)}:{row.line or 1}" if folder and file else location_of(row)


def _changes(summary: Summary) -> str:
    return " · ".join(f"{summary.changes[name]:,} {text}" for name, text in _CHANGES.items() if name in summary.changes)


def _print_totals(console: Console, summary: Summary) -> None:
    field = console.field
    field("Site", summary.moved_from and f"{summary.moved_from} led to another host, so the site is {summary.site}")
    incomplete = "" if summary.complete else ", incomplete"
    field("Pages", f"{summary.pages_read:,} read in {_duration(summary.seconds)}", (incomplete, "broken"))
    counts: list[Part] = []
    for verdict, count in summary.targets.items():
        if count or verdict in (Verdict.BROKEN, Verdict.OK):
            counts += [" · ", (f"{count:,} {verdict}", verdict if count else "ok")]
    field("Links", *counts[1:], (f" · {summary.ignored:,} ignored" if summary.ignored else "", "skipped"))
    field("Unchecked", " · ".join(summary.not_checked))
    field("Statuses", " · ".join(f"{status} × {count:,}" for status, count in sorted(summary.statuses.items())))
    warnings = summary.reasons[Verdict.WARNING].items()
    field("Warnings", " · ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in warnings))
    for index, url in enumerate(summary.unsafe_examples):
        field("" if index else "Unsafe", shown_url(url))
    if (more_unsafe := summary.reasons[Verdict.SKIPPED].get(Reason.UNSAFE, 0) - len(summary.unsafe_examples)) > 0:
        field("", (f"and {more_unsafe:,} more; a report with --show skipped lists them", "dim"))
    field("Changes", _changes(summary))
    field("Unlinked", summary.unlinked_sentence(shown_url))
    for index, (url, why) in enumerate(summary.stale_ignores):
        field("" if index else "Ignore", f"{shortened(url, LONGEST_URL)} ", (why, "unverified"))
    field("Structure", (summary.structural or "", "unverified"))
    field("Build", (summary.threshold_sentence() or "", "broken" if summary.failing else "ok"))
    field("Reports", ", ".join(summary.reports))
    if summary.alerts:
        field("Alerts", f"sent to {', '.join(summary.alerts)}")


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"
