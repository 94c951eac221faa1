"""Logging in by a form, and with a cookies.txt."""

import json
from dataclasses import replace
from urllib.parse import parse_qs

import pytest
from support.web import Say, anchors, html, moved

PASSWORD = "pä55 &word"
LOGIN = {"url": "/login", "fields": {"user": "ann", "pass": "${SECRET}"}}
FORM = """<form action="/search"><input name="q"></form>
<form method="post" action="{action}"><input type="hidden" name="csrf" value="t0ken">
<input name="user"><input type="password" name="pass"><button>Go</button></form>"""
PAGES = [f"/minutes/{number}" for number in range(30)]


class Members:
    """A site whose sessions last for `lifetime` requests."""

    sign_out = '<a href="/logout">Log out</a>'

    def __init__(self, site, lifetime=1000, denial=None, action="/login"):
        self.sessions, self.lifetime, self.attempts = {}, lifetime, 0
        self.form = Say(body=html(FORM.format(action=action), "Log in"), headers={"Set-Cookie": "csrf=t0ken"})
        self.denial = denial or moved("/login?next=back", 302)
        site["/login"] = site["/login?next=back"] = self.log_in
        site["/"] = self.page("Welcome back", *PAGES)
        for path in PAGES:
            site[path] = self.page(f"Minutes {path}", f"/files{path}.pdf")

    def log_in(self, seen):
        self.attempts += seen.method == "POST"
        is_right = parse_qs(seen.body) == {"csrf": ["t0ken"], "user": ["ann"], "pass": [PASSWORD]}
        if not is_right or "csrf=t0ken" not in seen.headers.get("cookie", ""):
            return self.form
        self.sessions[f"session=s3ss{self.attempts}x"] = self.lifetime
        return moved("/", 302, Set_Cookie=f"session=s3ss{self.attempts}x")

    def page(self, text, *links):
        def respond(seen):
            session = next((one for one in self.sessions if one in seen.headers.get("cookie", "")), None)
            if not self.sessions.get(session):
                return self.denial
            self.sessions[session] -= 1
            return Say(body=html(f"<p>{text}</p>{self.sign_out}{anchors(*links)}", text))

        return respond


def with_login(audit, password=PASSWORD, success="", **options):
    text = f'[login]\nurl = "/login"\n{success}\n[login.fields]\nuser = "ann"\npass = "${{SECRET}}"\n'
    (audit.folder / "linkaudit.toml").write_text(text)
    return audit(env={"SECRET": password}, **options)


EXPECTED = sorted((path, f"/files{path}.pdf") for path in PAGES)


def test_the_form_is_sent_once_and_no_secret_is_stored_or_printed(site, audit):
    members = Members(site)
    run = with_login(audit, success='success = "Welcome back"', db="site.db", log_level="DEBUG")
    assert (run.status, run.pairs(), members.attempts) == (1, EXPECTED, 1)
    written = run.text.encode() + b"".join(path.read_bytes() for path in audit.folder.glob("site.db*"))
    assert [secret for secret in (PASSWORD, "p%C3%A455", "s3ss1x") if secret.encode() in written] == []


def test_the_same_through_scrapy(site, audit):
    Members(site)
    arguments = {"url": site.url(), "login": json.dumps(LOGIN), "json_out": audit.report}
    assert audit.scrapy("linkcheck", env={"SECRET": PASSWORD}, **arguments).pairs() == EXPECTED


@pytest.mark.parametrize(
    "denial",
    [None, Say(403), Say(404), Say(body=html(FORM.format(action=""), "Log in")), Say(body=html("Public teaser."))],
    ids=["redirect", "403", "404", "form", "silent"],
)
def test_when_the_session_expires_we_log_in_again(site, audit, denial):
    members = Members(site, lifetime=20, denial=denial)
    run = with_login(audit)
    assert (run.status, run.pairs()) == (1, EXPECTED)
    assert 1 < members.attempts < 6


def test_a_page_that_is_read_again_after_a_new_login_counts_once_for_max_pages(site, audit):
    Members(site, lifetime=20, denial=Say(body=html("Public teaser.")))
    run = with_login(audit, max_pages=len(PAGES) + 1)
    assert (run.status, run.pairs()) == (1, EXPECTED)


def test_a_wrong_password_is_not_tried_again(site, audit):
    members = Members(site)
    run = with_login(audit, password="wr0ng")
    assert (run.status, members.attempts, "/" in site.paths()) == (3, 1, False)
    assert "the login failed" in run.err
    assert "wr0ng" not in run.text


def test_a_login_that_never_lasts_ends_the_audit(site, audit):
    members = Members(site, lifetime=2)
    assert (with_login(audit).status, members.attempts < 35) == (3, True)


def test_the_password_goes_to_no_other_site(site, other, audit):
    Members(site, action=other.url("/collect"))
    run = with_login(audit)
    assert (run.status, other.seen, "which is not the site" in run.err) == (3, [], True)


def test_other_mistakes_are_named(site, audit):
    Members(site)
    assert "lacks the text 'Hello'" in with_login(audit, success='success = "Hello"').err
    assert "needs the environment variable SECRET" in with_login(audit, password="").err
    assert "did you mean success" in with_login(audit, success='sucess = "Hello"').err
    site["/login"] = Say(body="<form method=post><input name=mail><input type=password name=word></form>")
    assert "has the fields mail, word, and the login gives user, pass" in with_login(audit).err


