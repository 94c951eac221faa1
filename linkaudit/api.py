"""`linkaudit.audit(...)`, for other programs.

Twisted's reactor can't be started twice, and may clash with the caller's event loop. So each audit runs in a child
process.
"""

import contextlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linkaudit.core.errors import LinkauditError, UsageError
from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.options import load_options
from linkaudit.parsers.worker import python_command
from linkaudit.results.summary.model import Summary

Start = str | os.PathLike[str]


@dataclass(frozen=True)
class Report:
    rows: list[Row]
    summary: Summary

    @property
    def broken(self) -> list[Row]:
        return [row for row in self.rows if row.verdict == Verdict.BROKEN]


def audit(
    url: Start | Sequence[Start] | None = None, *, settings: Mapping[str, Any] | None = None, **options: Any
) -> Report:
    """Audit a site, a folder, or a list of files and folders.

    `options` are those of the command, and `settings` are Scrapy's.
    Raises `UsageError` for a wrong option, and `LinkauditError` if no page could be read. An audit that stopped
    early is returned, with `summary.complete` false.
    """
    arguments = {"url": url, "quiet": not options.get("verbose"), **options}
    load_options(arguments)
    try:
        job = pickle.dumps((arguments, dict(settings or {})))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise UsageError(f"a function in settings must be importable, or given by its import path: {error}") from None
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result")
        command = python_command("from linkaudit.api import _run_child; _run_child()", str(result))
        with subprocess.Popen(**command, stdin=subprocess.PIPE) as child:
            assert child.stdin is not None
            child.stdin.write(job)
            child.stdin.flush()
            status = child.wait()  # after an exception, leaving the block closes the pipe, which stops the child
        if not result.exists():
            raise LinkauditError(f"the audit's process ended with status {status} and no result")
        outcome: Report | LinkauditError = pickle.loads(result.read_bytes())
    if isinstance(outcome, LinkauditError):
        raise outcome
    if outcome.summary.has_no_results:
        raise LinkauditError(outcome.summary.why)
    return outcome


def _run_child() -> None:
    from scrapy import signals

    from linkaudit.cli import runner

    rows: list[Row] = []

    def collect(item: object) -> None:
        if isinstance(item, Row):
            rows.append(item)

    outcome: Report | LinkauditError
    try:
        arguments, settings = _read_job()
        threading.Thread(target=_stop_with_parent, daemon=True).start()
        process = runner.new_process(overrides=settings)
        crawler = process.create_crawler("linkcheck")
        crawler.signals.connect(collect, signals.item_scraped)
        outcome = Report(rows, runner.run(process, crawler, arguments))
    except LinkauditError as error:
        outcome = error
    with contextlib.suppress(FileNotFoundError):  # the caller has stopped waiting
        Path(sys.argv[1]).write_bytes(pickle.dumps(outcome))


def _stop_with_parent() -> None:
    """The parent keeps stdin open, so the read returns when the parent exits, even after `kill -9`."""
    os.read(0, 1)
    shutil.rmtree(Path(sys.argv[1]).parent, ignore_errors=True)
    signal.raise_signal(signal.SIGTERM)


def _read_job() -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        arguments, settings = pickle.load(sys.stdin.buffer)
    except (AttributeError, ImportError) as error:
        raise UsageError(f"a function in settings must be in a module other than the script: {error}") from None
    return arguments, settings
