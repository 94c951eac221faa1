import io

from pypdf import PdfWriter
from pypdf.annotations import Link
from support.web import Say


def pdf(*links_by_page, destination=None, password=None):
    writer = PdfWriter()
    for index, links in enumerate(links_by_page):
        writer.add_blank_page(100, 100)
        for url in links:
            writer.add_annotation(index, Link(rect=(0, 0, 9, 9), url=url))
    if destination:
        writer.add_named_destination(destination, 0)
    if password is not None:
        writer.encrypt(password, "owner")
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def test_links_in_pdfs_and_fragments_of_pdfs(site, other, audit):
    good = ["page=2", "intro", "nameddest=intro", "page=1&zoom=50", "zoom=50"]
    site.page(
        "/", *(f"/d/a.pdf#{place}" for place in (*good, "page=3", "outro")), "/download", other.url("/b.pdf#page=9")
    )
    site.file("/d/a.pdf", "application/pdf", pdf([site.url()], ["gone.html", site.url("/#none")], destination="intro"))
    site.file("/download", "application/pdf", pdf([other.url("/gone")], password=""))
    other.file("/b.pdf", "application/pdf", pdf([other.url("/theirs")]))
    assert audit().rows == []
    assert site.methods("/d/a.pdf") == ["HEAD"]
    assert audit(pdf=True).found("source_url", "line", "error") == {
        "/d/gone.html": (site.url("/d/a.pdf"), 2, "404 Not Found"),
        "/#none": (site.url("/d/a.pdf"), 2, "the page has no anchor #none"),
        other.url("/gone"): (site.url("/download"), 1, "404 Not Found"),
        "/d/a.pdf#page=3": (site.url(), 9, "the PDF has no page 3"),
        "/d/a.pdf#outro": (site.url(), 10, "the PDF has no destination outro"),
    }


def test_a_pdf_that_cannot_be_read_is_a_warning(site, audit):
    site.page("/", "/locked.pdf#page=5", "/damaged.pdf", "/huge.pdf")
    site.file("/locked.pdf", "application/pdf", pdf([], password="secret"))
    site.file("/damaged.pdf", "application/pdf", pdf([])[:100])
    site["/huge.pdf"] = Say(type="application/pdf", headers={"Content-Length": 10**9}, quirk="stall")
    run = audit(pdf=True, show="broken,unverified,warning")
    assert (run.status, set(run.found().values())) == (0, {("warning", "unreadable")})
    assert [row["error"].split(",")[0] for row in run.rows] == [
        "the PDF is damaged",
        "larger than 64 MiB",
        "the PDF is encrypted",
    ]
