"""Addresses that are only examples, and `mailto:` links."""

import socketserver
import threading

import dns.message
import dns.rcode
import dns.rrset
import pytest
from support.web import moved

ALL = "broken,unverified,warning"
NAMES = [
    "https://api.example.com/v1",
    "http://myserver:8080/",
    "https://app.test/",
    "http://nas.local/",
    "http://a.internal/",
]
BLANKS = [
    "https://${HOST}/api",
    "http://localhost:<port>/",
    "https://forge.stub/your-username/tool",
    "https://forge.stub/{id}",
]
RECORDS = {
    "club.org.": {"MX": "10 mx.club.org."},
    "null.org.": {"MX": "0 ."},
    "web.org.": {"A": "11.0.0.1"},
    "bare.org.": {},
}


def test_examples_are_warnings_and_mistakes_stay_broken(site, audit, internet):
    example, forge = internet.secure("api.example.com", "app.test"), internet.secure("forge.stub")
    forge["/proxy"] = moved("http://backend:8080/", 302)
    mistakes = [
        "https://https//forge.stub/",
        "https://forge.stub/know-your-user",
        "https://forge.stub/proxy",
        "/a/$%7Bid%7D",
    ]
    site.page("/", *NAMES, *BLANKS, *mistakes)
    run = audit(env=internet.env, show=ALL)
    assert {row["href"]: (row["verdict"], row["reason"] == "example") for row in run.rows} == {
        **dict.fromkeys([*NAMES, *BLANKS], ("warning", True)),
        **dict.fromkeys(mistakes, ("broken", False)),
    }
    assert (example.seen, run.status) == ([], 1)


@pytest.mark.parametrize(("host", "address"), [("wiki.internal", "127.0.0.1"), ("wiki.stub", "10.0.0.5")])
def test_a_site_in_a_private_network_has_its_neighbours_checked(site, audit, host, address):
    site.page("/", "http://old-server/", "https://example.com/hook")
    env = {"STUB_NAMES": {host: [address]}, "STUB_ROUTES": {f"{address}:{site.port}": site.port}}
    found = audit(f"http://{host}:{site.port}/", env=env, show=ALL).found("reason")
    assert found == {"http://old-server/": "dns", "https://example.com/hook": "example"}


@pytest.fixture
def resolver():
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            response = dns.message.make_response(dns.message.from_wire(self.request[0]))
            name, kind = str(response.question[0].name), response.question[0].rdtype.name
            server.asked.append(name)
            if name not in server.records:
                response.set_rcode(dns.rcode.SERVFAIL if "flaky" in name else dns.rcode.NXDOMAIN)
            elif kind in server.records[name]:
                response.answer.append(dns.rrset.from_text(name, 60, "IN", kind, server.records[name][kind]))
            self.request[1].sendto(response.to_wire(), self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.records, server.env = [], RECORDS, {"STUB_DNS": str(server.server_address[1])}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_mail_addresses(site, audit, resolver):
    fine = [
        "a@club.org?subject=a,b",
        "a@web.org;%20b@club.org",
        "?body=share",
        "Ann%20%3Ca@club.org%3E",
        "a[at]club.org",
    ]
    invalid, dead = (
        ["club.org", "a@@club.org", "a.b@cluborg", "a@club.org."],
        ["a@club.org,b@clbu.org", "a@null.org", "a@bare.org"],
    )
    site.page("/", *(f"mailto:{address}" for address in (*fine, *invalid, *dead, "a@flaky.org", "a@left-out.org")))

    def found(**options):
        rows = audit(env=resolver.env, show=ALL, exclude="left-out", **options).found()
        return {url.removeprefix("mailto:"): verdict for url, verdict in rows.items()}

    assert (found(skip_external=True), resolver.asked) == (dict.fromkeys(invalid, ("broken", "mail")), [])
    assert found() == dict.fromkeys([*invalid, *dead], ("broken", "mail")) | {"a@flaky.org": ("unverified", "mail")}
    resolver.records = {}  # as in a network that reaches the internet only by a proxy
    assert {url for url, (verdict, _) in found().items() if verdict == "broken"} == set(invalid)
