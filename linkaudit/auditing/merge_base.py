"""For `since`: the same audit, with no network, of the files as they were at the merge base."""

import json
import os
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from linkaudit.auditing.opening import open_audit, with_stored_scope
from linkaudit.checks.context import AuditContext, MergeBase
from linkaudit.checks.links import LinkChecker
from linkaudit.core.errors import LinkauditError, UsageError
from linkaudit.core.models import Verdict
from linkaudit.local.folder import Folder
from linkaudit.local.git import git, write_tree
from linkaudit.local.route_table import successor_of
from linkaudit.options import load_options
from linkaudit.options.stored import SCOPE
from linkaudit.parsers.worker import python_command
from linkaudit.results.scan import Scan

# A process can start Twisted's reactor only once.
_CHILD = "import json, sys; from linkaudit.cli.audit import run_spider; run_spider('linkcheck', json.load(sys.stdin))"


def with_merge_base(context: AuditContext) -> AuditContext:
    """A live or built site has no files in git to compare, and a db's history needs whole audits."""
    ref, folder, base = context.options.since, context.folder, MergeBase({}, {})
    if not (ref and folder) or context.options.db:
        return context
    if not (commit := git(folder.root, "merge-base", "--end-of-options", ref, "HEAD").strip()):
        raise UsageError(f"invalid since: git finds no merge base of {ref!r} and HEAD; fetch both, with their history")
    if not all(path.is_file() or git(path, "ls-files") for path in folder.inputs):
        return context
    top = Path(git(folder.root, "rev-parse", "--show-toplevel")[:-1])
    with tempfile.TemporaryDirectory() as temporary:
        tree, files = Path(temporary).resolve() / "tree", {"db": f"{temporary}/audit.db", "config": os.devnull}
        write_tree(top, commit, tree, [*folder.inputs, Path.cwd()])
        _audit(context, str(top), str(tree), files)
        with suppress(UsageError):  # there was no page yet
            _read(open_audit(with_stored_scope(load_options(files)), only_reports=True, more_starts=[]), folder, base)
    return replace(context, merge_base=base)


def _audit(context: AuditContext, top: str, tree: str, files: dict[str, str]) -> None:
    stored, command = context.record.options, python_command(_CHILD)
    stored = stored | {"remap": [*stored["own_remap"], *stored["remap"]]}
    options = {name: stored[name] for name in (*SCOPE, "rule") if name not in ("exclude_file", "urls", "render")}
    options |= {name: [one.replace(top, tree, 1) for one in stored[name]] for name in ("path", "remap", "exclude_path")}
    options |= files | {"url": stored["url"].replace(top, tree, 1), "skip_external": True}
    command["env"].pop("SCRAPY_SETTINGS_MODULE", None)  # it would be imported from the old files
    here = str(Path.cwd()).replace(top, tree, 1) if Path.cwd().is_relative_to(top) else None
    child = subprocess.run(**command, input=json.dumps(options), cwd=here, capture_output=True, errors="replace")
    if child.returncode or "Traceback" in child.stderr:
        raise LinkauditError(f"the merge base could not be audited: {child.stderr.strip()[-500:]}")


def _read(old: AuditContext, folder: Folder, base: MergeBase) -> None:
    store, not_ok = old.store, set(Verdict) - {Verdict.OK}
    with store.database:
        Scan(store, old.site, LinkChecker(old, None), not_ok)
        for row in store.results.occurrences(not_ok):
            page = url if folder.file_for(url := old.site.from_display(row.source_url)) else ""
            links = base.not_ok.setdefault(page, {}).setdefault(row.href, [])
            links.append((row.target_url, row.verdict == Verdict.WARNING))
        for id_, url, _, _ in (source for source in store.documents.sources() if source[2] == "page"):
            base.pages[url] = (successor_of(url, old.folder, folder), store.documents.anchors(id_) or set())
