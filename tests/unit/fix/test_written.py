"""Where addresses are written in source files."""

import pytest

from linkaudit.fix.files import SourceFile, syntax_of


@pytest.mark.parametrize(
    ("name", "text", "addresses"),
    [
        ("a.md", "[a](x(1).md) ![b](<y z.png> 'c') <https://a.example/>", ["x(1).md", "y z.png", "https://a.example/"]),
        ("a.md", "(See https://a.example/b_(c)), or www.b.example.", ["https://a.example/b_(c)", "www.b.example"]),
        ("a.md", "[https://a.example/](b.md) [c]\n\n[c]:\n  d.md\n[unused]: e.md", ["b.md", "d.md"]),
        ("a.md", "> [a](\n> b.md) [c]\n>\n> [c]:\n> d.md", ["b.md", "d.md"]),
        ("a.md", "`](`[a](b.md) data=[c](d.md) url([e](f.md))", ["b.md", "d.md", "f.md"]),
        ("a.md", "A[^1]\n\n[^1]: [b](c.md)", ["c.md"]),
        ("a.md", "`[a](b)`\n\n~~~\n[a](b)\n~~~\n<!-- [a](b) -->\n\n\\[a](b)", []),
        ("a.md", "```{note}\n[a](b.md)\n```\n\n```{code-block}\n[a](c.md)\n```", ["b.md"]),
        ("a.md", '=== "Tab"\n\n    [a](b.md)\n    ```\n    [a](c.md)\n    ```', ["b.md"]),
        ("a.md", '<div markdown>\n[a](b.md)\n</div>\n\n[c]({{ site.baseurl }}/d/)', ["/d/", "b.md"]),
        ("a.md", '{{< figure src="a.png" >}} {{< code file="b.html" >}} {{</* ref "/c" */>}}', ["a.png"]),
        ("a.md", "---\nimage: /a.png\n---\n", ["/a.png"]),
        ("a.rst", "`a <b.html>`_ `c <d_>`_ ``https://a.example/`` https://b.example/.", ["b.html", "https://b.example/"]),
        ("a.rst", ".. image:: a.png\n   :target: b/\n\n.. _c: d/\n__ e/", ["a.png", "b/", "d/", "e/"]),
        ("a.rst", ".. code-block:: sh\n\n   https://a.example/\n\n.. https://b.example/\n\n:doc:`c`", ["c"]),
        ("a.html", "<a href=a>b</a><img srcset='c.png 1x,d.png'><!-- <a href=e> -->", ["a", "c.png", "d.png"]),
        ("a.html", '<a href="{{ "a/" | relURL }}"></a><a href="{{ .Link }}"></a><a href="/b/{{ c }}"></a>', ["a/"]),
        ("a.html", '<meta http-equiv=refresh content="0; url=a.html"><p style="b: url(c.png)">', ["a.html", "c.png"]),
        ("a.css", '@import "a.css"; /* url(b.png) */ p { c: url( d.png ) }', ["a.css", "d.png"]),
        ("a.yml", "a: b.md # c.md\r\n# d: e.md\r\nf: [\"/g/\"]\r\nh: a title", ["b.md", "/g/"]),
        ("a.toml", "copyright = \"By <a href='/a/'>us</a>\"", ["/a/"]),
    ],
)  # fmt: skip
def test_addresses(tmp_path, name, text, addresses):
    (tmp_path / name).write_bytes(text.encode())
    file = SourceFile(tmp_path / name, syntax_of(name), is_built=True, generator=None)
    assert [text[link.start : link.end] for link in file.source.links] == addresses
