"""--source: from a built page to the file and line that its author edits."""

from support.programs import write_files

FOOTER = '<footer><a href="/imprnt/">Imprint</a> <a href="https://a.example/">Road map</a></footer>'


def page(title, body):
    return f"<title>{title} - Docs</title><main><h1>{title}</h1>\n{body}</main>\n{FOOTER}"


SOURCE = {
    "mkdocs.yml": "theme:\n  name: x\n# - Road map: https://a.example/\nnav:\n  - Road map: https://a.example/\n",
    "layouts/partials/footer.html": (
        '{# <a href="/imprnt/">Imprint</a> #}\n<a href="{{ base_url }}/imprnt/">Imprint</a>\n'
    ),
    "themes/plain/partials/footer.html": '<a href="{{ "imprnt/" | relURL }}">Imprint</a>\n',
    "docs/index.md": (
        "# Home\n\n`[Set up](guide/setpu.md)`\n\n[Set up](guide/setpu.md)\n\n[Tips](guide/tips.md#fastr)\n"
    ),
    "docs/guide/setup.md": "# Setup\n\n## Install\n",
    "docs/guide/tips.md": (
        "---\ntitle: Tips\n---\n## Faster\n\n!!! note\n\n    [Set *up*](setpu.md#install)\n\n![Logo](img/lgoo.png)\n\n"
        '[More][more]\n\n[more]: /gone/\n\n[Home]({{< relref "setup#instal" >}})\n\n--8<-- "part.md"\n'
    ),
    "docs/guide/img/logo.png": "",
    "docs/draft.md": "# Draft\n\n[Set up](guide/setpu.md) [API](/api/)\n\n## Not\n\n## Published\n",
    "parts/part.md": "[In a part](/guide/Setup/)\n",
    "docs/old.rst": (
        "Old\n===\n\nLike this::\n\n   `a <gone.html>`_\n\nSee `a\n<gone.html>`_ and Two_.\n\n.. _Two: /guide/tisp/\n"
    ),
    "docs/imprint.md": "# Imprint\n\n[A][in links] [Old](/odl)\n",
    "known.json": '[\n{"source_url": "/", "target_url": "/imprnt/", "href": "/imprnt/", "link_text": "Imprint"}]',
    "parts/links.md": "[in links]: /defined/\n",
}
BUILT = {
    "index.html": page("Home", '<a href="guide/setpu.md">Set up</a> <a href="guide/tips/#fastr">Tips</a>'),
    "guide/setup/index.html": page("Setup", '<h2 id=install>Install</h2> <a href="/api/">API</a>'),
    "guide/tips/index.html": page(
        "Tips",
        '<h2 id=faster>Faster</h2><a href="setpu.md#install">Set <em>up</em></a> <img alt=Logo src="img/lgoo.png">'
        '<a href="/gone/">More</a> <a href="/guide/setup/#instal">Home</a> <a href="/guide/Setup/">In a part</a>',
    ),
    "guide/img/logo.png": "",
    "old.html": page("Old", '<a href="gone.html">a</a> <a href="/guide/tisp/">Two</a>'),
    "imprint/index.html": page("Imprint", '<a href="/defined/">A</a> <a href="/odl.html">Old</a>'),
    "list.html": page("List", '<a href="/old.html">Old</a> <a href="gone.html">a</a>'),
}


def places(run):
    return {(row["href"], row["source_file"], row["source_line"]) for row in run.rows}


def test_a_build_is_traced_to_its_source_and_fixed_there(audit):
    root = write_files(audit.folder, SOURCE)
    write_files(root / "site", BUILT)
    options = {"source": ".", "skip_external": True}
    run = audit("site", show="broken,skipped", **options)
    assert places(run) == {
        ("guide/setpu.md", "docs/index.md", 5),
        ("guide/tips/#fastr", "docs/index.md", 7),
        ("setpu.md#install", "docs/guide/tips.md", 8),
        ("img/lgoo.png", "docs/guide/tips.md", 10),
        ("/gone/", "docs/guide/tips.md", 14),
        ("/guide/setup/#instal", "docs/guide/tips.md", 16),
        ("/guide/Setup/", "parts/part.md", 1),
        ("gone.html", "docs/old.rst", 9),
        ("/guide/tisp/", "docs/old.rst", 11),
        ("/imprnt/", "layouts/partials/footer.html", 2),
        ("https://a.example/", "mkdocs.yml", 5),
        ("/defined/", "parts/links.md", 1),
        ("/odl.html", "docs/imprint.md", 3),
        ("/api/", None, None),  # only a draft has it
    }
    assert run.out.count("on layouts/partials/footer.html:2") == 1

    edits = {
        "docs/index.md": [("\n[Set up](guide/setpu.md)", "\n[Set up](guide/setup.md)"), ("#fastr", "#faster")],
        "docs/guide/tips.md": [("setpu.md", "setup.md"), ("lgoo", "logo"), ('#instal"', '#install"')],
        "docs/imprint.md": [("odl", "old")],
        "docs/old.rst": [("tisp", "tips")],
        "parts/part.md": [("Setup/", "setup/")],
        "layouts/partials/footer.html": [("}}/imprnt/", "}}/imprint/")],
    }
    expected = dict(SOURCE)
    for name, pairs in edits.items():
        for old, new in pairs:
            expected[name] = expected[name].replace(old, new)
    run = audit("site", fix=True, unsafe_fixes=True, **options)
    assert {name: (root / name).read_text() for name in SOURCE} == expected
    assert {row["href"] for row in run.rows} == {"/gone/", "gone.html", "/api/", "/defined/"}
    assert (
        "Fixed     nothing" in audit("site", fix=True, unsafe_fixes=True, **options).out
    )  # the build is now out of date
    assert {name: (root / name).read_text() for name in SOURCE} == expected


def test_a_live_site_with_two_versions_of_a_page(site, audit):
    text = "# Usage\n\n[Gone](gone.md)\n"
    write_files(audit.folder / "src", {"v1/usage.md": text, "v2/usage.md": f"\n{text}", "public/index.html": "built"})
    site.page("/", "/v1/usage", "/v2/usage", "/usage")
    for path in ("/v1/usage", "/v2/usage", "/usage"):
        site.page(path, body='<h1>Usage</h1><a href="gone.md">Gone</a>')
    expected = {
        "/v1/gone.md": ("src/v1/usage.md", 3),
        "/v2/gone.md": ("src/v2/usage.md", 4),
        "/gone.md": (None, None),
    }
    assert audit(source="src", db="site.db").found("source_file", "source_line") == expected
    assert "on src/v2/usage.md:4" in audit.command("report", "site.db", "--source", "src").out
