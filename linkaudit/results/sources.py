"""Giving each row its source file and line, and making the fixes that the options ask for."""

from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.fix.built_site import BuiltSite
from linkaudit.fix.own_files import OwnFiles
from linkaudit.results.summary.model import Summary


def use_sources(context: AuditContext, summary: Summary, is_complete: bool) -> None:
    options, results = context.options, context.store.results
    if not ((context.folder or options.source) and results.row_counts()):
        return
    locator: BuiltSite | OwnFiles
    if options.source and Path(options.source).resolve() != context.start.folder:
        locator = BuiltSite(context, Path(options.source))
        if not results.set_sources(locator.line_of):
            summary.hints.append("No link was found in --source. Is it the right folder, and is the build up to date?")
    elif context.folder:
        locator = OwnFiles(context.folder, context.site)
        results.set_sources(locator.line_of)
    else:
        return
    if (options.fix or options.diff) and not is_complete:
        summary.hints.append("Nothing is fixed after an incomplete audit, which may have missed the right address.")
    elif options.fix or options.diff:
        from linkaudit.fix.fixes import Fixer  # it imports rapidfuzz

        summary.fixes = Fixer(context, locator).run()
        if summary.fixes.changes and not options.source and _is_generated(context):
            summary.hints.append("The next build will overwrite these pages. To fix their source, add --source FOLDER.")


def _is_generated(context: AuditContext) -> bool:
    home = context.store.targets.find(context.site.home)
    features = home and context.store.documents.features(home.id)
    return bool(features and features.generator)
