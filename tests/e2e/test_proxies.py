"""The proxies that the environment names."""

import pytest
import trustme
from support.programs import write_files
from support.proxy import Proxy
from support.web import anchors, free_port, moved, serving

GONE, UNREACHABLE = ("broken", "http_status"), ("unverified", "unreachable")


@pytest.fixture
def authority(audit):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(audit.folder / "ca.pem")
    return authority


@pytest.mark.parametrize("prefix", ["", "https://me:s3cret@", "socks5://", "socks5h://"])
def test_each_kind_of_proxy(new_site, site, other, audit, authority, prefix):
    secure, misnamed = (new_site(serving(authority.issue_cert(name))) for name in ("far.stub", "else.stub"))
    origins = [f"http://far.stub:{other.port}", f"https://far.stub:{secure.port}"]
    wrong_name, unknown = f"https://far.stub:{misnamed.port}/", f"http://unknown.stub:{other.port}/ok"
    site.page("/", *(origin + path for origin in origins for path in ("/ok", "/gone")), wrong_name, unknown)
    other.pages("/ok")
    secure.pages("/ok")
    tls = serving(authority.issue_cert("127.0.0.1")) if prefix.startswith("https") else None
    with Proxy(other, secure, misnamed, tls=tls) as proxy:
        env = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], prefix + proxy.address)
        env |= {"NO_PROXY": "else.stub, 127.0.0.0/8", "STUB_NAMES": {"far.stub": ["127.0.0.1"]}}
        run = audit(env=env, ca_file="ca.pem")
    expected = {f"{origin}/gone": GONE for origin in origins} | {wrong_name: ("broken", "tls")}
    if prefix == "socks5://":  # it is given the address that we looked up
        assert run.found() == expected | {unknown: ("broken", "dns")}
        assert proxy.asked == {("127.0.0.1", port) for port in proxy.ports}
    else:
        assert run.found() == expected
        assert proxy.asked == {("far.stub", port) for port in proxy.ports} | {("unknown.stub", other.port)}
    assert {"Proxy-Authorization: Basic" in head for head in proxy.heads} <= {"@" in prefix}
    assert not any("proxy-authorization" in seen.headers for seen in secure.seen + site.seen)


@pytest.mark.parametrize("fault", ["is down", "closes", "is untrusted", "socks closes"])
def test_a_proxy_that_fails_breaks_no_link(site, other, audit, fault):
    links = [f"{scheme}://far.stub:{other.port}/" for scheme in ("http", "https")]
    site.page("/", *links)
    with Proxy(tls=serving(trustme.CA().issue_cert("127.0.0.1")) if fault == "is untrusted" else None) as proxy:
        url = {
            "is down": f"http://127.0.0.1:{free_port()}",
            "closes": f"http://{proxy.address}",
            "is untrusted": f"https://{proxy.address}",
            "socks closes": f"socks5h://{proxy.address}",
        }[fault]
        run = audit(env={"ALL_PROXY": url, "NO_PROXY": "127.0.0.1"})
    assert (run.status, run.found()) == (0, dict.fromkeys(links, UNREACHABLE))
    assert all("the proxy" in row["error"] for row in run.rows)


def test_private_addresses_are_refused_with_a_proxy_too(site, other, audit):
    links = [f"http://{host}:{other.port}/" for host in ("127.0.0.1", "localhost", "inside.stub")]
    links.append(f"http://far.stub:{site.port}/in")
    site["/in"] = moved(other.url("/secret"))
    folder = write_files(audit.folder / "www", {"index.html": anchors(*links)})  # a folder counts as a public site
    with Proxy(site, other) as proxy:
        env = {"HTTP_PROXY": proxy.address, "STUB_NAMES": {"inside.stub": ["127.0.0.1"]}}
        run = audit(folder, env=env, show="broken,unverified,warning")
    assert run.found() == dict.fromkeys(links, ("warning", "local_address"))
    assert (proxy.asked, other.seen) == ({("far.stub", site.port)}, [])
