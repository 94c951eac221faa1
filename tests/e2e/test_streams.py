"""Standard streams that are closed, full, or carry a report."""

import json
import os

import pytest

BUFFERED = {"PYTHONUNBUFFERED": ""}


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("words", "status"), [(["-v"], 0), (["--json-out", "-"], 3), (["--summary-out", "-"], 3)], ids=str
)
def test_a_closed_pipe_fails_only_a_report(site, audit, closed_pipe, words, status):
    site.page("/")
    assert audit.command(site.url(), *words, env=BUFFERED, stdout=closed_pipe, stderr=closed_pipe).status == status


@pytest.mark.parametrize("descriptor", [1, 2])
def test_reports_are_written_despite_a_closed_stream(site, audit, descriptor):
    site.page("/")
    run = audit.command(site.url(), "--json-out", audit.report, preexec_fn=lambda: os.close(descriptor))
    assert (run.status, run.rows) == (0, [])


def test_dev_stdout_gets_only_the_report(site, audit):
    site.page("/", "/gone")
    run = audit.command(site.url(), "--json-out", "/dev/stdout")
    assert [row["target_url"] for row in json.loads(run.out)] == [site.url("/gone")]


def test_verbose_overrides_a_quiet_file(site, audit):
    site.page("/")
    (audit.folder / "linkaudit.toml").write_text("quiet = true")
    assert [bool(audit.command(site.url(), *words).out) for words in ([], ["-v"], ["--no-quiet"])] == [0, 1, 1]
