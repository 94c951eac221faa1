"""Giving each row its source file and line, and making the fixes that the options ask for."""

from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.checks.sources.built_site import BuiltSite
from linkaudit.checks.sources.own_files import OwnFiles
from linkaudit.checks.summary import Summary


def use_sources(context: AuditContext, summary: Summary, is_complete: bool) -> None:
    options, results = context.options, context.store.results
    locator: BuiltSite | OwnFiles
    if options.source and Path(options.source).resolve() != context.start.folder:
        locator = BuiltSite(context, Path(options.source))
        if not results.set_sources(locator.line_of):
            summary.hints.append(
                f"No link was found in {options.source}. Is it the folder that the site is built from?"
            )
    elif context.folder:
        locator = OwnFiles(context.folder, context.site)
        results.set_sources(locator.line_of)
    else:
        return
    if (options.fix or options.diff) and not is_complete:
        summary.hints.append("Nothing is fixed after an incomplete audit, which may have missed the right address.")
    elif options.fix or options.diff:
        from linkaudit.checks.sources.fixes import Fixer  # it imports rapidfuzz

        summary.fixes = Fixer(context, locator).run()
