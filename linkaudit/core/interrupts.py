"""Ctrl-C, SIGTERM and SIGHUP: the audit stops, its reports are written, and the exit status is 130."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from linkaudit.core.errors import Exit, LinkauditError

T = TypeVar("T")

_GRACE_SECONDS = 5  # for an upload, after a signal
_REPEAT_SECONDS = 1  # a wrapper such as `timeout` delivers one signal twice, to us and to our process group
_first_received: dict[int, float] = {}


def install_handlers() -> None:
    """Scrapy's own would stop the event loop while the reports are written."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # as under nohup
            signal.signal(number, _handle)


def _handle(number: int, _: object) -> None:
    now = time.monotonic()
    if now - _first_received.setdefault(number, now) > _REPEAT_SECONDS and signal.Signals(number).name != "SIGHUP":
        try:
            os.write(2, b"linkaudit: interrupted again, so some reports may not have been written\n")
        finally:
            os._exit(Exit.INTERRUPTED)


def was_interrupted() -> bool:
    return bool(_first_received)


def in_daemon_thread(function: Callable[[], T]) -> Future[T]:
    """Python waits at exit for the threads of an executor, so a call that hangs in one would hold up Ctrl-C."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


async def unless_interrupted(function: Callable[[], T], seconds: float) -> T:
    """Calls it in a thread. Raises `LinkauditError` after `seconds`, or a few seconds after a signal."""
    future, deadline = asyncio.wrap_future(in_daemon_thread(function)), time.monotonic() + seconds
    while not (await asyncio.wait([future], timeout=0.1))[0]:
        if was_interrupted():
            deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
        if time.monotonic() > deadline:
            future.cancel()
            raise LinkauditError("interrupted" if was_interrupted() else f"no answer within {seconds:.0f} s")
    return future.result()
