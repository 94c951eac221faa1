"""`pages_out`: each good page as a Markdown file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from linkaudit.core.errors import Exit, UsageError, using
from linkaudit.core.filenames import file_name
from linkaudit.core.model import Reason, Verdict
from linkaudit.findings import Assessment
from linkaudit.findings.summary import Stop

MANIFEST = ".linkaudit-pages"  # the files that we wrote, which are the only ones that we replace or remove


def check_folder(name: str) -> None:
    folder = Path(name)
    with using(name, "write to"):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / MANIFEST).exists() and any(folder.rglob("*.md")):
            raise UsageError(f"invalid pages_out: {name} holds Markdown files that aren't ours; name another folder")
        (folder / MANIFEST).touch()


def write_pages(name: str, assessment: Assessment) -> None:
    summary, folder = assessment.summary, Path(name).resolve()
    if assessment.store.texts.pages_without():
        summary.fail(
            Stop(f"can't write to {name}: the audit was made without pages_out, and kept no text", Exit.FAILED)
        )
        return
    try:
        stale = set((folder / MANIFEST).read_text(encoding="utf-8").splitlines())
        kept = []
        with (folder / MANIFEST).open("a", encoding="utf-8") as manifest:
            for relative, text in _pages(assessment):
                path = folder / relative
                if not path.resolve().is_relative_to(folder) or (relative not in stale and path.exists()):
                    raise FileExistsError(0, f"{relative} is there already, and is not ours")
                if relative not in stale:
                    print(relative, file=manifest, flush=True)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="\n")
                stale.discard(relative)
                kept.append(relative)
        if kept and assessment.is_whole:
            for relative in stale:
                if relative.endswith(".md") and (folder / relative).resolve().is_relative_to(folder):
                    (folder / relative).unlink(missing_ok=True)
            (folder / MANIFEST).write_text("".join(f"{relative}\n" for relative in kept), encoding="utf-8")
    except OSError as error:
        summary.fail(Stop(f"can't write to {name}: {error.strerror}", Exit.FAILED))
    else:
        summary.reports.append(f"{name} ({len(kept):,} pages)")


def _pages(assessment: Assessment) -> Iterator[tuple[str, str]]:
    store, site = assessment.store, assessment.site
    for id_ in store.texts.ids():
        target, look = store.targets.get(id_), store.documents.look(id_)
        if not (target.answer and look) or look.shell or look.refresh or id_ in assessment.survey.error_pages:
            continue
        judgement = assessment.judge.judge(target)[0].judgement
        if judgement.verdict in (Verdict.OK, Verdict.WARNING) and judgement.reason != Reason.SOFT_404:
            fetched = datetime.fromtimestamp(target.answer.answered or 0, UTC).isoformat(timespec="seconds")
            # A JSON string is a YAML string, and can't end the front matter.
            url, title = (
                json.dumps(text, ensure_ascii=not text.isprintable()) for text in (site.shown(target.url), look.title)
            )
            front_matter = f"---\nurl: {url}\ntitle: {title}\nfetched: {fetched}\n---\n\n"
            yield (
                file_name(target.url, site.home),
                front_matter + site.shown_in(store.texts.get(id_) or "").strip() + "\n",
            )
