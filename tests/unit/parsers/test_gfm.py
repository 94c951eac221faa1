import pytest

from linkaudit.local.generators import generators_in
from linkaudit.parsers.markdown.gfm import read_markdown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\n[b](c.md 't') ![d](<e f.png>)", [("c.md", 2), ("e f.png", 2)]),
        ("[a](é%20b.md?c=1&amp;d)", [("é%20b.md?c=1&d", 1)]),
        ("`a\nb` [c\nd](e)", [("e", 3)]),
        ("[a](\nb) [c](d)\n[e](f)", [("b", 2), ("d", 2), ("f", 3)]),
        ("[a]: b\n[c](d) [a]", [("d", 2), ("b", 1)]),
        ("[https://a.test/][b]\n\n[b]: https://c.test/\n[unused]: d", [("https://c.test/", 3)]),
        ("See https://a.test/b_(c), or\nwww.d.test.", [("https://a.test/b_(c)", 1), ("http://www.d.test", 2)]),
        ("[a]: b\n[c]: d\nhttps://e.test/", [("https://e.test/", 3)]),
        ("[![a](b.svg)](c)", [("c", 1), ("b.svg", 1)]),
        ("> - a\n>\n>   <img alt=b\n>   srcset='c.png 1x, d.png 2x'>", [("c.png", 4), ("d.png", 4)]),
        ("| a |\n|-|\n| [b](c) |", [("c", 3)]),
        ("a[^1]\n\n[^1]: [b](c)\n\n[d](e)", [("c", 3), ("e", 5)]),
        ("a\r\rb\r\n[c](d)", [("d", 4)]),
        ("+++\na = '[b](c)'\n+++\n[d](e)", [("e", 4)]),
        ("---\n[a](b)\n\n---", [("b", 2)]),
        pytest.param(">" * 50_000 + " *[a](b)*", [("b", 1)], id="deep quotes"),
        pytest.param("|a" * 3000 + "\n" + "|-" * 3000 + "\na" * 3000 + "[b](c)", [("c", 3002)], id="wide table"),
        ("The <title> tag\n\n[a](b)", [("b", 3)]),
        ("    [a](b)\n\n~~~\n<a href=c>\n~~~\n<!-- <a href=d> -->\n\n\\[e](f) $[g](h)$ <code>http://i.test</code>", []),
    ],
)
def test_links_and_their_lines(text, expected):
    assert [(link.href, link.line) for link in read_markdown(text).links] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# The `a.b()` *call* & [more](c)", ["the-ab-call--more"]),
        ("A\n=\n# A\n# A-1\n# a", ["a", "a-1", "a-1-1", "a-2"]),
        ("# 🚀 Go\n# :tada: Done", ["-go", "tada-done"]),
        ("# Ünï_Code\n# हिन्दी।\n# 中文，标题", ["ünï_code", "हिन्दी", "中文标题"]),
        ("# A {#b}", ["a-b", "b"]),
        ("<h2>Raw</h2>\n\n<a name=b></a><p id=c>\n\n```\n# d\n```", ["raw", "c", "b"]),
    ],
)
def test_anchors(text, expected):
    assert read_markdown(text).anchors[1:] == expected


@pytest.mark.parametrize(
    ("config", "content", "text", "anchor"),
    [
        ("mkdocs.yml", "", "#A :icon-b: c", "a-c"),
        ("mkdocs.yml", "", "**a**{ #b }", "b"),
        (".vitepress/config.mts", "", "# 1. a.b <Badge />", "_1-a-b"),
        ("conf.py", "myst_parser", "(a-label)=\n# b", "a-label"),
        ("conf.py", "myst_parser", "# 1. A_b", "a-b"),
        ("hugo.toml", "baseURL blackfriday", "# --a=b", "a-b"),
        ("book.toml", "", "# a <b></b>", "a"),
        ("book.toml", "", "# a -- `--b`", "a----b"),
        ("docusaurus.config.js", "", "# a {/* #b */}", "b"),
    ],
)
def test_a_generators_anchors(tmp_path, config, content, text, anchor):
    (tmp_path / "content").mkdir()
    (tmp_path / config).parent.mkdir(exist_ok=True)
    (tmp_path / config).write_text(content)
    assert anchor in read_markdown(text, next(generators_in(tmp_path.resolve())), is_mdx=True).anchors
