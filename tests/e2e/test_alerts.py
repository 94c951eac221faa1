"""--notify and [[owner]], with an SMTP server and webhooks on loopback."""

import email
import email.policy
import json
import re

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from support.web import Say, free_port, html

from linkaudit.store import Database

DB = "site.db"


class Mailbox(list):
    takes_attachments = True

    async def handle_DATA(self, server, session, envelope):
        if b"link-report.html" in envelope.content and not self.takes_attachments:
            return "552 No HTML attachments"
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mail():
    def log_in(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"s3cret", handled=False)

    box, port = Mailbox(), free_port()
    server = Controller(box, "127.0.0.1", port, authenticator=log_in, auth_require_tls=False, server_hostname="mail")
    box.url = f"mailto://me:s3cret@127.0.0.1:{port}?from=links@example.org&to=me@example.org"
    server.start()
    yield box
    server.stop()


@pytest.fixture
def hooks(other):
    other.otherwise = Say()
    return other


def received(hooks):
    messages = {seen.path: json.loads(seen.body) for seen in hooks.seen}
    assert len(messages) == len(hooks.seen)
    hooks.seen.clear()
    return messages


def targets(text):
    return re.findall(r"^http://[^/]+(\S+)\r?$", text, re.M)


def test_each_address_is_told_once_even_if_a_delivery_fails(site, audit, mail, hooks):
    def night():
        mail.clear()
        run = audit(db=DB, notify=["${MAIL}", hooks.url(hook)], html_out="r.html", log_level="DEBUG", env=env)
        assert "s3cret" not in run.text
        assert not any(b"s3cret" in file.read_bytes() for file in audit.folder.iterdir())
        return run, received(hooks).get(hook)

    hook, env = "/s3cret?token=s3cret&to=a&to=b%2Bc", {"MAIL": mail.url}
    site.page("/", "/old")
    audit(db=DB)
    site.page("/", "/old", body='<a href="/нет">&lt;!channel> @all [a](b) *c* _d_</a><a href="http://<*at>@me [">x</a>')
    hooks[hook] = Say(500, "s3cret")
    run, _ = night()
    assert (run.status, "can't send the alert to notify (2): the server returned 500" in run.err) == (3, True)
    (message,) = mail
    text, (page,) = message.get_body().get_content(), message.iter_attachments()
    assert message["Subject"] == f"3 new broken links on {site.url()}"  # a new recipient hears of /old too
    assert ({"/нет", "/old"} <= set(targets(text)), str(audit.folder) in text) == (True, False)
    assert (page.get_filename(), site.url("/old") in page.get_content().decode()) == ("link-report.html", True)
    assert page.get_content() == page.get_payload(decode=True)  # one changed byte would fail its script's hash
    assert f"on “Title of /” {site.url()}" in text
    assert re.findall(r"[<>\[\]*]|\B@|\b_", text) == []

    # The site is down, and the webhook still is.
    page, site["/"] = site.routes["/"], Say(404)
    run, _ = night()
    assert (run.status, [message["Subject"] for message in mail]) == (3, [f"The link audit of {site.url()} failed"])

    # The webhook gets another address.
    site["/"], hook = page, "/s3cret/2?a=1&a=2"
    run, message = night()
    assert (run.status, mail, "/нет" in targets(message["message"])) == (1, [], True)
    assert re.match(r"The audit of [\d :-]+ failed: .*404", message["message"])

    run = audit(db=DB, notify=[hooks.url(hook), mail.url])
    assert (run.status, mail, hooks.seen) == (1, [], [])


def test_a_link_that_comes_and_goes_is_called_unsteady_once(site, audit, hooks):
    site.page("/", "/flaky")
    nights = []
    for status in (404, 200, 404, 200, 404):
        site["/flaky"] = Say(status, html("The page"))
        run = audit(db=DB, notify=hooks.url("/main"), fail_on="new")
        nights.append((run.status, ["unsteady" in message["message"] for message in received(hooks).values()]))
    assert nights == [(1, [False]), (0, []), (1, [True]), (0, []), (0, [])]
    assert "unsteady: broken in 3 of the last 5 audits" in run.out


