"""`pages_out`: each working page as a Markdown file."""

import hashlib
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

from linkaudit.checks.links import is_gone
from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.models import Reason, Verdict
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.policy.shrinkage import is_mostly_lost
from linkaudit.results.summary.model import Stop

MANIFEST = ".linkaudit-pages"  # lists the exported files; no other file is replaced or removed
_URL_LINE = re.compile(r'---\nurl: ("(?:[^"\\\x00-\x1f]|\\["\\]|\\u[0-9a-f]{4})*")\n')
_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[a-z0-9_-](?:[a-z0-9._-]{0,98}[a-z0-9_-])?")
_NOT_KEPT = re.compile(r"[^\w.-]+")
_LETTERS_KEPT = 40
_LONGEST_BYTES = 600


def check_folder(name: str) -> None:
    folder = Path(name)
    with using(name, "write to"):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / MANIFEST).exists() and any(folder.rglob("*.md")):
            raise UsageError(f"invalid pages_out: {name} has other Markdown files; use another folder")
        (folder / MANIFEST).touch()


def exported_urls(name: str) -> list[str]:
    with using(name):
        return list(filter(None, _exported(Path(name).resolve()).values()))


def _exported(folder: Path) -> dict[str, str | None]:
    """The exported files that still exist, each with the URL in its front matter."""
    exported = {}
    for relative in (folder / MANIFEST).read_text(encoding="utf-8").splitlines():
        path = folder / relative
        if relative.endswith(".md") and path.resolve().is_relative_to(folder) and path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                url = _URL_LINE.match(file.readline() + file.readline())
            exported[relative] = json.loads(url[1]) if url else None
    return exported


def write_pages(name: str, result: AuditResult) -> None:
    summary, folder = result.summary, Path(name).resolve()
    if result.context.store.texts.pages_without():
        why = "the audit was made without pages_out, and kept no text"
        summary.fail(Stop(f"can't write to {name}: {why}"))
        return
    try:
        exported = _exported(folder)
        gone = {relative for relative, url in exported.items() if url and summary.complete and _is_gone(url, result)}
        if is_mostly_lost(len(exported), len(gone), summary.pages_read) and not result.context.options.allow_shrink:
            why = f"{len(gone):,} of the {len(exported):,} pages in {name} seem to be gone, as during maintenance"
            summary.fail(Stop(f"{why}. If they are, add --allow-shrink to remove their files"))
            return
        written = 0
        with (folder / MANIFEST).open("a", encoding="utf-8") as manifest:
            for relative, text in _pages(result):
                path = folder / relative
                if not path.resolve().is_relative_to(folder) or (relative not in exported and path.exists()):
                    raise FileExistsError(0, f"{relative} already exists, and linkaudit did not write it")
                if relative not in exported:
                    print(relative, file=manifest, flush=True)
                    exported[relative] = None
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="\n")
                gone.discard(relative)
                written += 1
        for relative in gone:
            (folder / relative).unlink()
        (folder / MANIFEST).write_text("".join(f"{one}\n" for one in exported if one not in gone), encoding="utf-8")
    except OSError as error:
        summary.fail(Stop(f"can't write to {name}: {error.strerror}"))
    else:
        summary.reports.append(f"{name} ({written:,} pages)")


def _is_gone(url: str, result: AuditResult) -> bool:
    """True if the page was seen to be missing, or to have moved permanently."""
    target = result.context.target_at(url)
    outcome = result.checker.check(target)[0].outcome if target else None
    return outcome is not None and (is_gone(outcome) or outcome.reason == Reason.PERMANENT_REDIRECT)


def _pages(result: AuditResult) -> Iterator[tuple[str, str]]:
    store, site = result.context.store, result.context.site
    for id_ in store.texts.ids():
        target, features = store.targets.get(id_), store.documents.features(id_)
        if not (target.result and features) or features.shell or features.refresh or id_ in result.scan.error_pages:
            continue
        outcome = result.checker.check(target)[0].outcome
        if outcome.verdict in (Verdict.OK, Verdict.WARNING) and outcome.reason != Reason.SOFT_404:
            fetched = datetime.fromtimestamp(target.result.answered or 0, UTC).isoformat(timespec="seconds")
            # A JSON string is a YAML string, and can't end the front matter.
            values = (site.display(target.url), features.title)
            url, title = (json.dumps(text, ensure_ascii=not text.isprintable()) for text in values)
            body = site.display_in(store.texts.get(id_) or "").strip()
            front_matter = f"---\nurl: {url}\ntitle: {title}\nfetched: {fetched}\n---"
            yield file_name(target.url, site.home), f"{front_matter}\n\n{body}\n"


def file_name(url: str, home: str) -> str:
    """An altered name gets `~` and a hash. No unaltered name has a `~`, so the two can't collide."""
    path, mark, query = urls.path_and_query(url).partition("?")
    *folders, leaf = path[1:].split("/")
    parts = [name if _PLAIN.fullmatch(name) and not name.endswith(".md") else _hashed(name, name) for name in folders]
    if not url.startswith(f"{urls.origin_of(home)}/"):
        parts.insert(0, "~" + _hashed(urls.host_of(url), url.removesuffix(urls.path_and_query(url))))
    if mark or leaf == "index" or (leaf and not _PLAIN.fullmatch(leaf)):
        leaf = _hashed(f"{leaf or 'index'}{mark}{query}", f"{leaf}{mark}{query}")
    name = "/".join([*parts, f"{leaf or 'index'}.md"])
    return name if len(name.encode()) <= _LONGEST_BYTES else f"~long/{_hashed(leaf, url)}.md"


def _hashed(text: str, identity: str) -> str:
    readable = _NOT_KEPT.sub("-", unquote(text)).replace(".", "-")[:_LETTERS_KEPT].strip("-")
    return f"{readable}~{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
