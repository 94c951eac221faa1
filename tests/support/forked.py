"""Running a module in a fork of a process that has done the imports, which take longer than most audits here."""

import atexit
import multiprocessing
import os
import runpy
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import forkserver
from unittest.mock import patch

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["support.preload"])


class Fork:
    """As `subprocess.Popen` of `python -m`, with pipes of text."""

    def __init__(self, module, arguments, folder, environment):
        _start_server(environment["PYTHONPATH"])
        readers, writers = zip(*(_CONTEXT.Pipe(duplex=False) for _ in range(2)), strict=True)
        self._process = _CONTEXT.Process(target=_main, args=(module, arguments, folder, environment, *writers))
        self._process.start()
        self.pid = self._process.pid
        self.stdout, self.stderr = (os.fdopen(os.dup(end.fileno()), encoding="utf-8") for end in readers)
        for end in (*readers, *writers):
            end.close()

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.returncode is not None, "the command did not end"
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self._process.kill()

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def communicate(self, timeout=None):
        pool = ThreadPoolExecutor()
        texts = [pool.submit(_read_all, stream) for stream in (self.stdout, self.stderr)]
        pool.shutdown(wait=False)
        self.wait(timeout)
        return tuple(text.result(timeout) for text in texts)


def _read_all(stream):
    with stream:
        return stream.read()


def _start_server(path):
    """It is not given our sys.path, and ignores a module that it can't find."""
    with patch.dict(os.environ, PYTHONPATH=path, PYTHONDONTWRITEBYTECODE=""):
        forkserver.ensure_running()


def _main(module, arguments, folder, environment, out, err):
    assert "support.preload" in sys.modules, "support/preload.py can't be imported"
    for number, file in enumerate([os.open(os.devnull, os.O_RDWR), out.fileno(), err.fileno()]):
        os.dup2(file, number)
    out.close()
    err.close()
    # The old objects remember that their files were seekable.
    sys.stdout, sys.stderr = (
        os.fdopen(number, "w", 1, "utf-8", "backslashreplace", closefd=False) for number in (1, 2)
    )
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
