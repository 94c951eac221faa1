"""Giving each row its source file and line, and making the fixes that the options ask for."""

from linkaudit.checks.context import AuditContext
from linkaudit.results.summary.model import Summary


def use_sources(context: AuditContext, summary: Summary, is_complete: bool) -> None:
    options, results = context.options, context.store.results
    if not ((context.folder or options.source) and results.row_counts()):
        return
    from linkaudit.fix.fixes import Fixer  # these import rapidfuzz
    from linkaudit.fix.replacements import Replacer

    replacer = Replacer(context)
    if not results.set_sources(replacer.locator.line_of) and context.source:
        summary.hints.append("No link was found in --source. Is it the right folder, and is the build up to date?")
    if (options.fix or options.diff) and not is_complete:
        summary.hints.append("Nothing is fixed after an incomplete audit, which may have missed the right address.")
    elif options.fix or options.diff:
        summary.fixes = Fixer(context, replacer).run()
        home = context.store.features_at(context.site.home)
        if summary.fixes.changes and not options.source and home and home.generator:
            summary.hints.append("The next build will overwrite these pages. To fix their source, add --source FOLDER.")
