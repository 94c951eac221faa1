"""Links in a generator's sources get the verdict that its built site would."""

import subprocess

import pytest
from support.programs import write_files

DOCUSAURUS = {"docusaurus.config.js": "export default { baseUrl: '/tool/' }"}
STARLIGHT = {"astro.config.mjs": ""}
VITEPRESS = {".vitepress/config/index.ts": ""}
JEKYLL = {"_config.yml": "collections:\n  docs:\n    permalink: /manual/:path/\npermalink: /news/:year/:title/"}
VERSIONS = {"docusaurus.config.js": "versions: { current: { path: 'v7' }, '6.x': { label: 'Six', path: 'v6' } }"}
EX_DOC = {"mix.exs": 'docs: [extras: ["README.md", "guides/a/First steps.md"]]'}
DOCUMENTER = {"docs/make.jl": 'makedocs(sitename = "Tool")'}
HERE = "## Here\n"


def front(fields):
    return f"---\n{fields}\n---\n{HERE}"


def git(root, *commands):
    for words in commands:
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b.test", *words.split()], cwd=root, check=True)


def verdicts(audit, files, page, *hrefs):
    write_files(audit.folder / "repo", files | {page: "\n\n".join(f"[x]({href})" for href in hrefs)})
    found = {row["href"]: row["verdict"] for row in audit("repo", show="all", skip_external=True).rows}
    return [found[href] for href in hrefs]


@pytest.mark.parametrize(
    ("files", "page", "href"),
    [
        (DOCUSAURUS | {"docs/01-a/02-b.md": HERE}, "docs/c.md", "/tool/docs/a/b"),
        (DOCUSAURUS | {"docs/a/b.md": front("slug: /start")}, "docs/c.md", "./start"),
        (DOCUSAURUS | {"docs/a/b.md": HERE}, "docs/c/d.md", "a/b.md"),
        (DOCUSAURUS | {"blog/2020-01-02-a.md": HERE}, "docs/c.md", "/blog/2020/01/02/a"),
        (DOCUSAURUS | {"blog/2020-01-02-5-tips.md": HERE}, "docs/c.md", "/blog/2020/01/02/5-tips"),
        (DOCUSAURUS | {"blog/2020-01-02-5-tips/index.md": front("slug: new")}, "docs/c.md", "/blog/new"),
        (VERSIONS | {"versioned_docs/version-6.x/a.md": HERE, "docs/a.md": ""}, "docs/c.md", "/docs/v6/a"),
        (VERSIONS | {"versioned_docs/version-6.x/a.md": "", "docs/a.md": HERE}, "blog/c.md", "/docs/v7/a"),
        (STARLIGHT | {"src/content/docs/A b.md": HERE}, "src/content/docs/de/c.md", "/de/a-b/"),
        (VITEPRESS | {"a/index.md": HERE}, "b/c.md", "/a/"),
        (JEKYLL | {"_docs/a/b.md": HERE}, "c.md", "{{ '/manual/a/b/' | relative_url }}"),
        (JEKYLL | {"_docs/a.md": HERE}, "c.md", "{{ site.baseurl }}{% link _docs/a.md %}"),
        (JEKYLL | {"_posts/2020-01-02-a.md": HERE}, "c.md", "/news/2020/a/"),
        (JEKYLL | {"_posts/2020-01-02-a.md": HERE}, "c.md", "{% post_url 2020-01-02-a %}"),
        (JEKYLL | {"a.md": front("permalink: /b/\nredirect_from:\n- /old/")}, "c.md", "/old/"),
        ({"hugo.toml": "", "content/a/b/index.md": front("slug: new")}, "content/c.md", "/a/new/"),
        ({"hugo.toml": "", "content/a/b.md": front("url: /new/")}, "content/c.md", '{{< relref "b.md" >}}'),
        ({"index.html": "<script>$docsify = {}</script>", "a/b.md": HERE}, "a/c.md", "a/b.md"),
        ({"next.config.ts": "", "docs/a.md": HERE}, "blog/posts/c.md", "/docs/a/"),
        ({"book.toml": "", "src/a/README.md": HERE}, "src/c.md", "a/index.md"),
        (EX_DOC | {"guides/a/First steps.md": HERE}, "guides/b/c.md", "first-steps.html"),
        (EX_DOC | {"guides/a/b.md": HERE}, "guides/c.md", "/guides/old/b.md"),
        (DOCUMENTER | {"docs/src/a.md": "## [Title](@id here)"}, "docs/src/c.md", "a.md"),
        ({"Home.md": "", ".git/config": "", "a/Set up.md": HERE}, "b/c.md", "set-up"),
    ],
)
def test_a_route_leads_to_its_source(audit, files, page, href):
    assert verdicts(audit, files, page, f"{href}#here", f"{href}#gone") == ["ok", "broken"]


