"""A large site's pages are parsed in a second process."""

import asyncio
import gzip
import os
import signal
import sys
from functools import partial
from pathlib import Path

import pytest
from support.web import Say, anchors, wait_until

from linkaudit.crawl.workers import Worker
from linkaudit.parsers import worker
from linkaudit.parsers.html.page import read_page

pytestmark = pytest.mark.skipif(sys.platform != "linux" or os.cpu_count() < 2, reason="needs /proc and two cores")
PAGES = [f"/{number}" for number in range(400)]


def start_audit(site, audit):
    """Returns its process, and the id of the parser's."""
    site.page("/", *PAGES)
    for path in PAGES:
        site[path] = Say(body=f"<h2 id=here>{path}</h2>" + anchors("#here", f"{path}.png"), wait=0.02)
    process = audit.start(site.url(), "--json-out", audit.report)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    wait_until(children.read_text)
    return process, int(children.read_text())


def test_the_rows_are_the_same_if_it_dies(site, audit):
    process, parser = start_audit(site, audit)
    wait_until(lambda: PAGES[250] in site.paths())
    os.kill(parser, signal.SIGKILL)
    assert audit.finish(process).pairs() == sorted((path, f"{path}.png") for path in PAGES)


def test_pages_that_come_just_as_it_dies_are_left_to_the_caller(monkeypatch):
    """It dies with a page unread, which resets the connection. The loop knows that before the reading task does."""
    process, _ = started = worker.start()
    monkeypatch.setattr(worker, "start", lambda: started)

    async def errors():
        run = partial(Worker().run, partial(read_page, b"", "http://a.test/"))
        assert await run()
        process.send_signal(signal.SIGSTOP)
        pages = [asyncio.create_task(run())]
        await asyncio.sleep(0.01)
        process.kill()
        process.wait()
        for _ in range(8):
            pages.append(asyncio.create_task(run()))
            await asyncio.sleep(0)
        return list(map(type, await asyncio.gather(*pages, return_exceptions=True)))

    assert asyncio.run(errors()) == [EOFError] * 9


def test_it_ends_when_the_audit_is_killed(site, audit):
    def state():
        status = Path(f"/proc/{parser}/stat")
        return status.read_text().rpartition(")")[2].split()[0] if status.exists() else "gone"

    process, parser = start_audit(site, audit)
    process.kill()
    process.communicate()
    wait_until(lambda: state() in ("Z", "gone"))
    assert process.returncode == -signal.SIGKILL


def test_large_compressed_pages_are_all_parsed(site, other, audit):
    body = gzip.compress(b"<!doctype html><p id=here><!--" + b" " * (13 << 20) + b"-->")
    other.otherwise = lambda seen: (
        Say(404) if len(seen.path) > 2 else Say(body=body, headers={"Content-Encoding": "gzip"})
    )
    site.page("/", *(other.url(f"/{number}#here") for number in range(4)), other.url("/4#nope"))
    assert list(audit(show="broken,unverified,warning").found()) == [other.url("/4#nope")]
