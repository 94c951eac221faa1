"""Leaving links out by marks in their files, and the hint about test fixtures."""

from support.programs import write_files

README = """<!-- markdown-link-check-disable-next-line -->
[x](no-1.md)
[x](gone-1.md)

[x](no-2.md) <!-- markdown-link-check-disable-line -->
[x](gone-2.md)
<!-- markdown-link-check-disable -->
## Kept

[x](no-3.md) [x](gone-1.md)
<!-- markdown-link-check-enable -->

<!-- linkaudit-ignore: not written yet -->

[x](no-4.md)
[x](gone-3.md) [ok](#kept)
[x](no-5.md) <!-- linkaudit-ignore -->
[x](gone-4.md) `<!-- linkaudit-ignore-start -->`

```html
<!-- markdown-link-check-disable -->
```

<div data-proofer-ignore><div></div>

[x](no-6.md)

</div>

<img data-proofer-ignore src="no-7.png"> [x](gone-5.md)

<!-- linkaudit-ignore-start -->
[x](no-8.md)
<!-- linkaudit-ignore-end -->

[x](gone-6.md)
"""


def test_marked_links_are_skipped(audit):
    rst, adoc = ".. linkaudit-ignore\n\n`x <no-9.md>`_", "// linkaudit-ignore\nlink:no-0.md[x]"
    write_files(audit.folder, {"README.md": README, "a.rst": rst, "a.adoc": adoc})
    rows = audit(".", show="broken,skipped").rows
    assert [row["href"] for row in rows if row["verdict"] == "broken"] == [f"gone-{n}.md" for n in range(1, 7)]
    assert sum(row["reason"] == "excluded" for row in rows) == 11


def test_a_marked_link_of_a_built_site_is_requested_only_for_an_unmarked_one(audit, other):
    marked = "".join(f'<a href="{other.url(path)}" data-proofer-ignore>x</a>' for path in ("/a", "/b"))
    write_files(audit.folder, {"index.html": marked, "z.html": f'<a href="{other.url("/b")}">x</a>'})
    assert audit(".", allow_private=True).pairs() == [("/z.html", other.url("/b"))]
    assert "/a" not in other.paths()


def test_the_hint_about_fixtures_can_be_followed(audit):
    write_files(audit.folder, {"README.md": "[x](a.md)", "pkg/test/fixtures/a/b.md": "[x](a.md) [x](c.md)"})
    assert "add --exclude-path=pkg/test/fixtures\n" in audit(".").text
    run = audit(".", exclude_path="pkg/test/fixtures")
    assert (run.pairs(), "--exclude-path" in run.text) == ([("/README.md", "/a.md")], False)
