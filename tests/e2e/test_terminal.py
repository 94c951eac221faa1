import contextlib
import os
import pty

from support.web import Say, html


def test_undefined_labels_of_one_page_are_named_as_such(audit):
    (audit.folder / "README.md").write_text("\n\n".join(f"[text][label {name}]" for name in "abcde"))
    assert "5 labels have no definition" in audit("README.md", show="warning").out


def test_one_cause_is_one_problem(site, audit):
    pages = [f"/p{number}" for number in range(30)]
    site.page("/", *pages, "/lone", "/mixed/fine", *(f"/mixed/{number}" for number in range(5)))
    site.pages("/mixed/fine")
    for page in pages:
        site.page(page, "/footer", f"/old/files{page}.pdf", f"/#no{page[2:]}")
    out = audit().out
    assert "Broken  9 problems" in out
    assert "and 27 more pages" in out
    assert "/old/files/  30 targets, and nothing there works" in out
    assert "30 anchors are missing" in out
    assert f"on {site.url()} line 34" in out
    assert "404 × 37" in out


def test_verbose_and_quiet(site, audit):
    site.page("/", "/a", "/gone")
    site.pages("/a")
    assert f"200 {site.url('/a')}" in audit(verbose=True).err
    assert audit().err.splitlines() == [f"Auditing {site.url()}", f"  404 {site.url('/gone')}"]
    assert audit(quiet=True).text == ""


def test_a_terminal_gets_live_progress_and_no_control_characters_from_pages(site, audit):
    site.page("/", "/slow", "http://[\x1b]0;owned\x07", body='<a href="/gone">\x1b[2J\x9b\u202e[bold]x</a>')
    site["/slow"] = Say(body=html(), wait=0.8)
    ours, theirs = pty.openpty()
    process = audit.start(site.url(), stdout=theirs, stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    chunks = []
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 65536):
            chunks.append(chunk)
    os.close(ours)
    screen = b"".join(chunks).decode()
    assert audit.finish(process).status == 1
    assert "1 page read" in screen
    assert "1 queued" in screen
    assert "[bold]x" in screen
    assert not any(sequence in screen for sequence in ("\x1b[2J", "\x1b]0;", "\x07", "\x9b", "\u202e"))
