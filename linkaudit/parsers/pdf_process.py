"""Reading a PDF in a process of its own, which can be killed if pypdf never finishes."""

import json
import subprocess
from subprocess import DEVNULL, PIPE

from linkaudit.core.interrupts import in_daemon_thread
from linkaudit.core.models import Document, new_link
from linkaudit.core.processes import python_command

_SECONDS = 60
_MEMORY_BYTES = 2 << 30
_WORKER = f"""
import contextlib, json, sys
with contextlib.suppress(ImportError, ValueError):
    import resource
    resource.setrlimit(resource.RLIMIT_AS, ({_MEMORY_BYTES}, {_MEMORY_BYTES}))
from linkaudit.parsers.pdf import EncryptedError, read_pdf
try:
    document = read_pdf(sys.stdin.buffer.read())
    print(json.dumps([document.links, document.anchors]))
except EncryptedError:
    print("null")
"""


async def read_pdf_in_subprocess(body: bytes) -> Document | str:
    """The document, or why it can't be read. It waits in a thread, as Scrapy's event loop on Windows has no pipes."""
    process = subprocess.Popen(
        **python_command(_WORKER), stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True
    )
    try:
        output, _ = await in_daemon_thread(lambda: process.communicate(body, _SECONDS))
    except subprocess.TimeoutExpired:
        return f"took over {_SECONDS} s to parse"
    finally:
        process.kill()
    if process.returncode:
        return "is damaged"
    result = json.loads(output)
    return Document("pdf", list(map(new_link, result[0])), result[1]) if result else "is encrypted"
