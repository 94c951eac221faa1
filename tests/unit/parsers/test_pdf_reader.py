import asyncio
import io

import pypdf

from linkaudit.core.models import FetchResult
from linkaudit.crawl.hosts.limiter import HostLimiter
from linkaudit.middlewares.parse import pdf
from linkaudit.options import load_options


def test_the_next_file_is_read_after_one_that_is_damaged_or_too_slow(monkeypatch):
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    writer.add_blank_page(9, 9)
    writer.write(file)

    async def read_all():
        reader, result = pdf.PdfReader(HostLimiter(load_options({}))), FetchResult("GET", 200)
        with monkeypatch.context() as patch:
            patch.setattr(pdf, "_SECONDS", 0)
            results = [await reader.read(result, file.getvalue())]
        results += [await reader.read(result, body) for body in (file.getvalue(), b"%PDF-1.7\n1\n", file.getvalue())]
        await reader.close()
        return [one.failure.message[8:22] if one.failure else one.document.anchors for one in results]

    assert asyncio.run(read_all()) == ["took over 0 s ", ["page=1"], "is damaged, so", ["page=1"]]
