"""`linkaudit URL` and `linkaudit demo`."""

from __future__ import annotations

from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from linkaudit.cli.flags import with_flags
from linkaudit.cli.imports import quick_imports
from linkaudit.options import load_options
from linkaudit.options.start import start_of

Log = Annotated[
    str | None,
    Parameter(metavar="LEVEL", show_default=False, help="Show Scrapy's log from this level: DEBUG, INFO or WARNING."),
]
Url = Annotated[str | None, Parameter(help="Where to start: a URL, a bare host name (https) or a folder.")]


def run_audit(arguments: dict[str, Any], log_level: str | None = None) -> int:
    options = load_options(arguments)
    if not options.recheck:
        start_of(options)  # mistakes are reported before Scrapy is loaded
    return run_spider("sitemap" if options.sitemap and not options.url else "linkcheck", arguments, log_level)


def run_spider(name: str, arguments: dict[str, Any], log_level: str | None = None) -> int:
    with quick_imports():
        from linkaudit import runner

    process = runner.new_process(log_level)
    return runner.run(process, process.create_crawler(name), arguments).exit_status


@with_flags(without=("recheck",))
def audit(url: Url = None, *, log_level: Log = None, **options: Any) -> int:
    return run_audit({"url": url, **options}, log_level)


@with_flags(without=("url", "base_url", "sitemap", "skip_external", "recheck"))
def demo(**options: Any) -> int:
    """Audit a small site that comes with linkaudit. Needs no network."""
    with as_file(files("linkaudit") / "demo_site" / "index.html") as index:
        site = {"url": str(Path(index).parent), "base_url": "https://demo.example", "skip_external": True}
        status = run_audit({"show": "broken,unverified,warning", **options, **site})
    return 0 if status == 1 else status  # its links are broken on purpose
