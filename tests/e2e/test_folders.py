from support.programs import write_files
from support.web import anchors


def test_a_folder_is_read_as_a_static_host_serves_it(audit):
    links = [
        "about",
        "docs",
        "docs/index.html#top",
        "/a b.html#x",
        "About.html",
        "empty/",
        "/..%2fsecret.txt",
        "shared/s.html",
    ]
    root = write_files(
        audit.folder / "site",
        {
            "index.html": "\n".join(f'<a href="{href}">x</a>' for href in links),
            "about.html": "",
            "bare": "<!doctype html><a href=/nowhere>x</a>",
            "a b.html": "<p id=x>",
            "docs/index.html": "<img src=gone.png>",
            "empty/note.txt": "",
            "orphan.html": "\n\n<a href=http://localhost:3000/>dev</a><a href=/lost>lost</a>",
            "robots.txt": "User-agent: *\nDisallow: /",
            "../secret.txt": "",
            "../elsewhere/s.html": "<a href=gone>x</a>",
        },
    )
    (root / "shared").symlink_to(audit.folder / "elsewhere")
    (root / "docs/circle").symlink_to(root)
    run = audit("site")
    assert run.pairs() == [
        ("/", "/..%2fsecret.txt"),
        ("/", "/About.html"),
        ("/", "/empty/"),
        ("/bare", "/nowhere"),
        ("/docs/", "/docs/gone.png"),
        ("/orphan.html", "/lost"),
        ("/shared/s.html", "/shared/gone"),
    ]
    assert "site/orphan.html:3" in run.out
    assert "http://localhost:3000/  is a private address" in run.out


def test_base_url_maps_absolute_links_to_the_folder(audit):
    hrefs = ["https://example.org/docs/b.html", "https://example.org/docs/gone", "/docs/b", "/outside", "/"]
    write_files(audit.folder / "site", {"a.html": "".join(f"<a href={href}>x</a>" for href in hrefs), "b.html": ""})
    run = audit("site", base_url="example.org/docs", skip_external=True, show="broken,skipped")
    assert run.found("source_url", "reason") == {
        "https://example.org/docs/gone": ("https://example.org/docs/a.html", "http_status"),
        "https://example.org/outside": ("https://example.org/docs/a.html", "external"),
        "https://example.org/": ("https://example.org/docs/a.html", "external"),
    }


def test_a_link_that_lacks_the_base_path_counts_as_internal(other, audit):
    hrefs = ["/guide.html", "/logo.png", "/blog/", "/nowhere", other.url("/sibling/")]
    write_files(audit.folder / "site", {"index.html": anchors(*hrefs), "guide.html": "", "logo.png": ""})
    other.pages("/blog/", "/sibling/")
    fixes = {other.url(path): other.url(f"/proj{path}") for path in ("/guide.html", "/logo.png")}
    offline = audit("site", base_url=other.url("/proj/"), skip_external=True, fail_on="site")
    assert (offline.status, offline.found("suggestion"), other.seen) == (1, fixes, [])
    online = audit("site", base_url=other.url("/proj/"), fail_on="site")
    assert online.found("suggestion") == fixes | {other.url("/nowhere"): None}
    assert (online.status, set(online.found().values())) == (1, {("broken", "missing_base_path")})


def test_the_demo(audit):
    run = audit.command("demo", env={"STUB_LOG": "tried"})
    assert run.status == 0
    assert "6 broken" in run.out
    assert not (audit.folder / "tried").exists()


def test_the_demo_prints_short_file_names(audit):
    run = audit.command("demo")
    assert run.err.startswith("Auditing demo_site\n")
    assert "    on demo_site/index.html:" in run.out
    assert "/demo_site" not in run.text


def test_the_redirects_file_and_the_error_page(other, audit):
    other.pages("/v1/up")
    rules = f"""\ufeff# moved\r
        /old  /new  # for good
        /blog/*  /news/:splat  302
        /retired  /nowhere
        /kept  /nowhere
        /forced  /nowhere  301!
        /manual/:page  /news/:page.html  200
        /api/*  {other.url("/v1/:splat")}  200
        /shop/*  /new.html  410
    """
    working = ["/old/#a", "/blog/post?x=1", "/kept", "/manual/post#b", "/api/up"]
    dead = ["/old#b", "/blog/gone", "/retired", "/forced", "/manual/gone", "/api/down", "/shop/hat"]
    pages = {"index.html": anchors(*working, *dead), "new.html": "<p id=a>", "news/post.html": "<p id=b>"}
    error_page = "<base href=/><link rel=canonical href=/404/>" + anchors("#lost", "/fr/404", "/help")
    write_files(audit.folder / "site", pages | {"kept.html": "", "forced.html": "", "404.html": error_page})
    (audit.folder / "site/_redirects").write_text(rules, encoding="utf-8")
    run = audit("site", allow_private=True)
    assert run.pairs() == sorted([*(("/", href) for href in dead), ("/404.html", "/help")])
    assert run.found("status_code")["/shop/hat"] == 410


def test_the_target_of_a_forwarding_script_is_reported_by_its_path(audit):
    old = "<script>var a</script>\n<script>\n/* was:\nlocation = 'a' */\nlocation.replace('gone.html')</script>"
    files = {"index.html": anchors("old.html"), "old.html": old}
    write_files(audit.folder / "site", files)
    assert [(row["href"], row["line"]) for row in audit("site").rows] == [("/gone.html", 5)]


def test_a_missing_file_is_broken_whatever_fields_a_form_sends(audit):
    root = write_files(audit.folder / "site", {"index.html": "<form action=gone><input type=hidden name=id></form>"})
    assert audit(str(root)).found("verdict") == {"/gone": "broken"}
