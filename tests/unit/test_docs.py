"""The docs against the code."""

import re

import pytest
from support.running import ROOT

from linkaudit import data
from linkaudit.cli.arguments import described
from linkaudit.core.models import Reason
from linkaudit.core.rows import ROW_FIELDS
from linkaudit.options import Options
from linkaudit.options.table import keys_of
from linkaudit.settings import DOWNLOADER_MIDDLEWARES
from linkaudit.spiders import configuration
from linkaudit.store import Database


def doc(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_options_reference_is_the_options_model():
    reference = doc("reference/options.md").partition("## Reference")[2]
    rows = re.findall(r"^\| `(\w+)` \| (.*) \|$", reference, re.M)
    helps = {
        name: one["help"] for part in data.load("help")["sections"].values() for name, one in part["options"].items()
    }
    assert dict(rows) == {name: described(name, helps.pop(name)) for name in keys_of(Options)}
    assert helps == {}


def test_every_reason_field_and_column_is_explained():
    assert [reason for reason in Reason if f"`{reason}`" not in doc("reference/verdicts.md")] == []
    assert [field for field in ROW_FIELDS if f"`{field}`" not in doc("reference/reports.md")] == []
    columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.name NOT GLOB 'sqlite*'"
    names = {name for pair in Database().connection.execute(columns) for name in pair}
    assert {name for name in names - set(ROW_FIELDS) if f"`{name}`" not in doc("reference/database.md")} == set()


def test_every_setting_that_is_mapped_or_refused_is_listed():
    rows = dict(re.findall(r"^\| `([A-Z_]+)` \| (.*)", doc("reference/python.md"), re.M))
    assert [name for name, (option, _) in configuration._OPTIONS.items() if option not in rows.get(name, "")] == []
    assert configuration._UNSUPPORTED.keys() <= rows.keys()


def test_the_architecture_page_has_the_real_modules_and_middleware_orders():
    page = doc("internals/architecture.md")
    assert [path for path in re.findall(r"`([\w/]+\.py)`", page) if not (ROOT / "linkaudit" / path).exists()] == []
    listed = {
        name: int(order)
        for orders, names in re.findall(r"^ +\| ([\d, ]+) \| (.*?) \|", page, re.M)
        for order, name in zip(orders.split(", "), re.findall(r"\w+", names), strict=True)
    }
    assert listed == {path.rpartition(".")[2]: order for path, order in DOWNLOADER_MIDDLEWARES.items() if order}


def test_the_readme_shows_the_demos_real_output(audit):
    sample = (ROOT / "README.md").read_text(encoding="utf-8").partition("```text\n")[2].partition("```")[0]
    printed = audit.command("demo").out.splitlines()
    assert sample
    assert [line for line in sample.splitlines() if line not in printed] == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pages = [page.relative_to(ROOT).as_posix() for page in (ROOT / "docs").rglob("*.md")]
    assert [page for page in pages if f"]({page})" not in readme] == []


def test_links_between_the_docs_work():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]:
        outside_code = re.sub(r"`[^`\n]*\]\([^`\n]*`", "", page.read_text(encoding="utf-8"))
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", outside_code):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(("flag", "result"), [("--help", "--max-pages"), ("--version", "1.")])
def test_help_and_version_do_not_import_scrapy(audit, flag, result):
    run = audit.command(flag, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (run.status, result in run.out) == (0, True)
    assert ("argparse" in run.err, "scrapy." in run.err, "twisted" in run.err) == (True, False, False)
