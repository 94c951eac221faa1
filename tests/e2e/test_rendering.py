import os
import re
from pathlib import Path

import pytest
from support.programs import folder, program
from support.web import Say, html, moved

SPA = Path(__file__).parents[1] / "support/spa"
# With these a crash needn't fill 4 GB, and a hang sleeps instead of using a core.
V8_FLAGS = "--js-flags=--max-old-space-size=128,--allow-natives-syntax"
HANG = """try {
    eval("%SetAllowAtomicsWait(true)");
    Atomics.wait(new Int32Array(new WebAssembly.Memory({initial: 1, maximum: 1, shared: true}).buffer), 0, 0);
} catch {} for (;;);"""


def shell(script):
    return Say(body=html(f'<div id="app"></div><script>{script}</script>'))


def writes(markup):
    return f"app.innerHTML = `<p>Enough words for a page that is done.</p>{markup}`;"


def stand_in(audit, command):
    """An environment in which `command` runs instead of Chromium."""
    script = audit.folder / "chromium"
    script.write_text(f"#!/bin/sh\n{command}")
    script.chmod(0o755)
    return {"PATH": f"{audit.folder}:{os.environ['PATH']}"}


@pytest.fixture
def chromium():
    return program("chromium")


def test_a_vue_app_with_its_router(chromium, site, audit):
    modules = folder(SPA / "node_modules")
    scripts = [
        modules / "vue/dist/vue.global.prod.js",
        modules / "vue-router/dist/vue-router.global.prod.js",
        SPA / "app.js",
    ]
    for script in scripts:
        site.file(f"/{script.name}", "text/javascript", script.read_bytes())
    tags = "".join(f'<script src="/{script.name}"></script>' for script in scripts)
    index = Say(body=html(f'<div id="app"></div>{tags}', "Bird notes"))
    site.otherwise = lambda seen: Say(404) if seen.path.startswith(("/api/", "/photos/", "/robots")) else index
    site["/api/birds"] = lambda seen: Say(
        200 if "x-app" in seen.headers else 400, '["curlew", "dunlin"]', "application/json"
    )
    site.file("/photos/curlew.png")
    assert "--render auto" in audit().out
    site.seen.clear()
    run = audit(render="auto", pages_out="pages")
    assert run.found("reason") == {
        "/nests": "soft_404",
        "/birds#raptors": "missing_fragment",
        "/api/sightings": "http_status",
        "/photos/dunlin.png": "http_status",
    }
    assert site.methods("/app.js").count("GET") <= 2
    assert "# The curlew" in (audit.folder / "pages/birds/curlew.md").read_text()
    assert not (audit.folder / "pages/nests.md").exists()


def test_auto_renders_only_shells_and_all_renders_every_page(chromium, site, audit):
    component = "document.body.append(host = document.createElement('p')); host.attachShadow({mode: 'open'})"
    site.page("/", "/in-source", body=f"<script>{component}.innerHTML = '<a href=/by-script>x</a>'</script>")
    assert audit(render="auto").found("line") == {"/in-source": 4}
    assert audit(render="all").found("line") == {"/in-source": 4, "/by-script": None}


def test_the_browser_obeys_the_rules_of_the_crawler(chromium, site, other, audit):
    away = other.url("/away")
    script = f"""
        for (const url of ["{other.url("/fetch")}", "/out", "/excluded", "/logout", "/data"]) fetch(url);
        fetch("/post", {{method: "POST"}}); navigator.sendBeacon("/beacon");
        new WebSocket("ws://127.0.0.1:{other.port}/socket"); window.open("{other.url("/popup")}");
        new Worker(URL.createObjectURL(new Blob(["fetch('{other.url("/worker")}')"])));
        {writes(f"<img src={away}.png><iframe src={away}.html></iframe><link rel=prefetch href={away}>")}
    """
    site["/"], site["/out"] = shell(script), moved(other.url("/redirected"), 302)
    site.file("/data", "application/json", "{}")
    options = {"render": "auto", "exclude": "/excluded", "header": "X-Token: s3cret"}
    assert audit(skip_external=True, **options).rows == []
    assert other.seen == []
    assert not {"/excluded", "/logout", "/post", "/beacon"} & set(site.paths())
    assert {seen.headers.get("x-token") for seen in site.seen if seen.path != "/"} == {"s3cret"}
    audit(**options)
    assert {"/fetch", "/redirected"} <= set(other.paths())
    assert "s3cret" not in str(other.seen)


def test_the_browser_blocks_private_addresses_for_a_public_site(chromium, other, audit):
    (audit.folder / "site").mkdir()
    (audit.folder / "site/index.html").write_text(shell(f"fetch('{other.url('/x')}');" + writes("")).body)
    run = audit("site", base_url="http://site.test", render="auto", show="warning")
    assert (run.found("reason"), other.seen) == ({other.url("/x"): "local_address"}, [])


def test_a_page_that_hangs_or_crashes_affects_no_other_page(chromium, site, audit):
    site.page("/", "/hangs", "/hangs-later", "/fine", "/crashes", "/polls", "/leaves", "/leaves-at-once")
    site["/hangs"] = shell(HANG)
    site["/hangs-later"] = shell(f"setTimeout(() => {{ {HANG} }}, 200)")
    site["/crashes"] = shell("const all = []; for (;;) all.push(new Array(3e7).fill(1.5));")
    site["/leaves"] = shell(writes("") + "setTimeout(() => location = '/gone1', 50)")
    site["/leaves-at-once"] = shell("location.replace('/gone3')")
    site["/polls"] = shell(writes("") + "(async () => { for (let n = 0; ; n++) await fetch('/poll?' + n); })()")
    site.otherwise = lambda seen: Say(type="text/plain", wait=1) if "/poll?" in seen.path else Say(404)
    site["/fine"] = shell(writes("<a href=/gone2>x</a>"))
    env = stand_in(audit, f'exec {chromium} {V8_FLAGS} "$@"')
    assert audit(render="auto", timeout=8, env=env).found() == {
        **dict.fromkeys(["/hangs", "/hangs-later", "/crashes"], ("unverified", "unreadable")),
        **dict.fromkeys(["/gone1", "/gone2", "/gone3"], ("broken", "http_status")),
    }


def test_the_features_that_playwright_disables_stay_disabled(site, audit):
    site["/"] = shell(writes(""))
    env = stand_in(audit, f'echo "$@" > {audit.folder}/arguments')
    run = audit.scrapy("linkcheck", "--nolog", url=site.url(), render="all", env=env)
    theirs, ours = re.findall(r"--disable-features=(\S+)", (audit.folder / "arguments").read_text())
    assert set(theirs.split(",")) <= set(ours.split(","))
    assert (run.status, "the browser could not be started" in run.err) == (3, True)


@pytest.mark.parametrize(
    ("missing", "options", "command"),
    [
        ("scrapy_playwright", {"render": "auto"}, "pip install scrapy-playwright"),
        ("pypdf", {"pdf": True}, "pip install pypdf"),
        ("nothing", {"render": "all"}, "apt install chromium"),
    ],
)
def test_a_missing_dependency_is_reported_before_the_crawl(site, audit, missing, options, command):
    env = {"LINKAUDIT_CHROMIUM": "no-such-browser"} if missing == "nothing" else {"STUB_MISSING": missing}
    run = audit(env=env, **options)
    assert (run.status, site.seen, command in run.err) == (2, [], True)


def test_an_audit_that_uses_no_extra_imports_none(site, audit):
    site.page("/")
    imports = audit(env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "turbohtml" in imports
    assert not any(name in imports for name in ("playwright", "pypdf", "boto3"))
