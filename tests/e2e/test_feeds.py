import csv
import json
import re
import resource

from linkaudit.core.rows import ROW_FIELDS


def test_every_format_has_the_same_rows(site, audit):
    site.page("/", body='<a href="/gone">Café, "crème"</a>')
    run = audit.scrapy("linkcheck", "-O", "out/a.csv", "-O", "a.jsonl", url=site.url(), json_out=audit.report)
    with (audit.folder / "out/a.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert (run.status, run.rows[0]["link_text"]) == (0, 'Café, "crème"')
    assert [json.loads((audit.folder / "a.jsonl").read_text(encoding="utf-8"))] == run.rows
    assert table == [{name: "" if value is None else str(value) for name, value in run.rows[0].items()}]


def test_an_empty_csv_has_its_header_once(site, audit):
    site.page("/")
    for _ in range(2):
        audit.scrapy("linkcheck", "-o", "a.csv", url=site.url())
    assert (audit.folder / "a.csv").read_text().splitlines() == [",".join(ROW_FIELDS)]


def test_a_csv_file_gets_one_byte_order_mark_once_it_needs_it(site, audit):
    feeds = {"plain.csv": {"format": "csv", "encoding": "utf-8"}, "sig.csv": {"format": "csv", "encoding": "utf-8-sig"}}
    feeds |= {"a.csv": {"format": "csv"}, "stdout:": {"format": "csv"}}
    for text, marks in (("Tea", 0), ("Café", 1), ("Crème", 1)):
        site.page("/", body=f'<a href="/gone">{text}</a>')
        run = audit.scrapy("linkcheck", "-s", f"FEEDS={json.dumps(feeds)}", url=site.url(), csv_out="new.csv")
        texts = [(audit.folder / name).read_text("utf-8") for name in ("a.csv", "new.csv", "plain.csv", "sig.csv")]
        assert [one.count("\ufeff") for one in (*texts, run.out)] == [marks, marks, 0, 1, 0]
    assert texts[0] == texts[3] == "\ufeff" + texts[2]
    assert [row["link_text"] for row in csv.DictReader(texts[2].splitlines())] == ["Tea", "Café", "Crème"]
    assert audit(baseline="a.csv").status == 0


def test_text_never_becomes_a_formula(site, audit):
    site.page("/", body="".join(f'<a href="{start}x">{start}1+1</a>' for start in "=+-@"))
    run = audit.command(site.url(), "--csv-out", "-")
    table = list(csv.DictReader(run.out.splitlines()))
    assert sorted(row["link_text"] for row in table) == ["'+1+1", "'-1+1", "'=1+1", "'@1+1"]
    assert {row["href"][0] for row in table} == {"'"}


def test_a_feed_that_fails_exits_3_and_keeps_the_old_report(site, audit):
    site.page("/", *(f"/gone{number}" for number in range(100)))
    audit.report.write_text('["earlier"]')

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    run = audit.command(site.url(), "--json-out", audit.report, "--csv-out", "small.csv", preexec_fn=limit_file_size)
    assert (run.status, run.rows) == (3, ["earlier"])
    assert "can't write to" in run.err
    assert sorted(path.name for path in audit.folder.iterdir()) == ["report.json", "small.csv"]


def test_a_batch_that_cannot_be_stored_is_named_though_the_last_one_is_stored(site, audit):
    site.page("/", "/" + "long" * 400, "/gone", "/lost")  # short enough to fail only when it is flushed

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))

    words = ["crawl", "linkcheck", "-a", f"url={site.url()}", "-O", "%(batch_id)d.json"]
    process = audit.start(*words, "-s", "FEED_EXPORT_BATCH_ITEM_COUNT=1", module="scrapy", preexec_fn=limit_file_size)
    assert re.search(r"can't write to \S*2\.json", process.communicate(timeout=60)[1])
    assert sorted(path.name for path in audit.folder.iterdir()) == ["1.json", "3.json"]


def test_a_file_name_may_contain_the_time(site, audit):
    site.page("/")
    audit.command(site.url(), "--csv-out", "night-02:30.csv", "--summary-out", "%(time)s.json")
    summary, table = sorted(audit.folder.iterdir())
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT.*\.json", summary.name)
    assert table.name == "night-02:30.csv"


def test_a_feed_that_cannot_be_opened_stops_the_audit(site, audit):
    site.page("/")
    words = ["crawl", "linkcheck", "-a", f"url={site.url()}", "-O", "a.csv", "-s", "FEED_URI_PARAMS=no.such"]
    process = audit.start(*words, module="scrapy")
    assert "No module named 'no'" in process.communicate(timeout=60)[1]
    assert (process.returncode, site.seen) == (3, [])


def test_long_names_with_the_same_prefix(site, audit):
    site.page("/")
    stem = "a" * 200
    assert audit.command(site.url(), "--json-out", f"{stem}.json", "--csv-out", f"{stem}.csv").status == 0
    assert json.loads((audit.folder / f"{stem}.json").read_text()) == []


def test_csv_has_no_control_characters_and_no_formula_after_a_semicolon(site, audit):
    site.page("/", body='<a href="/a;=1+1;">a;=1+1;\x1b[2J\x07</a>')
    audit(csv_out="a.csv")
    text = (audit.folder / "a.csv").read_text()
    assert not any(cell.startswith("=") for row in csv.reader(text.splitlines(), delimiter=";") for cell in row)
    assert not {"\x1b", "\x07"} & set(text)
    assert audit(baseline="a.csv").status == 0
