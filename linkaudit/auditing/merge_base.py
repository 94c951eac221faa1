"""For `since`: the same audit, with no network, of the files as they were at the merge base."""

import json
import os
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from linkaudit.auditing.opening import open_audit, with_stored_scope
from linkaudit.checks.context import AuditContext, MergeBase
from linkaudit.checks.links import LinkChecker
from linkaudit.core.errors import LinkauditError, UsageError
from linkaudit.core.models import PROBLEMS, Verdict
from linkaudit.core.processes import python_command
from linkaudit.local.checkout import write_tree
from linkaudit.local.git import git
from linkaudit.options import load_options
from linkaudit.options.stored import SCOPE
from linkaudit.results.scan import Scan

# A process can start Twisted's reactor only once.
_CHILD = "import json, sys; from linkaudit.cli.audit import run_spider; run_spider('linkcheck', json.load(sys.stdin))"
_NOT_OK = (*PROBLEMS, Verdict.SKIPPED)


def with_merge_base(context: AuditContext) -> AuditContext:
    """A live or built site has no files in git to compare, and a db's history needs whole audits."""
    ref, folder = context.options.since, context.folder
    if not ref or not folder or context.options.db:
        return context
    top = Path(os.fsdecode(git(folder.root, "rev-parse", "--show-toplevel")).removesuffix("\n"))
    if not top.is_absolute():
        raise UsageError(f"since needs git, and a repository that git can read at {folder.root}")
    if not all(path.is_file() or git(path, "ls-files") for path in folder.inputs):
        return context
    if not (commit := git(top, "merge-base", "--end-of-options", ref, "HEAD").decode().strip()):
        raise UsageError(f"invalid since: {ref!r} has no commit in common with HEAD here; fetch it, with its history")
    with tempfile.TemporaryDirectory() as temporary:
        tree = Path(temporary).resolve() / "tree"
        write_tree(top, commit, tree)
        return replace(context, merge_base=_read(_audit(context, top, tree), context))


def _audit(context: AuditContext, top: Path, tree: Path) -> AuditContext | None:
    """None if there was no page yet."""

    def moved(text: str) -> str:
        return text.replace(str(top), str(tree), 1)

    # An input that is new starts empty, so that both audits have one root.
    for path in (one for one in (*context.start.inputs, Path.cwd()) if one.is_relative_to(top)):
        if not os.path.lexists(old := Path(moved(str(path)))) and old.resolve() == old:
            (old if path.is_dir() else old.parent).mkdir(parents=True, exist_ok=True)
            old.touch()
    stored, files = context.record.options, {"db": str(tree.with_name("audit.db")), "config": os.devnull}
    arguments = {name: stored[name] for name in (*SCOPE, "rule") if name != "exclude_file"}
    arguments |= {name: list(map(moved, stored[name])) for name in ("path", "remap", "exclude_path")}
    arguments |= files | {"url": moved(stored["url"]), "urls": [], "skip_external": True, "render": "off"}
    command = python_command(_CHILD)
    command["env"].pop("SCRAPY_SETTINGS_MODULE", None)  # it would be imported from the old files
    child = subprocess.run(
        **command, input=json.dumps(arguments).encode(), cwd=moved(str(Path.cwd())), capture_output=True
    )
    if child.returncode:
        why = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise LinkauditError(f"the merge base could not be audited: {why}")
    try:
        return open_audit(with_stored_scope(load_options(files)), only_reports=True, more_starts=[])
    except UsageError:
        return None


def _read(old: AuditContext | None, context: AuditContext) -> MergeBase:
    base = MergeBase(defaultdict(list), {}, set())
    if old is None:
        return base
    with old.store.database:
        Scan(old.store, old.site, LinkChecker(old, None), _NOT_OK)
        for row in old.store.results.occurrences(_NOT_OK):
            base.not_ok[old.site.from_display(row.source_url)].append((row.href, row.target_url, row.verdict))
        read = set(old.store.documents.page_urls())
        base.anchors.update((url, anchors) for _, url, _, anchors in old.store.documents.all_anchors() if url in read)
    gone = (links for url, links in base.not_ok.items() if context.folder and not context.folder.file_for(url))
    base.on_deleted_pages.update(href for links in gone for href, _, _ in links)
    return base
