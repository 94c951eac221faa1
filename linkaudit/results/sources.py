"""Giving each row its source file and line, and making the fixes that the options ask for."""

from collections.abc import Callable
from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.core.models import Row
from linkaudit.fix.built_site import BuiltSite
from linkaudit.fix.fixes import Fixer
from linkaudit.fix.own_files import OwnFiles
from linkaudit.fix.replacements import Replacer
from linkaudit.results.summary.model import Summary
from linkaudit.suggest.suggester import Suggester


def use_sources(
    context: AuditContext, summary: Summary, suggester: Suggester | None, is_complete: bool
) -> Callable[[Row], str | None] | None:
    """Returns what gives the replacement for a row's link."""
    options, results = context.options, context.store.results
    locator: BuiltSite | OwnFiles
    if options.source and Path(options.source).resolve() != context.start.folder:
        locator = BuiltSite(context, Path(options.source))
        if not results.set_sources(locator.line_of):
            summary.hints.append("No link was found in --source. Is it the right folder, and is the build up to date?")
    elif context.folder:
        locator = OwnFiles(context.folder, context.site)
        results.set_sources(locator.line_of)
    else:
        return None
    replacer = Replacer(context, locator, suggester)
    if (options.fix or options.diff) and not is_complete:
        summary.hints.append("Nothing is fixed after an incomplete audit, which may have missed the right address.")
    elif options.fix or options.diff:
        summary.fixes = Fixer(context, replacer).run()
        if summary.fixes.changes and not options.source and _is_generated(context):
            summary.hints.append("The next build will overwrite these pages. To fix their source, add --source FOLDER.")
    return replacer.address_for


def _is_generated(context: AuditContext) -> bool:
    home = context.store.targets.find(context.site.home)
    features = home and context.store.documents.features(home.id)
    return bool(features and features.generator)
