"""`pdf`: reading the site's PDFs, in workers that are killed if pypdf never finishes."""

import asyncio
from functools import partial

from linkaudit.core.models import Document, Failure, FailureCode, FetchResult
from linkaudit.crawl.hosts.limiter import HostLimiter
from linkaudit.crawl.tasks import ProcessingLimit
from linkaudit.crawl.workers import Worker
from linkaudit.parsers.pdf import read_pdf

_AT_ONCE = 2
_SECONDS = 60


class PdfReader:
    def __init__(self, hosts: HostLimiter) -> None:
        self._limit = ProcessingLimit(hosts, _AT_ONCE)
        self._idle: list[Worker] = []  # starting one takes far longer than most files

    async def read(self, result: FetchResult, body: bytes) -> FetchResult:
        if result.failed_with(FailureCode.BOT_WALL):
            return result
        if result.failure:
            return result._replace(failure=result.failure._replace(code=FailureCode.UNREADABLE_PDF))
        async with self._limit.acquire():
            document = await self._document_of(body)
        if isinstance(document, Document):
            return result._replace(document=document)
        return result._replace(failure=Failure(FailureCode.UNREADABLE_PDF, f"the PDF {document}, so it was not read"))

    async def _document_of(self, body: bytes) -> Document | str:
        """Or why it can't be read."""
        worker = self._idle.pop() if self._idle else Worker()
        try:
            return await asyncio.wait_for(worker.run(partial(read_pdf, body)), _SECONDS) or "is encrypted"
        except TimeoutError:
            return f"took over {_SECONDS} s to parse"
        except EOFError:
            return "is damaged"
        finally:
            if worker.is_ready and not worker.replies:
                self._idle.append(worker)
            else:
                await worker.close()

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().close()
