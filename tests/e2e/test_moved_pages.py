"""A new address for a dead link to another host."""

from support.github import GitHub
from support.programs import write_files
from support.web import Say, html, urlset

TOOL = "https://github.com/acme/tool"


def article(title, body=""):
    return Say(body=html(f"<h1>{title}</h1><p>All about {title}.</p>{body}", f"{title} | Handbook"))


def handbook(internet):
    host = internet.secure("handbook.stub")
    host.page("/", body="Welcome")
    host.file("/robots.txt", "text/plain", b"Sitemap: https://handbook.stub/index.xml")
    index = "<sitemapindex><sitemap><loc>https://handbook.stub/pages.xml</loc></sitemap></sitemapindex>"
    host.file("/index.xml", "text/xml", index.encode())
    paths = ("/guide/pruning", "/guide/watering", "/guide/listed-but-dead", "/fr/grafting")
    host.file("/pages.xml", "text/xml", urlset(*(f"https://handbook.stub{path}" for path in paths)))
    host["/guide/pruning"] = article("Pruning roses", '<h2 id="tools">Tools</h2>')
    host["/guide/watering"], host["/fr/grafting"] = article("Rain barrels"), article("Greffage")
    return host


def test_the_sitemap_gives_a_candidate_and_its_title_is_the_evidence(audit, internet):
    handbook(internet)
    texts = {"pruning#tools": "pruning roses", "watering": "how to water", "listed-but-dead": "a", "grafting": "b"}
    before = "".join(f"[{text}](https://handbook.stub/docs/{name})\n" for name, text in texts.items())
    write_files(audit.folder, {"README.md": before})
    assert audit("README.md", env=internet.env).found("suggestion", "is_guess") == {
        "https://handbook.stub/docs/pruning": ("https://handbook.stub/guide/pruning#tools", False),
        "https://handbook.stub/docs/watering": ("https://handbook.stub/guide/watering", True),
        "https://handbook.stub/docs/listed-but-dead": (None, False),
        "https://handbook.stub/docs/grafting": (None, False),
    }
    audit("README.md", env=internet.env, fix=True)
    assert (audit.folder / "README.md").read_text() == before.replace("docs/pruning", "guide/pruning")


def test_the_title_that_an_earlier_audit_read_is_evidence_too(site, audit, internet):
    host, old = handbook(internet), "https://handbook.stub/docs/watering"
    host["/docs/watering"] = host.routes["/guide/watering"]
    site.page("/", old)
    audit(env=internet.env, db="site.db")
    assert "/robots.txt" not in host.paths()  # nothing is dead yet
    host["/docs/watering"] = Say(404)
    run = audit(env=internet.env, db="site.db")
    assert run.found("suggestion", "is_guess") == {old: ("https://handbook.stub/guide/watering", False)}
    assert audit.command("report", "site.db", "--json-out", audit.report).rows == run.rows


def test_a_host_gets_few_requests_and_its_sitemap_leads_to_no_other(site, other, audit, internet):
    host = internet.secure("handbook.stub")
    host.page("/")
    maps = "".join(f"<sitemap><loc>https://handbook.stub/{number}.xml</loc></sitemap>" for number in range(500))
    host.file("/sitemap.xml", "text/xml", f"<sitemapindex>{maps}</sitemapindex>".encode())
    host.file("/0.xml", "text/xml", urlset(other.url("/new/pruning")))
    site.page("/", "https://handbook.stub/docs/pruning")
    assert audit(env=internet.env).found("suggestion") == {"https://handbook.stub/docs/pruning": None}
    assert (sum(path.endswith((".xml", ".txt")) for path in host.paths()), other.seen) == (8, [])


def test_a_file_on_github_is_looked_for_in_its_repository(site, audit, internet):
    GitHub(internet, {"docs/guides/set-up.md": "# Set up\n"})
    site.page("/", f"{TOOL}/blob/main/docs/set-up.md")
    found = audit(env=internet.env).found("suggestion")
    assert found == {f"{TOOL}/blob/main/docs/set-up.md": f"{TOOL}/blob/main/docs/guides/set-up.md"}
