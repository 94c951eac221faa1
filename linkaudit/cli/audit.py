"""The commands that run a spider."""

import os
from importlib.resources import files
from typing import Any

from linkaudit.core.errors import Exit
from linkaudit.options import load_options
from linkaudit.options.start import start_of
from linkaudit.parsers.worker import start_early_for


def audit(start: list[str] | None = None, log_level: str | None = None, **flags: Any) -> int:
    arguments = {"url": start or None, **flags}
    options = load_options(arguments)
    if not options.recheck:
        where = start_of(options)  # so that usage errors are reported before Scrapy is loaded
        start_early_for(where.inputs)
    return run_spider("sitemap" if options.sitemap and not options.url else "linkcheck", arguments, log_level)


def run_spider(name: str, arguments: dict[str, Any], log_level: str | None = None) -> int:
    from linkaudit.cli import runner

    process = runner.new_process(log_level)
    return runner.run(process, process.create_crawler(name), arguments).exit_status


def demo(**options: Any) -> int:
    site = {"url": str(files("linkaudit.cli") / "demo_site"), "base_url": "https://demo.example", "skip_external": True}
    status = audit(**{"config": os.devnull, "show": "broken,unverified,warning", **options, **site})
    return Exit.CLEAN if status == Exit.BROKEN else status  # its links are broken on purpose


def report(db: str, **options: Any) -> int:
    return run_spider("report", {"db": db, **options})


def recheck(db: str, log_level: str | None = None, **options: Any) -> int:
    return run_spider("linkcheck", {"db": db, "recheck": True, **options}, log_level)
