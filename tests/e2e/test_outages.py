"""An outage of the local network or of the whole site doesn't mark links as broken."""

import datetime
import ssl

import pytest
import trustme
from support.web import Say, anchors, html

PATHS = [f"/p{number}" for number in range(25)]


@pytest.mark.parametrize(
    "refusal", [Say(403), Say(503), Say(404), Say(quirk="reset")], ids=lambda say: say.quirk or say.status
)
def test_a_site_that_starts_refusing_everything(site, audit, refusal):
    site["/"] = lambda seen: refusal if len(site.methods("/")) > 1 else Say(body=html(anchors(*PATHS)))
    site.otherwise = refusal
    run = audit()
    assert run.found() == dict.fromkeys(PATHS, ("unverified", "unreachable"))
    assert (run.status, "began refusing" in run.err) == (3, True)


def test_a_short_outage_gives_no_broken_links(site, audit):
    def answer(seen):
        if seen.path == "/" and len(site.methods("/")) == 1:
            return Say(body=html(anchors(*PATHS, "/gone")))
        if len(site.methods("/")) < 3:
            return Say(503)
        return Say(body=html(seen.path)) if seen.path in ("/", *PATHS) else Say(404)

    site.otherwise = answer
    run = audit()
    assert (run.status, run.found("status_code")) == (1, {"/gone": 404})


def test_many_dead_links_on_a_healthy_site_are_broken(site, audit):
    site.page("/", *PATHS, "/forbidden")
    site["/forbidden"] = Say(403)
    run = audit()
    assert (run.status, set(run.found("verdict").values()), len(run.rows)) == (1, {"broken"}, 26)


def test_the_last_failures_are_recorded_without_waiting(site, audit):
    site.page("/", *PATHS)
    site.otherwise = lambda seen: Say(403, wait=0.01)
    run = audit(env={"STUB_BACKOFF": "250"})  # any backoff would make the test time out
    assert run.found("status_code") == dict.fromkeys(PATHS, 403)


def test_names(site, other, audit):
    good = f"http://under_score.stub:{other.port}/"
    other.pages("/")
    site.page("/", good, "http://gone.stub/", "http://lame.stub/", f"http://{'a' * 70}.stub/")
    names = {"site.stub": ["127.0.0.1"], "under_score.stub": ["127.0.0.1"], "lame.stub": "AGAIN"}
    assert audit(f"http://site.stub:{site.port}/", env={"STUB_NAMES": names}).found() == {
        "http://gone.stub/": ("broken", "dns"),
        f"http://{'a' * 70}.stub/": ("broken", "dns"),
        "http://lame.stub/": ("unverified", "dns"),
    }


@pytest.mark.parametrize(
    "names", [{"*": "AGAIN"}, {}, {"*": ["93.184.216.34"]}], ids=["no answer", "no names", "firewall"]
)
def test_a_local_network_outage_is_reported(site, audit, names):
    site.page("/", *(f"http://host{number}.stub/" for number in range(4)))
    run = audit(env={"STUB_NAMES": names})
    assert (run.status, set(run.found().values())) == (0, {("unverified", "unreachable")})
    assert "our own" in run.out


def serving(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    return context


def self_signed(folder):
    authority = trustme.CA()
    (folder / "self.pem").write_bytes(authority.private_key_pem.bytes() + authority.cert_pem.bytes())
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(folder / "self.pem")
    return context


@pytest.mark.parametrize("named_by", ["ca_file", "SSL_CERT_FILE"])
def test_certificates(new_site, site, audit, named_by):
    ours = trustme.CA()
    ours.cert_pem.write_to_path(audit.folder / "ca.pem")
    past = {"not_before": datetime.datetime(2020, 1, 1), "not_after": datetime.datetime(2020, 3, 1)}
    expected = {
        new_site(serving(ours.issue_cert("127.0.0.1", **past))).url(): ("broken", "certificate expired on 2020-03-01"),
        new_site(serving(ours.issue_cert("else.stub"))).url(): (
            "broken",
            "certificate is for another name than 127.0.0.1",
        ),
        new_site(self_signed(audit.folder)).url(): ("broken", "certificate is self-signed"),
        new_site(serving(trustme.CA().issue_cert("127.0.0.1"))).url(): (
            "unverified",
            "certificate is from an issuer that we can't find",
        ),
        site.url().replace("http:", "https:"): ("broken", "the port does not speak TLS"),
        site.url("/i.png"): ("warning", "is loaded over http by an https page"),
    }
    secure = new_site(serving(ours.issue_cert("127.0.0.1")))
    secure.page("/", *list(expected)[:-1], body=f"<img src={site.url('/i.png')}>")
    site.file("/i.png")
    trust = {"ca_file": "ca.pem"} if named_by == "ca_file" else {"env": {"SSL_CERT_FILE": "ca.pem"}}
    run = audit(secure.url(), show="broken,unverified,warning", timeout=2, **trust)
    assert {row["target_url"]: (row["verdict"], row["error"]) for row in run.rows} == expected


def test_an_outage_midway_marks_no_link_broken_and_a_resume_finishes(site, audit):
    site.page("/", *PATHS, *(f"{path}x" for path in PATHS))
    working = {**site.routes, **{path + end: Say(body=html(path), wait=0.02) for path in PATHS for end in ("", "x")}}
    site.routes = {}
    site.otherwise = lambda seen: working.get(seen.path, Say(404)) if len(site.seen) < 20 else Say(404)
    run = audit(db="a.db")
    assert (run.status, set(run.found().values())) == (3, {("unverified", "unreachable")})
    site.routes = working
    assert audit(db="a.db").rows == []
