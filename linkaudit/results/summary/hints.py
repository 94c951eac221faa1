"""The option to try, where one would help."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator

from linkaudit import data
from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import LinkChecker
from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.urls.readable import brief
from linkaudit.local.repository import Repository
from linkaudit.options.ignore_table import search_url
from linkaudit.results.summary.model import Summary
from linkaudit.store.state import ROBOTS_ERROR

_BASE_PATH_DEPTH = 3
_LONGEST_REGEX = 300
_LYCHEE_IGNORE = ".lycheeignore"


def _missing_base_path(context: AuditContext) -> str | None:
    """The prefix, such as /project/, without which most of the links that miss under it would work."""
    folder = context.folder
    if folder is None or context.options.base_url:
        return None
    missing: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for total in context.store.results.totals(Verdict.BROKEN):
        if total.status_code == 404 and total.target.startswith("/"):
            url = context.site.from_display(urls.without_fragment(total.target))
            for prefix in urls.folders_above(url)[1 : _BASE_PATH_DEPTH + 1]:
                missing[prefix] += 1
                found[prefix] += folder.response_to(folder.home + url.removeprefix(prefix)).status < 400
    for prefix, count in found.most_common(1):
        is_absent = not any(True for _ in context.store.targets.working_under(prefix))
        if count > 1 and 2 * count > missing[prefix] and is_absent:
            return urls.path_of(prefix)
    return None


def _folder_hints(context: AuditContext) -> Iterator[str]:
    if (folder := context.folder) is None:
        return
    if prefix := _missing_base_path(context):
        address = shlex.quote(f"https://YOUR-HOST{prefix}")
        yield f"The links under {prefix} name files at the folder's top. Add --base-url {address}"
    rows = context.store.results.rows([Verdict.BROKEN], with_ignored=False)
    sources = ["/".join(["", *(folder.path_of(context.site.from_display(row.source_url)) or ())]) for row in rows]
    found = (re.match(data.load("markdown")["fixtures"], source) for source in sources)
    fixtures = Counter(one[0].strip("/") for one in found if one and isinstance(folder, Repository))
    if 2 * fixtures.total() > len(sources):
        flags = shlex.join(f"--exclude-path={path}" for path, _ in fixtures.most_common(5))
        yield f"Most broken links are in test fixtures. To leave those files out, add {flags}"
    if file := next(folder.unread_markdown(), None):
        name = folder.display(file)
        command = shlex.join(["linkaudit", f"./{name}" if name.startswith("-") else name])
        yield f"A folder with an index.html is a built site. To read its Markdown, name the files: {command}"


def hints_for(context: AuditContext, checker: LinkChecker, summary: Summary, is_unfinished: bool) -> Iterator[str]:
    options, site, store = context.options, context.site, context.store
    owned = [(pattern, "the owner's pattern") for owner in options.owner for pattern in owner.on if summary.complete]
    for pattern, name in [(pattern, "--on") for pattern in options.on] + owned:
        if not any(search_url(pattern, site.display(url)) for url in store.documents.page_urls()):
            yield f"No page matches {name} {shlex.quote(pattern.pattern)}. A page's address is like {summary.site}"
    if checker.unreachable_hosts:
        yield "No outside host answered, so our own network or DNS seems down. --skip-external checks the site alone."
    may_render = options.render == "off" and not isinstance(context.folder, Repository)  # its HTML is not built yet
    if may_render and (shell := next((url for url in store.documents.shells() if url in site), None)):
        yield f"Pages such as {site.display(shell)} are empty until a script fills them with links. Try --render auto."
    if error := store.state.get(ROBOTS_ERROR):
        yield f"{error}, so it was taken to disallow nothing."
    has_lists = (options.urls or (options.sitemap and options.url)) and not options.alias
    if has_lists and any(url.startswith(urls.WEB) and url not in site for url in store.targets.needing(Markup.LISTED)):
        yield "Listed addresses on another host were checked there. To check them on this site, add --alias."
    features = store.features_at(site.home) if summary.pages_read == 1 else None
    if features and features.refresh and features.refresh not in site:
        address = shlex.quote(features.refresh)
        yield f"The start page only forwards its visitors to another site. To audit that, start at {address}"
    # Such pages may have no end, and with a login they are the application's tools.
    for left_out in summary.not_content_patterns[:1] if not context.record.options["has_login"] else ():
        if len(left_out.regex) < _LONGEST_REGEX:
            limit = "" if options.max_time or options.max_pages else "--max-time 30m "
            yield f"To read the pages like {brief(left_out.label)}, add {limit}--read {shlex.quote(left_out.regex)}"
    found = {reason for reasons in summary.reasons.values() for reason in reasons}
    yield from (hint for reason, hint in data.load("summary")["hints"].items() if reason in found)
    if any(one.reason == Reason.LOCAL_ADDRESS and not one.target.startswith("file:") for one in summary.problems):
        yield "Visitors can't reach private addresses. If you trust the site's links, --allow-private checks them."
    yield from _folder_hints(context)
    ignore_files = [_LYCHEE_IGNORE, *([str(context.folder.root / _LYCHEE_IGNORE)] if context.folder else [])]
    if not options.exclude_file and (file := next(filter(os.path.isfile, ignore_files), None)):
        yield f"There is a {_LYCHEE_IGNORE}. To use it, add --exclude-file {shlex.quote(os.path.relpath(file))}"
    if Reason.TLS in summary.reasons.get(Verdict.UNVERIFIED, ()):
        yield "If a certificate's issuer is your own authority, name it with --ca-file."
    if summary.targets.get(Verdict.WARNING) and Verdict.WARNING not in options.show:
        yield "To list the warnings, add --show broken,unverified,warning."
    if is_unfinished and summary.pages_read:
        yield "Repeat the command to resume." if options.db else "With --db FILE, an audit that stops can resume."
