"""Reading a PDF in a process of its own, which can be killed if the file sends pypdf round in circles."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE

from linkaudit.core.models import Document

SECONDS = 60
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
    """The document, or why it can't be read."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}  # Scrapyd's egg is only there
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",
        "-c",
        _WORKER,
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env=environment,
        start_new_session=True,
    )
    try:
        output, _ = await asyncio.wait_for(process.communicate(body), SECONDS)
    except TimeoutError:
        return f"took over {SECONDS} s to parse"
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        return "is damaged"
    result = json.loads(output)
    return Document("pdf", list(map(tuple, result[0])), result[1]) if result else "is encrypted"
