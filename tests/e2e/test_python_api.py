"""The function, and the examples of docs/reference/python.md as they are printed there."""

import re

import pytest
from support.running import ROOT
from support.web import Say, wait_until

import linkaudit


@pytest.fixture
def examples(audit, site):
    page = (ROOT / "docs/reference/python.md").read_text()
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S):
        (audit.folder / name).write_text(code)
    site.page("/", "/archive/a", "/gone")
    site.page("/archive/a", "/never")


def test_audit_twice_in_one_process(site):
    site.page("/", "/gone")
    first = linkaudit.audit(site.url(), max_pages=5, exclude=["unused"])
    site.pages("/gone")
    second = linkaudit.audit(site.url())
    assert [(row.target_url, row.status_code) for row in first.broken] == [(site.url("/gone"), 404)]
    assert (first.summary.exit_status, second.summary.exit_status, second.rows, second.summary.pages_read) == (
        1,
        0,
        [],
        2,
    )


def test_errors_are_raised(site):
    with pytest.raises(linkaudit.UsageError, match="max_page"):
        linkaudit.audit(site.url(), max_page=1)
    with pytest.raises(linkaudit.UsageError, match="importable"):
        linkaudit.audit(site.url(), settings={"LINKAUDIT_SHOULD_CRAWL": lambda url: True})
    with pytest.raises(linkaudit.LinkauditError, match="404 Not Found"):
        linkaudit.audit(site.url())


def test_the_pytest_example(examples, site, audit):
    site.page("/")
    assert "1 passed" in audit.command("test_links.py", module="pytest", env={"SITE_URL": site.url()}).out


def test_the_hooks_example(examples, site, audit):
    # As the installed command runs: without the current folder on the path.
    run = audit(quiet=True, env={"SCRAPY_SETTINGS_MODULE": "my_settings", "PYTHONSAFEPATH": "1"})
    lines = run.out.splitlines()
    assert {f"requesting HEAD {site.url('/archive/a')}", f"checked {site.url('/gone')} 404 broken"} <= set(lines)
    assert lines[-1] == "finished with 1 broken"
    assert "/never" not in site.paths()


def test_the_subclass_example(examples, site, audit):
    run = audit.scrapy("no_archive", "-s", "SPIDER_MODULES=my_spiders", "-O", audit.report, url=site.url())
    assert run.pairs() == [("/", "/gone")]


def test_an_exception_in_a_hook_fails_the_audit(site, audit):
    site.page("/", "/a")
    process = audit.start(
        "crawl", "linkcheck", "-a", f"url={site.url()}", "-s", "LINKAUDIT_SHOULD_CRAWL=math.sqrt", module="scrapy"
    )
    assert "an internal error stopped the audit" in process.communicate(timeout=60)[1]
    assert process.returncode == 3


def test_the_audit_ends_with_its_caller(site, audit):
    site.page("/", "/hangs")
    site["/hangs"] = Say(quirk="silence")
    (audit.folder / "caller.py").write_text(f"import linkaudit; linkaudit.audit({site.url()!r}, timeout=600)")
    caller = audit.start(module="caller")
    wait_until(lambda: "/hangs" in site.paths())
    caller.kill()
    assert "interrupted" in audit.finish(caller).err  # the pipes close only when the child has ended too