@pytest.mark.parametrize(
    ("files", "href"),
    [
        (VERSIONS | {"versioned_docs/version-5.x/a.md": ""}, "/docs/v6/a"),
        (DOCUSAURUS | {"blog/10-tips.md": front("slug: new")}, "/blog/10-new"),
        (DOCUSAURUS | {"blog/10-tips.md": ""}, "/blog/tips"),
        (DOCUSAURUS | {"blog/2020-01-02-a.md": front("slug: new")}, "/blog/2020/01/02/new"),
        ({"next.config.js": "", "blog/a.md": ""}, "/a"),
    ],
)
def test_a_route_that_the_build_does_not_make_is_not_ok(audit, files, href):
    assert verdicts(audit, files, "docs/c.md", href) != ["ok"]


def test_a_route_is_broken_if_the_sources_explain_its_folder(audit):
    files = STARLIGHT | {f"src/content/docs/{name}.md": "" for name in ("guides/a", "guides/b", "api/a", "install")}
    files |= {"public/_redirects": "/guides/old /guides/a\n/* /404.html 404", "src/pages/guides/for-[name].astro": ""}
    expected = {"/guides/a/": "ok", "/guides/b/": "ok", "/guides/gone/": "broken", "/instlal/": "broken"}
    unknown = ["/guides/old/", "/guides/for-go/", "/guides/tags/", "/shop/", "/api/x/", "/api/y/"]
    expected |= dict.fromkeys(unknown, "skipped") | {"/install/": "ok"}
    assert verdicts(audit, files, "src/content/docs/index.md", *expected) == list(expected.values())


def test_a_page_in_another_folder_shows_that_its_namesake_is_dead(audit):
    files = {"mkdocs.public.yml": "use_directory_urls: false", "docs/other/a.md": "", "docs/other/b.md": ""}
    assert verdicts(audit, files, "docs/guide/c.md", "a.html", "b.html", "c2.html") == ["broken", "broken", "skipped"]


def test_an_anchor_that_lacks_its_hash_is_no_route(audit):
    write_files(audit.folder / "repo", {"mkdocs.yml": "", "docs/cli.md": "[a](run) [b](walk)\n\n## Run\n"})
    assert audit("repo").found("suggestion") == {"/docs/run": "/docs/cli.md#run"}


def test_a_page_that_is_built_as_a_file_has_one_name(audit):
    files = VITEPRESS | {"a/index.md": "", "b.md": ""}
    expected = {"/a.html": "broken", "b/index.md": "broken", "/a/index.html": "ok", "/b.html": "ok"}
    assert verdicts(audit, files, "c.md", *expected) == list(expected.values())


def test_links_to_files_explain_a_folder_too(audit):
    files = {"mkdocs.yml": "plugins:\n- gen-files", "docs/guide/a.md": ""}
    expected = {"guide/a.md": "ok", "/guide/gone/": "broken", "/api/client/": "skipped", "/js/guide/a/": "skipped"}
    assert verdicts(audit, files, "docs/index.md", *expected) == list(expected.values())


def test_a_route_is_broken_if_git_shows_that_a_file_made_it(audit):
    pages = {"docs/a.md": front("slug: /start"), "docs/b.md": "b", "docs/api/c.md": "c", "docs/d.md": "d"}
    root = write_files(audit.folder / "repo", DOCUSAURUS | pages)
    git(root, "init -q", "add -A", "commit -qm a", "rm -qr docs/a.md docs/api docs/d.md", "commit -qm b")
    (root / "docs/b.md").unlink()
    files = {".gitignore": "docs/api/", "netlify.toml": '[[redirects]]\nfrom = "/docs/d"\nto = "/"'}
    expected = {"/docs/start": "broken", "/docs/b": "broken", "/docs/api/c": "skipped", "/docs/d": "skipped"}
    assert verdicts(audit, files, "docs/index.md", *expected) == list(expected.values())


def test_imports_and_undefined_labels(audit):
    page = "import A from './\\_a'\nimport B from '@site/src/b.js'\nimport C from './c.png'\n\n[text][label]"
    write_files(audit.folder / "repo", DOCUSAURUS | {"docs/page.mdx": page, "docs/_a.tsx": "", "src/b.ts": ""})
    rows = audit("repo", show="broken,warning").rows
    assert {(row["href"], row["verdict"], row["reason"], row["line"]) for row in rows} == {
        ("./c.png", "broken", "http_status", 3),
        ("[label]", "warning", "undefined_label", 5),
    }


