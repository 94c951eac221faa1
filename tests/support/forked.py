"""Running a module in a fork of a process that has done the imports, which take longer than most audits here."""

import atexit
import multiprocessing
import os
import pkgutil
import runpy
import sys
import tempfile

from scrapy.settings.default_settings import DOWNLOADER_MIDDLEWARES_BASE, SPIDER_MIDDLEWARES_BASE

from linkaudit import middlewares

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *("linkaudit.cli.parser", "linkaudit.cli.runner", "linkaudit.scheduler", "linkaudit.pipelines"),
        *(f"linkaudit.middlewares.{module.name}" for module in pkgutil.iter_modules(middlewares.__path__)),
        *(f"linkaudit.reports.{name}" for name in ("exporters", "storages")),
        *("linkaudit.spiders.linkcheck", "linkaudit.spiders.sitemap", "linkaudit.checks.suggest.suggester"),
        *(path.rpartition(".")[0] for path in (*DOWNLOADER_MIDDLEWARES_BASE, *SPIDER_MIDDLEWARES_BASE)),
        *("scrapy.cmdline", "scrapy.core.downloader", "uvloop", "protego", "rich.console", "cryptography.fernet"),
    ]
)


def run_module(module, arguments, folder, environment, timeout):
    """As `python -m`. Returns the exit status, stdout and stderr."""
    with tempfile.NamedTemporaryFile("r") as out, tempfile.NamedTemporaryFile("r") as err:
        process = _CONTEXT.Process(target=_main, args=(module, arguments, folder, environment, out.name, err.name))
        process.start()
        process.join(timeout)
        process.kill()
        assert process.exitcode is not None, "the command did not end"
        return process.exitcode, out.read(), err.read()


def _main(module, arguments, folder, environment, out, err):
    for number, path in enumerate([os.devnull, out, err]):
        os.dup2(os.open(path, os.O_RDWR), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = [str(folder), *environment["PYTHONPATH"].split(os.pathsep)]
    sys.argv = [module, *arguments]
    sys.dont_write_bytecode = False
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # multiprocessing leaves them out
