"""HTTP as servers really speak it: HTTP/2, and the mistakes in HTTP/1.1 that browsers accept."""

import re
import resource
from collections import Counter

import trustme
from support.programs import nginx, write_files
from support.web import Say, anchors, by_method, html, serving

OK, HTML = "HTTP/1.1 200 OK\r\n", "Content-Type: text/html\r\n"
# Each is a page with one link. {body} is the page, and {size} is its length.
SLOPPY = {
    "bare-lf": "HTTP/1.1 200 OK\nContent-Type: text/html\nContent-Length: {size}\n\n{body}",
    "no-reason": "HTTP/1.1 200\r\n" + HTML + "Content-Length: {size}\r\n\r\n{body}",
    "lower-case": "http/1.1 200 OK\r\ncontent-type: text/html\r\n\r\n{body}",
    "folded": OK + "X-Note: one\r\n\ttwo: three\r\nContent-Type:\r\n text/html\r\n\r\n{body}",
    "two-lengths": OK + HTML + "Content-Length: {size}\r\nContent-Length: {size}\r\n\r\n{body}",
    "early-hints": "HTTP/1.1 103 Early Hints\r\nContent-Type: image/png\r\n\r\n" + OK + HTML + "\r\n{body}",
    "odd-names": OK + "HTTP/Note: yes\r\nX Note : \xe9\r\n" + HTML + "\r\n{body}",
    "trailer": OK + HTML + "Transfer-Encoding: chunked\r\n\r\n{size:04x} \r\n{body}\r\n0\r\nContent-Type: a/b\r\n\r\n",
    "no-length": "HTTP/1.0 200 OK\r\n" + HTML + "\r\n{body}",  # over TLS, our server sends no close_notify
}


def raw(text):
    return Say(body=text.encode("latin-1"), quirk="raw")


def test_sloppy_responses_are_read(new_site, site, audit):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(audit.folder / "ca.pem")
    for server in (site, new_site(serving(authority.issue_cert("127.0.0.1")))):
        for name, template in SLOPPY.items():
            body = html(anchors(f"/{name}-dead"), name)
            server[f"/{name}"] = raw(template.format(body=body, size=len(body)))
        server["/short"] = Say(body=html(anchors("/")), quirk="short")
        server.page("/", *SLOPPY, "/short")
        run = audit(server.url(), ca_file="ca.pem")
        found = {row["href"]: row["reason"] for row in run.rows}
        assert found == {f"/{name}-dead": "http_status" for name in SLOPPY} | {"/short": "unreadable"}


def test_headers_that_libcurl_refuses_break_no_link_that_works(site, other, audit):
    for server in (site, other):
        server["/works"] = raw(f"{OK}{HTML}no colon\r\n\r\n{html('A page')}")
        server["/gone"] = raw(f"HTTP/1.1 404 Not Found\r\nno colon\r\n{HTML}\r\n")
        server["/moved"] = raw("HTTP/1.1 301 Moved\r\nno colon\r\nLocation: /\r\n\r\n")
    other["/cookie"] = raw("HTTP/1.1 302 Found\r\nLocation: /\r\nSet-Cookie: a=b\rc\r\n\r\n")
    garbled = {f"/garbled{number}": line for number, line in enumerate(["HTTP/1.1 abc", "http/x", "HTTP/1.1 101 No"])}
    other.routes |= {path: raw(f"{line}\r\n{HTML}\r\ntext") for path, line in garbled.items()}
    other.pages("/")
    site.page("/", *(server.url(path) for server in (site, other) for path in server.routes))
    assert audit().found() == {
        "/works": ("unverified", "unreadable"),  # its links could not be checked
        "/gone": ("broken", "http_status"),
        "/moved": ("unverified", "unreadable"),
        **dict.fromkeys(map(other.url, garbled), ("unverified", "unreadable")),
        other.url("/gone"): ("broken", "http_status"),
        other.url("/moved"): ("unverified", "unreadable"),
    }


def test_a_body_after_head_does_not_damage_the_next_response(site, audit):
    files, pages = ([f"/{number}{ending}" for number in range(12)] for ending in (".png", ""))
    for file, page in zip(files, pages, strict=True):
        site[file] = by_method(Say(type="image/png", stray=b"\x89PNG\r\n"), Say(500))
        site.page(page, file, f"{page}-dead")
    site.page("/", *pages, *files)
    assert audit(concurrency=1, retries=0).found("status_code") == {f"{page}-dead": 404 for page in pages}
    assert {method for file in files for method in site.methods(file)} == {"HEAD"}
    assert any(len(site.methods(path)) > 1 for path in pages + files), "no request met a stray body"


def test_http2_with_a_real_nginx(audit):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(audit.folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(audit.folder / "key.pem")
    pages = {f"{number}.html": html(anchors("/"), f"Page {number}") for number in range(60)}
    home = anchors(*pages, "/gone.html", "/logo.png", "/large")
    root = write_files(audit.folder / "www", {"index.html": home, "logo.png": "PNG", **pages})
    with (root / "large").open("wb") as large:
        large.truncate(1 << 30)
    rules = f"ssl_certificate {root}/../key.pem; ssl_certificate_key {root}/../key.pem; keepalive_requests 10;"
    with nginx(audit.folder, root, f"{rules} access_log {root}/../log;", listen="ssl http2") as origin:
        run = audit(origin, ca_file="ca.pem", retries=0)
    assert run.found("status_code") == {f"{origin}/gone.html": 404}
    log = re.findall(r'"(\w+) /(\S*) (\S+)" (\d+) (\d+)', (audit.folder / "log").read_text())
    assert {protocol for _, _, protocol, _, _ in log} == {"HTTP/2.0"}
    requests = Counter((method, path, status) for method, path, _, status, _ in log)
    assert {("HEAD", "logo.png", "200"), ("GET", "gone.html", "404"), ("GET", "large", "200")} <= set(requests)
    assert {requests["GET", page, "200"] for page in pages} == {1}
    assert sum(int(size) for *_, size in log) < 1 << 26


def test_many_hosts_with_few_open_files(new_site, site, other, audit):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(audit.folder / "ca.pem")
    secure = new_site(serving(authority.issue_cert("*.many.test")))
    links = [
        server.url("/gone" if number % 10 == 0 else "/").replace("127.0.0.1", f"h{number}.many.test")
        for number in range(150)
        for server in (other, secure)
    ]
    other["/"] = secure["/"] = Say(body=html("A page"), wait=0.05)
    site.page("/", *links)
    run = audit.command(
        *(site.url(), "--json-out", audit.report, "--ca-file", "ca.pem", "--retries", 0),
        env={"STUB_NAMES": {"*": ["127.0.0.1"]}},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)),
    )
    assert run.found("status_code") == {link: 404 for link in links if link.endswith("/gone")}
    assert len({seen.headers["host"] for seen in other.seen + secure.seen}) == len(links)
