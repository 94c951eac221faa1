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
        ("_https://a.test/__b__.py_ <https://c.test/%20>", [("https://a.test/__b__.py", 1), ("https://c.test/%20", 1)]),
        ("<script>\nget('https://a.test/')\n</script>", []),
        ("1. [a]: b\n\n[a] [see www.c.test][]\n\n[see www.c.test]: d", [("b", 1), ("d", 5)]),
        ("a\n[b][c] [d][] e[i][j] [1][2] [f] [g][h](i)", [("i", 2), ("[c]", 2), ("[d]", 2)]),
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
    assert read_markdown(text).anchors == expected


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
        ("docusaurus.config.js", "", "# a <!-- #b -->", "b"),
        ("next.config.js", "", "# a [#b]", "b"),
        ("_sidebar.md", "", "# a :id=b", "b"),
        ("mkdocs.yml", "", '# a { id="1.0" }', "1.0"),
        ("hugo.toml", "", "a[^b]\n\n[^b]: c", "fn:1"),
        ("hugo.toml", "", "A term\n: b", "a-term"),
        ("_config.yml", "", "# The --force option", "the-force-option"),
    ],
)
def test_a_generators_anchors(tmp_path, config, content, text, anchor):
    (tmp_path / "content").mkdir()
    (tmp_path / config).parent.mkdir(exist_ok=True)
    (tmp_path / config).write_text(content)
    assert anchor in read_markdown(text, next(generators_in(tmp_path.resolve())), is_mdx=True).anchors


def test_every_use_of_a_reference_is_a_link():
    assert len(read_markdown("[a] " * 3000 + f"\n\n[a]: {'b' * 200}").links) == 3000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<Tabs>\n  <Tab>\n\n    [a](b)\n    ```\n    [c](d)\n\n    <A href='/e' />\n    ```\n</Tab>", [("b", 4)]),
        ("<Card\n\n  icon={<A b={{c: 1}} />}\n  href='/a' />\n[b](c)", [("/a", 4), ("c", 5)]),
        ("<Link to='a'>b</Link> <Range to='2' /> <Video src={'./c'} /> <Code src='d' />", [("a", 1), ("./c", 1)]),
        ("<img src={require('./a.png').default} /> <a href={b}>c</a> <a href={`/${d}`}>e</a>", [("./a.png", 1)]),
        ("import a from 'a'\nimport {\n b } from './b'\n\nWe import c from './c'", [("./b", 3)]),
        ("export const a = `\n\n[b](c)`\n\n<Code code={`\n\n[d](e)`} />\n\n{/* [f](g) */} `<A href='/h' />`", []),
    ],
)  # fmt: skip
def test_mdx(text, expected):
    assert [(link.href, link.line) for link in read_markdown(text, is_mdx=True).links] == expected


@pytest.mark.parametrize("before", ["Title\n=====\n\n", "b =\n\n", 'b="\n\n> '])
def test_a_definition_after_an_equals_sign(before):
    assert [link.href for link in read_markdown(f"[a][x]\n\n{before}[x]: gone.md\n").links] == ["gone.md"]