def test_a_fragment_that_the_build_makes_a_slug_of(audit):
    files = VITEPRESS | {"a.md": "# $id"}
    assert verdicts(audit, files, "b.md", "a.md#$ID", "a.md#gone") == ["skipped", "broken"]


@pytest.mark.parametrize(
    ("files", "page", "expected"),
    [
        (
            EX_DOC | {"guides/a.md": "## A.b/2", "guides/d.md": "*x*{: #open? }", "assets/a.png": ""},
            "guides/b/c.md",
            {"`Tool.run/1`": "skipped", "Tool.html": "skipped", "Tool.epub": "skipped", "gone.md": "broken"}
            | {"a.html#a-b-2": "ok", "d.md#open?": "ok", "assets/a.png": "ok"},
        ),
        (
            DOCUMENTER | {"docs/src/a.md": "## Cats & Dogs?", "docs/src/api.md": "```@docs\nTool.run\n```"},
            "docs/src/c.md",
            {"@ref": "skipped", "api.md#Tool.run": "skipped", "a.md#Cats-and-Dogs?": "ok", "@ann.md": "broken"},
        ),
        (
            {"docs/writerside.cfg": "", "docs/topics/a.md": "## Tool.run()", "docs/images/a.png": ""},
            "docs/topics/c.md",
            {"a.png": "skipped", "a.md#tool-run": "ok", "a.md#gone": "broken"},
        ),
        (
            {".rdoc_options": "page_dir: doc", "doc/a.md": "## Set Up", "doc/b.md": "## Why?"},
            "doc/c.md",
            {"a.md#label-Set+Up": "ok", "b.md#label-Why-3F": "skipped", "a.md#label-Gone": "broken"},
        ),
        (
            {"Tool.docc/a.md": "## Isn't it", "Tool.docc/Images/a~dark.png": ""},
            "Tool.docc/c.md",
            {"a.png": "skipped", "a.md#Isnt-it": "ok", "a.md#Gone": "broken"},
        ),
    ],
)
def test_the_links_of_a_languages_own_generator(audit, files, page, expected):
    assert verdicts(audit, files, page, *expected) == list(expected.values())
    assert verdicts(audit, files, "README.md", "`Tool.stop/1`", "@extref") == ["broken", "broken"]


@pytest.mark.parametrize(
    ("manifest", "body", "reason"),
    [
        ("package.json", "<div id=app></div>", "needs_build"),
        ("package.json", "<h1>A demo</h1>", "http_status"),
        ("setup.py", "<div id=app></div>", "http_status"),
    ],
)
def test_a_bundler_supplies_the_files_of_an_applications_page(audit, manifest, body, reason):
    page = f"<title>App</title>{body}<script src=bundle.js></script>"
    write_files(audit.folder / "repo", {"README.md": "", f"ui/{manifest}": "", "ui/src/index.html": page})
    assert [row["reason"] for row in audit("repo", show="broken,skipped").rows] == [reason]


def test_a_variable_or_a_rust_path_is_for_a_build_in_any_file(audit):
    hrefs = ["/docs/{{version}}/a", "${api}/a.html", "@docroot@/a.md", "tower_http::cors", "fn@crate::run"]
    expected = dict.fromkeys(hrefs, "skipped") | dict.fromkeys(["@ann", "a/@b@c", "{a}.md"], "broken")
    assert verdicts(audit, {}, "README.md", *expected) == list(expected.values())


def test_a_static_page_may_name_a_file_of_the_sources_by_a_relative_link(audit):
    page = "<h1>Start</h1><img src=assets/a.png><img src=assets/gone.png>"
    files = {"website/siteConfig.js": "", "docs/a.md": "", "docs/assets/a.png": "", "website/static/start.html": page}
    write_files(audit.folder / "repo", files)
    found = {row["href"]: row["verdict"] for row in audit("repo", show="all").rows}
    assert found == {"assets/a.png": "skipped", "assets/gone.png": "broken"}


@pytest.mark.parametrize("include", ['{%\n  include-markdown "../cli.snap"\n%}', '::include{file="../cli.snap"}'])
def test_an_include_may_add_anchors(audit, include):
    files = {"mkdocs.yml": "", "docs/cli.md": f"# CLI\n\n{include}"}
    assert verdicts(audit, files, "docs/a.md", "cli.md#sign") == ["skipped"]


def test_a_template_for_issues_is_shown_on_the_code_host(audit):
    hrefs = ("../blob/main/README.md", "/me/tool/issues", "gone.md")
    assert verdicts(audit, {}, ".github/pull_request_template.md", *hrefs) == ["skipped", "skipped", "broken"]


