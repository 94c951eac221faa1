import asyncio
import io

import pypdf

from linkaudit.parsers import pdf_process


def test_the_next_file_is_read_after_one_that_is_damaged_or_too_slow(monkeypatch):
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    writer.add_blank_page(9, 9)
    writer.write(file)

    async def read_all():
        reader = pdf_process.PdfProcessPool()
        with monkeypatch.context() as patch:
            patch.setattr(pdf_process, "_SECONDS", 0)
            results = [await reader.read(file.getvalue())]
        results += [await reader.read(body) for body in (file.getvalue(), b"%PDF-1.7\n1\n", file.getvalue())]
        reader.close()
        return [getattr(result, "anchors", result) for result in results]

    assert asyncio.run(read_all()) == ["took over 0 s to parse", ["page=1"], "is damaged", ["page=1"]]
