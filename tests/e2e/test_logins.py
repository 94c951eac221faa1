"""An audit with a login changes nothing, and an expired login is reported."""

import pytest
from support.web import Say, anchors, html, moved

LOGIN = "Cookie: session=abc"
FORM = '<form method="post"><input name="u"><input type="password" name="p"></form>'
DENIED = Say(body=html(f"<h1>Permission Denied</h1><p>{'Sorry, you lack the rights. ' * 9}</p>{FORM}", "Intranet"))
TOKEN = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"


def sent_with_login(site):
    return {seen.path for seen in site.seen if "cookie" in seen.headers}


def test_links_that_may_change_data_are_requested_without_the_login(site, audit):
    never = {
        f"/index.php?action=rollback&token={TOKEN}": ">rollback",
        "/admin/users": ">Users",
        "/comments/3/approve": ">ok",
        "/session/x": "><img alt='Abmelden'>",
        "/posts/4/x": "data-method=post>x",
        "/drafts/9/x": "onclick='return confirm(1)'>x",
    }
    doubtful = {"/list?x=1": "rel=nofollow>x", "/posts/4/pin": ">x", "/t/7/y": ">Approve"}
    body = "".join(f'<a href="{href}" {rest}</a>' for href, rest in (never | doubtful).items())
    site.page("/", "/wiki/Delete", "/session/x", "/via", body=f"{body}<a href=/posts/5 data-method=delete>x</a>")
    site.page("/wiki/Delete", "/gone", "/posts/5", f"/files/gone.pdf?token={TOKEN[::-1]}")
    site.pages("/posts/5", "/list?x=1")
    site["/posts/4/pin"], site["/posts/4/pin/"], site["/t/7/y"] = moved("/posts/4/pin/"), Say(401), Say(403)
    site["/via"] = moved(f"/orders/1/pay?csrf={TOKEN}", 302)
    run = audit(header=LOGIN, db="a.db", pages_out="pages", verbose=True, html_out="a.html", show="all")

    problems = {target for target, verdict in run.found("verdict").items() if verdict in ("broken", "unverified")}
    assert problems == {"/gone", f"/files/gone.pdf?token={TOKEN[::-1]}"}
    assert set(never).isdisjoint(site.paths())
    assert set(doubtful) <= set(site.paths())
    assert {*doubtful, "/posts/4/pin/"}.isdisjoint(sent_with_login(site))
    assert {"/wiki/Delete", "/posts/5"} <= sent_with_login(site)
    assert all(text in run.out for text in ("9 links (may change something)", site.url("/admin/users"), "allow_unsafe"))
    written = b"".join(path.read_bytes() for path in audit.folder.rglob("*") if path.is_file())
    assert TOKEN.encode() not in written + run.text.encode()


def test_a_rule_allows_a_link_and_an_audit_may_start_in_an_admin_area(site, audit):
    site.page("/admin/", "/admin/users", "/jobs/3/cancel", "/admin/users/3/delete")
    (audit.folder / "linkaudit.toml").write_text("[[rule]]\npattern = '/cancel$'\nallow_unsafe = true")
    assert set(audit(site.url("/admin/"), header=LOGIN).found()) == {"/admin/users", "/jobs/3/cancel"}


@pytest.mark.parametrize(("hides_pages", "broken"), [(True, set()), (False, {"/repo?tab=2"})])
def test_a_404_without_the_login_counts_only_where_the_site_does_not_hide_pages(site, audit, hides_pages, broken):
    page = Say(body="<a href='?tab=2' rel=nofollow>2</a>")
    site.page("/", "/repo")
    site["/repo"] = lambda seen: Say(404) if hides_pages and "cookie" not in seen.headers else page
    assert set(audit(header=LOGIN).found()) == broken


@pytest.fixture
def members(site):
    """A public home page, and twelve pages for members with a dead link on each."""
    site.requests_left, site.denial = 1000, moved("/login?next=x", 302)
    site["/login?next=x"] = Say(body=html(FORM, "Log in"))

    def page(seen):
        site.requests_left -= 1
        if site.requests_left < 0 or "cookie" not in seen.headers:
            return site.denial
        number = int(seen.path.rpartition("/")[2])
        return Say(body=html(anchors(f"/members/{(number + 1) % 12}", f"/gone{number}"), seen.path))

    site.routes.update({f"/members/{number}": page for number in range(12)})
    site.page("/", "/members/0")
    return site


