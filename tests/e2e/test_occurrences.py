"""A page's links to one target are one row, unless DedupePipeline is off. Reports name every line to edit."""

import json

OFF = json.dumps({"linkaudit.pipelines.DedupePipeline": None})


def test_the_pipeline_merges_the_links_of_a_page_to_one_target(site, audit):
    site.page("/", "/gone", "/a", "gone", "./gone#x", body='\n<img src="/a">')
    site.pages("/a")

    def rows(*settings):
        run = audit.scrapy("linkcheck", "-O", audit.report, "-s", "LOG_LEVEL=INFO", *settings, url=site.url())
        return [(row["href"], row["line"], row["element"], row["count"]) for row in run.rows], run.err

    merged, log = rows()
    assert merged == [("/a", 8, "img", 2), ("/gone", 4, "a", 3)]
    assert "'item_dropped_count': 3" in log
    assert rows("-s", f"ITEM_PIPELINES={OFF}")[0] == [*merged, ("gone", 6, "a", 3), ("./gone#x", 7, "a", 3)]


def test_reports_name_every_line(audit):
    (audit.folder / "a.md").write_text("[a](gone.md)\n\n[b](gone.md)\n\n[c](./gone.md)\n")
    run = audit("a.md", markdown_out="r.md", junit_out="r.xml", env={"GITHUB_ACTIONS": "true"})
    for text in (run.out, *((audit.folder / name).read_text() for name in ("r.md", "r.xml"))):
        assert "(also on lines 3, 5)" in text
    assert [f"::error file=a.md,line={line}," in run.out for line in (1, 3, 5)] == [True] * 3
