"""An audit leaks nothing, changes nothing, and doesn't connect to private addresses."""

from urllib.parse import quote

from support.web import Say, anchors, html, moved

PUBLIC, METADATA = "93.184.216.34", "169.254.169.254"
ALL = "broken,unverified,warning"


def test_secrets_stay_with_the_site(site, other, audit):
    def guarded(seen):
        if (seen.headers.get("x-token"), seen.headers.get("cookie", "").count("id=s3cret-cookie")) != (
            "s3cret-token",
            1,
        ):
            return Say(401)
        own_link = site.url("/gone").replace("//", "//me:s3cret-password@")
        page = html(anchors(other.url("/a"), "/out", own_link) + str(seen.headers))
        return Say(body=page, headers={"Set-Cookie": "session=s3cret-session"})

    site["/"], site["/out"] = guarded, moved(other.url("/b"), 302)
    start = site.url().replace("//", "//me:s3cret-password@")
    headers = ["X-Token: ${TOKEN}", "Cookie: id=s3cret-cookie"]
    run = audit(
        start, header=headers, env={"TOKEN": "s3cret-token"}, db="a.db", show="all", log_level="DEBUG", verbose=True
    )
    assert run.found("verdict")["/gone"] == "broken"
    assert site.seen[-1].headers["authorization"] == "Basic bWU6czNjcmV0LXBhc3N3b3Jk"
    assert any("s3cret-session" in seen.headers.get("cookie", "") for seen in site.seen)
    assert not {"authorization", "x-token", "cookie"} & {name for seen in other.seen for name in seen.headers}
    assert "s3cret" not in run.text
    assert [path.name for path in audit.folder.iterdir() if b"s3cret" in path.read_bytes()] == []


def test_secrets_do_not_follow_the_start_url_to_another_host(site, other, audit):
    other["/"] = moved(site.url())
    site.page("/")
    assert audit(other.url(), header="X-Token: s3cret").status == 0
    assert "s3cret" in str(other.seen)
    assert "s3cret" not in str(site.seen)


def test_links_that_change_data_are_never_requested(site, audit):
    acting = ["/accounts/logout/", "/posts/3/delete", "/?add-to-cart=1"]
    site.page("/", *acting, "/leave", "/blog/how-to-delete-things")
    site["/leave"] = moved("/logout", 302)
    run = audit()
    assert run.pairs() == [("/", "/blog/how-to-delete-things")]
    assert not {*acting, "/logout"} & set(site.paths())
    assert "4 links (may change something)" in run.out


def stubs(site, audit, address):
    """The site has `address`, and every connection that is tried is logged. None leaves this machine."""
    names = {
        "site.test": [address],
        "inside.test": ["10.0.0.7"],
        "both.test": [PUBLIC, "10.0.0.8"],
        "meta.test": [METADATA],
    }
    return {"STUB_NAMES": names, "STUB_ROUTES": {f"{address}:80": site.port}, "STUB_LOG": str(audit.folder / "tried")}


def tried(audit):
    return {line.rpartition(":")[0] for line in (audit.folder / "tried").read_text().split()}


def test_a_public_site_never_reaches_private_addresses(site, other, audit):
    links = [
        other.url(),
        "http://localhost:1/",
        "http://0x7f.1/",
        "http://[::1]/",
        "http://inside.test/",
        "http://both.test/",
        "/in",
    ]
    site.page("/", *links)
    site["/in"] = moved(f"http://{METADATA}/latest", 302)
    run = audit("http://site.test/", env=stubs(site, audit, PUBLIC), show=ALL)
    assert list(run.found().values()) == [("warning", "local_address")] * len(links)
    assert tried(audit) == {PUBLIC}
    assert "http://inside.test/" in audit("http://site.test/", env=stubs(site, audit, PUBLIC)).out


def test_private_addresses_on_request_or_from_a_private_site_but_never_link_local(site, audit):
    site.page("/", "http://inside.test/", "http://meta.test/")
    for address, options in ((PUBLIC, {"allow_private": True}), ("10.0.0.1", {})):
        run = audit("http://site.test/", env=stubs(site, audit, address), show=ALL, **options)
        assert run.found("reason") == {"http://inside.test/": "connection", "http://meta.test/": "local_address"}
    assert METADATA not in tried(audit)


def test_proxies(site, other, audit):
    site.page("/", "http://far.stub/ok", "http://far.stub/gone", "https://far.stub/")
    other.pages("http://far.stub/ok")
    run = audit(env={"HTTP_PROXY": other.origin, "HTTPS_PROXY": other.origin, "NO_PROXY": "127.0.0.1"})
    assert run.found() == {
        "http://far.stub/gone": ("broken", "http_status"),
        "https://far.stub/": ("unverified", "unreachable"),
    }
    assert all(path.startswith("http://far.stub/") for path in other.paths())


def test_a_login_that_the_site_writes_into_its_pages_is_not_kept(site, audit):
    start = site.url().replace("//", "//me:s3cret%40word@")
    site.page("/", f"{start}gone1", "gone2", head=f'<base href="{start}"><link rel=canonical href="{start}">')
    run = audit(start, db="a.db")
    assert set(run.found()) == {"/gone1", "/gone2"}
    assert b"s3cret" not in run.text.encode() + (audit.folder / "a.db").read_bytes()


def test_the_start_urls_password_is_removed_wherever_it_is_repeated(site, audit):
    start = site.url().replace("//", "//me:s3cret@")
    site["/"] = Say(body=anchors("/via", f"/go?to={quote(start, '')}"), headers={"Refresh": f"9; url={start}gone1"})
    site["/via"] = moved(f"{start}gone2")
    (audit.folder / "urls.txt").write_text(f"{start}gone3")
    run = audit(start, db="a.db", urls="urls.txt", verbose=True)
    assert {"/gone1", "/via", "/gone3"} < set(run.found())
    assert b"s3cret" not in run.text.encode() + audit.report.read_bytes() + (audit.folder / "a.db").read_bytes()


def test_a_rules_token_goes_only_to_its_host_and_not_over_http(site, other, audit):
    host = other.origin.removeprefix("http://")
    (audit.folder / "linkaudit.toml").write_text(f"[[rule]]\npattern = '{host}'\nheaders = {{ X-Key = 's3cret' }}")
    site.page("/", f"/go?to={host}", other.url("/a"))
    assert len(audit().rows) == 2
    assert "s3cret" not in str(site.seen + other.seen)