@pytest.mark.parametrize("base", ["", "<base href=/v1/>", "<base href=../>", "<base href=/v1/../v1/>"])
def test_html_that_is_copied_to_the_site_links_to_its_files_and_its_pages(audit, base):
    up = "" if base else "../"
    expected = {"/v1/a.css": "ok", f"{up}b.css": "ok", f"{up}gone.css": "broken", "/v1/gone.html": "broken"}
    expected |= {"/docs/intro": "skipped", "/": "ok", "/gone.png": "broken"}
    page = base + "".join(f"<a href={href}>x</a>" for href in expected)
    files = {"docs/intro.md": HERE, "static/v1/a.css": "", "static/v1/b.css": "", "static/v1/api/page.html": page}
    write_files(audit.folder / "repo", DOCUSAURUS | files)
    assert {row["href"]: row["verdict"] for row in audit("repo", show="all").rows if row["element"] == "a"} == expected


@pytest.mark.parametrize(("top", "base"), [("", "../"), ("site/", "/"), ("site/app/", "/app/")])
def test_a_base_starts_at_one_folder_and_a_fix_keeps_to_it(audit, top, base):
    page = f"<base href={base}><a href=guide/a.html>x</a> <a href=a.html>y</a> <a href=guide/Setup.html>z</a>"
    files = {"index.html": "", "guide/a.html": "", "guide/setup.html": "", "guide/page.html": page}
    write_files(audit.folder / "repo", {top + name: text for name, text in files.items()} | {"README.md": ""})
    inputs = ("repo/README.md", f"repo/{top}guide")
    assert [row["href"] for row in audit.command(*inputs, "--json-out", audit.report).rows] == [
        "a.html",
        "guide/Setup.html",
    ]
    audit.command(*inputs, "--fix")
    assert "<a href=guide/setup.html>z" in (audit.folder / "repo" / top / "guide/page.html").read_text()


@pytest.mark.parametrize("page", ["docs/a.md", "a.html"])
def test_percent_encoding_is_no_template(audit, page):
    expected = dict.fromkeys(["a%20dead%20file.md", "%E6%96%87.md", "caf%C3%A9s%20%C3%AAtre%2Cx.md"], "http_status")
    expected |= dict.fromkeys(["%BASE_URL%favicon.ico", "%PUBLIC_URL%/a.png", "%kit.assets%/a.png"], "needs_build")
    expected |= {"https://other.test/a%20b%20c": "external"}
    links = "".join(f'<a href="{href}">x</a>' for href in (*expected, "a%20b%20c.md"))
    write_files(audit.folder / "repo", {"mkdocs.yml": "", "a b c.md": "", "docs/a b c.md": "", page: links})
    rows = audit("repo", show="broken,skipped", skip_external=True).rows
    assert {row["href"]: row["reason"] for row in rows} == expected


@pytest.mark.parametrize(
    ("page", "pages", "verdict"),
    [
        ("---\ntitle: A\n---\n[x](../guide/setup#install)", 3, "skipped"),
        ("---\ntitle: A\n---\n[x](../guide/setup#install)", 2, "broken"),
        ("---\ntitle: A\n---\n[x](../guide/10-setup.md) [x](../guide/)", 9, "broken"),
        ("[x](../guide/setup#install)", 9, "skipped"),
        ("[x](../guide/setup#install) [x](../guide/10-setup.md)", 9, "broken"),
        ("---\ntitle: A\n---\n[x](../guide/setup#install) [x](../guide/10-setup.md)", 3, "skipped"),
    ],
)
def test_pages_that_link_by_route_are_built_by_a_generator_elsewhere(audit, page, pages, verdict):
    files = {f"docs/api/{number}.md": page for number in range(pages)}
    files["docs/guide/10-setup.md"] = "---\ntitle: Setup\n---\n## `tool.run`\n### Options"
    hrefs = ["/tutorial/", "other", "guide/10-setup.md#tool-run", "guide/10-setup.md#tool.run-Options"]
    expected = dict.fromkeys(hrefs, verdict) | dict.fromkeys(["gone.md", "guide/10-setup.md#gone"], "broken")
    files["docs/index.md"] = "---\ntitle: Home\n---\n" + " ".join(f"[x]({href})" for href in expected)
    write_files(
        audit.folder / "repo", files | {"README.md": "[x](docs/gone)", "rfcs/a.md": front("title: A") + "[x](b)"}
    )
    found = {row["href"]: row["verdict"] for row in audit("repo", show="all").rows}
    assert found.items() >= (expected | {"docs/gone": "broken", "b": "broken"}).items()