@pytest.mark.parametrize(
    "denial", [moved("/login?next=x", 302), moved("/", 302), DENIED, Say(403), Say(404)], ids=range(5)
)
def test_a_session_that_expires_half_way(members, audit, denial):
    assert len(audit(header=LOGIN, db="a.db").rows) == 12
    members.requests_left, members.denial = 6, denial
    run = audit(header=LOGIN, db="a.db")
    assert (run.status, "the login stopped working" in run.err, "fixed" in run.out) == (3, True, False)
    assert not any("/members/" in row["target_url"] and row["verdict"] == "broken" for row in run.rows)
    members.requests_left = 1000
    resumed = audit(header="Cookie: session=new", db="a.db")
    assert (resumed.status, len(resumed.rows), "fixed" in resumed.out) == (1, 12, False)


def test_a_session_that_expires_on_a_site_whose_pages_are_all_public(site, audit):
    def page(seen):
        number = int(seen.path[1:] or 0)
        for_members = '<a href="/session/x">Sign out</a><a href="/gone">Notes</a>' if len(site.seen) < 6 else ""
        return Say(body=html(anchors(f"/{(number + 1) % 9}") + for_members, seen.path))

    site.routes.update(dict.fromkeys(["/", *(f"/{number}" for number in range(9))], page))
    run = audit(header=LOGIN)
    assert (run.status, "the login stopped working" in run.err) == (3, True)


def test_a_cookie_that_expired_since_the_last_audit(members, audit):
    audit(header=LOGIN, db="a.db")
    members.requests_left = 0
    run = audit(header=LOGIN, db="a.db")
    assert (run.status, "the login stopped working" in run.err) == (3, True)


def test_the_check_of_the_login_repeats_no_request_that_may_have_acted(site, audit):
    site.page("/", "/q.php?n=7")
    site.page("/q.php?n=7", "/q.php?n=8", "/r")
    audit(header=LOGIN)
    assert site.paths().count("/q.php?n=7") == 1


def test_a_forbidden_page_is_not_an_expired_session(members, audit):
    members.page("/", "/members/0", "/members/board")
    members["/members/board"] = moved("/login?next=x", 302)
    run = audit(header=LOGIN)
    assert (run.status, run.found()["/members/board"], len(run.rows)) == (1, ("unverified", "login"), 13)


@pytest.mark.parametrize(
    ("page", "status"),
    [
        (DENIED, 3),
        (Say(body=html(f"<h1>Hakuna ruhusa</h1>{FORM}")), 3),
        (Say(body=html(f"<h1>Club news</h1>{anchors('/gone')}{FORM}")), 1),
    ],
    ids=["denied", "only a form", "login box"],
)
def test_a_start_page_with_a_password_field(site, audit, page, status):
    site["/"] = page
    assert audit(header=LOGIN).status == status


def test_a_recheck_or_a_resume_needs_the_audits_header(members, audit):
    audit(header=LOGIN, db="a.db")
    recheck = audit.command("recheck", "a.db")
    assert (recheck.status, "other credentials (Cookie; now none)" in recheck.err) == (2, True)
    members["/members/3"] = Say(quirk="silence")
    audit(header=LOGIN, db="a.db", max_time=1)
    members.seen.clear()
    assert (audit(db="a.db").status, members.seen) == (2, [])


def test_stored_pages_are_reused_only_for_the_same_credentials(site, audit):
    def home(seen):
        if seen.headers.get("if-none-match"):
            return Say(304)
        return Say(body=anchors("/gone") if "admin" in seen.headers["cookie"] else "Hello", headers={"ETag": '"1"'})

    site["/"] = home
    assert [len(audit(header=f"Cookie: u={user}", db="a.db").rows) for user in ("guest", "admin", "admin")] == [0, 1, 1]
    assert sum("if-none-match" in seen.headers for seen in site.seen) == 1


def test_a_login_page_that_sends_a_member_back_is_no_redirect_loop(site, audit):
    form = "/login?next=/posts/4/pin"
    site.page("/", "/posts/4/pin", form)
    site["/posts/4/pin"] = moved(form, 302)
    site[form] = lambda seen: moved("/posts/4/pin", 302) if "cookie" in seen.headers else DENIED
    assert audit(header=LOGIN, show="all").found()["/posts/4/pin"] == ("skipped", "unsafe")