def test_what_does_not_fit_follows_in_more_messages_and_then_the_next_audit(site, audit, hooks):
    def night():
        audit(db=DB, notify=hooks.url("/hooks/token").replace("http", "mmost"))
        texts = [json.loads(seen.body)["text"] for seen in hooks.seen]
        hooks.seen.clear()
        assert max(map(len, texts)) <= 4000  # Mattermost's limit
        return len(texts), [target for text in texts for target in targets(text)]

    paths = [f"/{'long' * 60}{number}" for number in range(130)]
    site.page("/", *paths)
    (messages, first), (_, second) = night(), night()
    assert (messages, sorted(first + second)) == (10, sorted(paths))


def test_each_owner_is_told_about_their_pages(site, audit, hooks, mail):
    footer = '<footer><a href="/imprint">Imprint</a></footer>'
    site.page("/", "/blog/a", "/blog/b", "/документы/a", "/shop/a", "/lost", body=footer)
    site.page("/blog/a", "/blog/gone", body=footer + '<a href="/both">From the blog</a>')
    site.page("/blog/b", "/blog/gone", "/known", body=footer)
    site.page("/%D0%B4%D0%BE%D0%BA%D1%83%D0%BC%D0%B5%D0%BD%D1%82%D1%8B/a", "/both", body=footer)
    site.page("/shop/a", body=footer)
    owners = {"/blog/": "/blog", "/документы/": "/docs", "^/shop/": "/shop"}
    (audit.folder / "linkaudit.toml").write_text(
        f'csv_out = "all.csv"\nnotify = "{hooks.url("/main")}"\n[[ignore]]\nurl = "/known"\nreason = "Known"\n'
        + "".join(f'[[owner]]\non = "{pages}"\nnotify = "{hooks.url(hook)}"\n' for pages, hook in owners.items())
        + f'[[owner]]\non = "/blog/"\nnotify = "{mail.url}"'
    )
    audit(db=DB)
    messages = received(hooks)
    assert {hook: targets(message["message"]) for hook, message in messages.items()} == {
        "/main": ["/imprint", "/blog/gone", "/both", "/lost"],
        "/blog": ["/blog/gone", "/both"],
        "/docs": ["/both"],
    }
    assert "/blog/" not in messages["/docs"]["message"]
    page = next(mail[0].iter_attachments()).get_content().decode()
    assert ("/blog/gone" in page, "/lost" in page) == (True, False)

    # A link that is known elsewhere is news to the owner of the page that gains it.
    site.page("/shop/a", "/lost", body=footer)
    site.page("/blog/b", "/blog/gone", "/known", "/blog/lost", body=footer)
    mail.takes_attachments = False
    assert audit(db=DB, fail_on="site,new").status == 1
    told = {hook: targets(message["message"]) for hook, message in received(hooks).items()}
    assert told == {"/main": ["/blog/lost", "/lost"], "/blog": ["/blog/lost"], "/shop": ["/lost"]}
    assert (targets(text := mail[1].get_content()), "attached" in text) == (["/blog/lost"], False)

    run = audit.command("report", DB, "--on", "документы", "--on", "/none/", "--json-out", audit.report)
    assert (run.status, sorted(run.found()), hooks.seen) == (1, ["/both", "/imprint"], [])
    assert ("/lost" in run.out, "No page matches --on /none/" in run.out) == (False, True)
    assert "/lost" in (audit.folder / "all.csv").read_text()


def test_an_audit_that_cannot_begin_tells_the_main_address(audit, hooks):
    with Database(str(audit.folder / DB)):
        assert audit(db=DB, notify=hooks.url("/main")).status == 3
    assert "is in use by another audit" in received(hooks)["/main"]["message"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--notify", "slack://s3cret"], "notify needs a db"),
        (["--db", DB, "--notify", "nothing://s3cret"], "invalid notify"),
        (["--db", DB, "--notify", "${UNSET}"], "notify needs the environment variable UNSET"),
        (["--db", DB, "--notify", "mailto://me:a", "s3cret@host"], "unexpected argument"),
    ],
)
def test_a_wrong_address_is_refused_before_the_crawl(site, audit, words, message):
    run = audit.command(site.url(), *words)
    assert (run.status, message in run.err, "s3cret" in run.text, site.seen) == (2, True, False, [])
