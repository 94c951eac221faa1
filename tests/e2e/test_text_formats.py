"""Notebooks, reStructuredText, AsciiDoc and other text files."""

import json

from support.programs import write_files


def found(audit, files, start=".", verdict="broken"):
    write_files(audit.folder, files)
    run = audit(start, skip_external=True, show="all")
    return {row["href"]: row["line"] for row in run.rows if row["verdict"] == verdict}


def notebook(*cells):
    cells = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def test_a_notebook_has_the_links_of_its_markdown_cells_at_their_lines_in_the_file(audit):
    text = notebook(
        ("markdown", '# Step 1: Load\n\n[ok](#Step-1:-Load) [ok](#step-1-load)\n<img src="gone.png">\n'),
        ("code", "[code](code.md)"),
        ("markdown", ""),
        ("markdown", "![ok](attachment:a.png)\n[x](#Gone)"),
    )
    lines = {href: text[: text.index(href)].count("\n") + 1 for href in ("gone.png", "#Gone")}
    files = {
        "a.ipynb": text,
        "b.md": "[ok](a.ipynb#Step-1:-Load)",
        "empty.ipynb": "",
        ".ipynb_checkpoints/a.ipynb": text,
    }
    assert found(audit, files) == lines


def test_a_damaged_notebook_is_not_passed(audit):
    write_files(audit.folder, {"a.ipynb": '{"cells": [', "b.md": ""})
    run = audit(".")
    assert (run.status, "a.ipynb" in run.text) == (3, True)


SPHINX = """Title
=====

:doc:`sub/b` :doc:`B </sub/b>` `b <sub/b.html#my-label>`_ `name <Other_>`_ `\\<tag\\>`_
:doc:`gone` `x <sub/b.html#gone>`_ :download:`gone.zip`
:doc:`python:index` :external:doc:`far` :doc:`generated/a` `index <genindex.html>`_

.. image:: /sub/a.png
.. figure:: gone.png
.. _label:

Word
----

- Code::

    `x <code.rst>`_

  `x <listed.rst>`_

.. code-block:: rst

   `x <code.rst>`_

.. `x <comment.rst>`_
"""


def test_a_sphinx_project(audit):
    files = {"docs/conf.py": "", "docs/a.rst": SPHINX, "docs/sub/b.rst": ".. _my_label:\n", "docs/sub/a.png": ""}
    files["CHANGES.rst"] = ":doc:`a`, as docs/ includes this file"
    assert found(audit, files) == {"gone": 5, "sub/b.html#gone": 5, "gone.zip": 5, "gone.png": 9, "listed.rst": 19}
    assert found(audit, {}, verdict="skipped").keys() == {"python:index", "generated/a", "genindex.html", "a"}


ASCIIDOC = """= Title
:guide: b.adoc

link:{guide}[ok] xref:b.adoc#_first_steps[ok] <<b#own,ok>> <<Title>> link:b.html[ok] image:logo.png[]
link:gone.pdf[x] xref:b.adoc#gone[x] image:gone.png[x]
link:{unknown}/a[x] <<in-another-chapter>> `link:code[x]` +link:code[x]+ \\link:code[x]
// link:comment[x]

 link:literal[x]

[source]
link:code[x]

[source,java]
----
include::Gone.java[]
----

----
link:code[x]
----
include::gone.adoc[]
"""


def test_asciidoc(audit):
    files = {"a.adoc": ASCIIDOC, "b.adoc": "== First Steps\n[[own]]\n", "images/logo.png": ""}
    assert found(audit, files) == {"gone.pdf": 5, "b.adoc#gone": 5, "gone.png": 5, "Gone.java": 16, "gone.adoc": 22}


def test_an_antora_component(audit):
    page = "xref:a.adoc[] xref:./b.adoc[] xref:api:c.adoc#own[] image::a.png[] xref:other::a.adoc[] xref:2.0@a.adoc[]\n"
    page += (
        "xref:b.adoc[] image::gone.png[] xref:api:gone.adoc[]\ninclude::partial$p.adoc[]\ninclude::partial$gone.adoc[]"
    )
    files = {
        "ROOT/pages/sub/b.adoc": page,
        "ROOT/pages/a.adoc": "<<gone>> xref:old.adoc[] *https://*",
        "api/pages/c.adoc": ":page-aliases: ROOT:old.adoc, older\n[#own]\n== C",
    }
    files |= {"ROOT/images/a.png": "", "ROOT/partials/p.adoc": "<<on-the-page>>", "ROOT/nav.adoc": "* xref:lost.adoc[]"}
    files = {f"modules/{name}": text for name, text in files.items()} | {"antora.yml": ""}
    broken = {"b.adoc", "gone.png", "api:gone.adoc", "partial$gone.adoc", "gone", "lost.adoc"}
    assert found(audit, files).keys() == broken


def test_a_named_text_file_has_its_urls_checked(audit, other):
    other.page("/ok")
    write_files(audit.folder, {"notes.txt": f"See {other.url('/ok')}.\n[a](b.md) url={other.url('/gone')}"})
    run = audit("notes.txt", allow_private=True)
    assert [(row["href"], row["source_line"]) for row in run.rows] == [(other.url("/gone"), 2)]


def test_fix_edits_none_of_them(audit):
    files = {"a.ipynb": notebook(("markdown", "<a href='Guide.md'>x</a>")), "a.rst": "`x <Guide.md>`_", "guide.md": ""}
    write_files(audit.folder, files)
    assert audit(".", fix=True).status == 1
    assert {name: (audit.folder / name).read_text() for name in files} == files


def test_source_finds_links_in_components(audit):
    sources = {
        "A.jsx": '// <a href="/a">First</a>\n<Link onClick={() => 1} to="/a">First</Link>\n<a href={"/b"}>Second</a>',
        "B.vue": "<template>\n<NuxtLink to='/c'>Third</NuxtLink>\n<a :href=\"'/d'\">Fourth</a></template>",
        "C.astro": '---\nconst a = 1 < 2\n---\n<Layout><a class={x} href="/e">\n  Fifth\n</a></Layout>',
    }
    names = zip("abcde", ("First", "Second", "Third", "Fourth", "Fifth"), strict=True)
    write_files(audit.folder / "src", sources)
    write_files(audit.folder, {"dist/index.html": "".join(f'<a href="/{path}">{text}</a>' for path, text in names)})
    lines = [f"{row['source_file']}:{row['source_line']}" for row in audit("dist", source="src").rows]
    assert lines == ["src/A.jsx:2", "src/A.jsx:3", "src/B.vue:2", "src/B.vue:3", "src/C.astro:4"]