def test_a_cookie_file_serves_the_site_alone(site, other, audit):
    members = Members(site)
    members.sessions["session=s3ss"] = 1000
    site["/"] = members.page("Home", *PAGES, other.url())
    other.pages("/")
    lines = ["#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\ts3ss", ".bank.test\tTRUE\t/\tTRUE\t0\tbank\tm0ney"]
    (audit.folder / "cookies.txt").write_text("\r\n".join(lines))
    assert audit(cookies="cookies.txt").pairs() == EXPECTED
    assert not any("cookie" in seen.headers for seen in other.seen)
    assert "m0ney" not in str(site.seen)


@pytest.mark.parametrize(
    "refusal",
    [Say(body="Wrong password."), Say(body="Sorry."), moved("/sorry", 302), moved("/news", 302, Set_Cookie="a=b")],
)
def test_a_refusal_with_no_form_is_noticed(site, audit, refusal):
    members = Members(site)
    site["/login"] = lambda seen: refusal if seen.method == "POST" else members.form
    site["/sorry"] = Say(body="Login failed.")
    site.pages("/news")
    run = with_login(audit)
    assert (run.status, "the login failed" in run.err, site.methods("/login").count("POST")) == (3, True, 1)


def test_a_login_with_no_sign_out_link_and_a_form_that_stores_another_password(site, audit):
    members = Members(site)
    members.sign_out = ""
    site["/"] = members.page("Home", *PAGES, "/mirror")
    fields = "".join(f"<input name={name}>" for name in ("address", "user", "name", "note"))
    site["/mirror"] = Say(body=html(f"<form method=post>{fields}<input type=password></form>", "New mirror"))
    assert with_login(audit).pairs() == EXPECTED


def test_the_password_is_not_sent_to_a_form_for_signing_up(site, audit):
    members = Members(site)
    sign_up = "<form method=post action=/register><input name=mail><input name=user><input name=pass></form>"
    members.form.body = sign_up + members.form.body
    assert (with_login(audit).pairs(), "/register" in site.paths()) == (EXPECTED, False)


def test_the_text_of_success_shows_a_silent_expiry_on_a_site_with_no_sign_out_link(site, audit):
    members = Members(site, lifetime=25, denial=Say(body=html("Public teaser.")))
    members.sign_out = ""
    assert with_login(audit, success='success = "Welcome back"').pairs() == EXPECTED


def test_an_editor_that_leads_through_the_login_page_is_not_a_soft_404(site, audit):
    members = Members(site)
    site["/"] = members.page("Home", "/notes/7/change/", "/login?next=7", *PAGES)
    site["/notes/7/change/"], site["/login?next=7"] = moved("/login?next=7", 302), moved("/", 302)
    assert with_login(audit, show="all").found()["/notes/7/change/"] == ("skipped", "unsafe")


def answering(site, members, answer):
    """A right password gets `answer` with the session's cookie, and a wrong one gets it without."""

    def respond(seen):
        usual = members.log_in(seen)
        if seen.method != "POST":
            return usual
        return replace(answer, headers=answer.headers | {"Set-Cookie": usual.headers["Set-Cookie"]})

    site["/login"] = respond


@pytest.mark.parametrize(
    "answer",
    [
        Say(body='{"error": null}', type="application/json"),
        Say(body='{"next": "/"}'),
        Say(204, type=None),
        Say(body=html("One moment.", head='<meta http-equiv=refresh content="2; url=/">')),
        moved("/get-only", 307),
    ],
    ids=["json", "json as html", "no content", "refresh", "307 to a page"],
)
def test_an_answer_that_is_not_the_page_after_the_login(site, audit, answer):
    members = Members(site)
    answering(site, members, answer)
    site["/get-only"] = lambda seen: Say(405) if seen.method == "POST" else moved("/", 302)
    assert with_login(audit, success='success = "Welcome back"').pairs() == EXPECTED
    run = with_login(audit, password="wr0ng")
    assert (run.status, "the site refused it" in run.err, members.attempts) == (3, True, 2)


@pytest.mark.parametrize("status", [307, 308])
def test_a_redirect_repeats_the_post_on_the_site_only(site, other, audit, status):
    Members(site, action="/old")
    site["/old"] = moved("/login", status)
    assert with_login(audit).pairs() == EXPECTED
    posts = [(seen.path, seen.headers["origin"], seen.headers["referer"]) for seen in site.seen if seen.body]
    assert posts == [(path, site.origin, site.url("/login")) for path in ("/old", "/login")]
    site["/old"] = moved(other.url("/collect"), status)
    assert ("which is not the site" in with_login(audit).err, other.seen) == (True, [])
    site["/old"] = moved("/old", status)
    assert (with_login(audit).status, site.methods("/old").count("POST")) == (3, 3)


@pytest.mark.parametrize("action", ["javascript:send()", "mailto:a@b.test", "http://["])
def test_a_form_with_no_web_address_is_not_sent(site, audit, action):
    members = Members(site, action=action)
    run = with_login(audit)
    assert (run.status, "it may need a script" in run.err, members.attempts) == (3, True, 0)
