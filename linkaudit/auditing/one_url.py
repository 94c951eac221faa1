"""`linkaudit recheck DB URL`: one page with its problems, or one target with the pages that link to it."""

from collections.abc import Callable

from linkaudit.checks.context import AuditContext
from linkaudit.checks.verdicts import chain_from
from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.core.models import PROBLEMS, Target
from linkaudit.core.text import without_keys
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.policy.history import part_of


def _chain(context: AuditContext, shown_url: str) -> list[Target]:
    return chain_from(target, context.store.targets.find)[0] if (target := context.target_at(shown_url)) else []


def chain_to_recheck(context: AuditContext) -> list[Target]:
    """It may be typed as a path, or without its scheme."""
    typed = (context.options.recheck_url or "").strip()
    spellings = (typed, urls.resolve(typed, context.site.home), urls.from_typed(typed))
    for chain in (_chain(context, url) for url in spellings if url):
        if chain:
            return chain
    raise UsageError(f"the last audit has no page or link {without_keys(typed)}; a new audit finds new pages")


def _is_about(context: AuditContext) -> Callable[[str, str], bool]:
    """A test of a row's page and target."""
    chain = [context.site.display(hop.url) for hop in chain_to_recheck(context)]
    return lambda page, target: page == chain[-1] or urls.without_fragment(target) in chain


def about_url(result: AuditResult) -> AuditResult:
    part, target = part_of(result, _is_about(result.context)), chain_to_recheck(result.context)[0]
    outcome = result.checker.check(target)[0].outcome
    part.summary.rechecked = f"{result.context.site.display(target.url)}  {outcome.error or outcome.verdict}"
    return part


def ids_to_recheck(context: AuditContext) -> set[int]:
    previous, is_about = context.store.previous(), _is_about(context)
    rows = previous.results.saved_problems(PROBLEMS) if previous else ()
    pairs = ((row.source_url, row.target_url) for row in rows)
    chains = [chain_to_recheck(context), *(_chain(context, url) for pair in pairs if is_about(*pair) for url in pair)]
    return {hop.id for chain in chains for hop in chain if hop.was_requested}
