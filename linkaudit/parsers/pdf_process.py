"""Reading PDFs in another process, which can be killed if pypdf never finishes."""

import asyncio
import contextlib
import json
import subprocess
import sys
from subprocess import DEVNULL, PIPE

from linkaudit.core.interrupts import in_daemon_thread
from linkaudit.core.models import Document, new_link
from linkaudit.core.processes import python_command

_SECONDS = 60
_MEMORY_BYTES = 2 << 30


def serve() -> None:
    """It gets each file after a line with its length, and replies with a line of JSON."""
    with contextlib.suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    from linkaudit.parsers.pdf import EncryptedError, read_pdf

    for length in sys.stdin.buffer:
        try:
            document = read_pdf(sys.stdin.buffer.read(int(length)))
            print(json.dumps([document.links, document.anchors]), flush=True)
        except EncryptedError:
            print("null", flush=True)


class PdfProcessPool:
    """Starting a process takes far longer than most files, so one is used again until a file kills it."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []

    async def read(self, body: bytes) -> Document | str:
        """The document, or why it can't be read. It waits in a thread, as Scrapy's loop on Windows has no pipes."""
        process, reply = self._idle.pop() if self._idle else _start(), b""
        try:
            reply = await asyncio.wait_for(in_daemon_thread(lambda: _exchange(process, body)), _SECONDS)
        except TimeoutError:
            return f"took over {_SECONDS} s to parse"
        finally:
            if reply:
                self._idle.append(process)
            else:
                process.kill()
        if not reply:
            return "is damaged"
        result = json.loads(reply)
        return Document("pdf", list(map(new_link, result[0])), result[1]) if result else "is encrypted"

    def close(self) -> None:
        while self._idle:
            with self._idle.pop() as process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    command = python_command(f"from {__name__} import serve; serve()")
    return subprocess.Popen(**command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)


def _exchange(process: subprocess.Popen[bytes], body: bytes) -> bytes:
    """Empty if the process dies."""
    assert process.stdin and process.stdout
    try:
        process.stdin.writelines([b"%d\n" % len(body), body])
        process.stdin.flush()
    except OSError:
        return b""
    reply = process.stdout.readline()
    return reply if reply.endswith(b"\n") else b""
