"""Which certificates are accepted, and what is said of the others."""

import datetime
import ssl

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from support.web import Say, serving

from linkaudit.checks.verdicts import failure_outcome
from linkaudit.download.errors import failure_from

VERSIONS = (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3)


@pytest.fixture
def authority(audit):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(audit.folder / "ca.pem")
    return authority


def with_dns_names(authority, *names):
    """trustme would list an address as an address, and not as a DNS name."""
    leaf = authority.issue_cert("unused.test")
    model = x509.load_pem_x509_certificate(leaf.cert_chain_pems[0].bytes())
    dates = (model.not_valid_before_utc, model.not_valid_after_utc)
    builder = x509.CertificateBuilder(model.issuer, model.subject, model.public_key(), 1, *dates)
    builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, names)), critical=False)
    key = serialization.load_pem_private_key(authority.private_key_pem.bytes(), None)
    pem = builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    return trustme.LeafCert(leaf.private_key_pem.bytes(), pem, [])


def test_every_link_to_a_host_gets_the_same_message_under_each_tls_version(new_site, site, audit, authority):
    def during(year):
        dates = {"not_before": datetime.datetime(year, 1, 1), "not_after": datetime.datetime(year, 3, 1)}
        return authority.issue_cert("far.test", **dates)

    good, none = authority.issue_cert("far.test"), ssl.CERT_NONE
    cases = [
        (with_dns_names(authority, "*.localhost", "127.0.0.1", "far.test"), none, None),
        (good, ssl.CERT_OPTIONAL, None),
        (good, ssl.CERT_REQUIRED, ("unverified", "the server wants a client certificate")),
        (during(2020), none, ("broken", "certificate expired on 2020-03-01")),
        (during(2090), none, ("broken", "certificate is not valid until 2090-01-01")),
        (authority.issue_cert("else.test"), none, ("broken", "certificate is for another name than far.test")),
        (trustme.CA().issue_cert("far.test"), none, ("unverified", "certificate is from an issuer that we can't find")),
    ]
    expected, working = {}, []
    for version in VERSIONS:
        for certificate, verify_mode, result in cases:
            context = serving(certificate)
            context.maximum_version, context.verify_mode = version, verify_mode
            server = new_site(context)
            server.otherwise = Say(type="image/png")
            expected |= {f"https://far.test:{server.port}/{number}.png": result for number in range(3)}
            working += [] if result else [server]
    site.page("/", *expected)
    run = audit(ca_file="ca.pem", env={"STUB_NAMES": {"far.test": ["127.0.0.1"]}})
    assert run.found("verdict", "error") == {url: result for url, result in expected.items() if result}
    assert all(server.seen for server in working)


def test_certificates_are_checked_without_a_reactor(new_site, site, audit, authority):
    good, misnamed = (new_site(serving(authority.issue_cert(name))) for name in ("127.0.0.1", "else.test"))
    good.pages("/")
    site.page("/", good.url(), misnamed.url())
    words = ("-s", "TWISTED_REACTOR_ENABLED=0", "-O", audit.report)
    run = audit.scrapy("linkcheck", *words, url=site.url(), ca_file="ca.pem")
    assert run.found() == {misnamed.url(): ("broken", "tls")}
    assert (bool(good.seen), misnamed.seen) == (True, [])


def test_a_damaged_file_of_authorities_is_named_and_breaks_no_link(new_site, site, audit, authority):
    secure = new_site(serving(authority.issue_cert("127.0.0.1")))
    site.page("/", secure.url())
    lines = authority.cert_pem.bytes().splitlines(keepends=True)
    (audit.folder / "damaged.pem").write_bytes(b"".join(lines[:3] + lines[5:]))
    run = audit(env={"SSL_CERT_FILE": "damaged.pem"})
    assert run.found() == {secure.url(): ("unverified", "unreachable")}
    assert "SSL_CERT_FILE" in run.rows[0]["error"]
    run = audit(secure.url(), env={"SSL_CERT_FILE": "damaged.pem"})
    assert (run.status, "SSL_CERT_FILE" in run.err) == (3, True)


def naming_its_issuer(issuer, name, url):
    """A certificate with no chain, and with the address of its issuer's."""
    leaf = issuer.issue_cert(name)
    model = x509.load_pem_x509_certificate(leaf.cert_chain_pems[0].bytes())
    dates = (model.not_valid_before_utc, model.not_valid_after_utc)
    builder = x509.CertificateBuilder(
        model.issuer, model.subject, model.public_key(), 1, *dates, list(model.extensions)
    )
    access = x509.AccessDescription(x509.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(url))
    builder = builder.add_extension(x509.AuthorityInformationAccess([access]), critical=False)
    key = serialization.load_pem_private_key(issuer.private_key_pem.bytes(), None)
    pem = builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    return trustme.LeafCert(leaf.private_key_pem.bytes(), pem, [])


def test_a_missing_intermediate_is_fetched_and_never_trusted_by_itself(other, audit, internet):
    issuers, good, forged = internet.plain("crt.stub"), internet.authority.create_child_ca(), trustme.CA()
    for name, issuer in (("/good", good), ("/forged", forged)):
        issuers.file(name, "application/pkix-cert", ssl.PEM_cert_to_DER_cert(issuer.cert_pem.bytes().decode()))
    certificates = {
        "college.stub": naming_its_issuer(good, "college.stub", "http://crt.stub/good"),
        "forged.stub": naming_its_issuer(forged, "forged.stub", "http://crt.stub/forged"),
        "misnamed.stub": naming_its_issuer(good, "college.stub", "http://crt.stub/good"),
        "private.stub": naming_its_issuer(good, "private.stub", other.url("/good")),
        "garbage.stub": naming_its_issuer(good, "garbage.stub", "http://crt.stub/missing"),
    }
    college, *others = (internet.secure(name, certificate=one) for name, one in certificates.items())
    college.page("/", "/gone", *(f"https://{name}/" for name in certificates))
    assert audit("https://college.stub/", env=internet.env).found() == {
        "https://college.stub/gone": ("broken", "http_status"),
        "https://misnamed.stub/": ("broken", "tls"),
        **{f"https://{name}.stub/": ("unverified", "tls") for name in ("forged", "private", "garbage")},
    }
    assert (issuers.methods("/good"), [server.seen for server in (other, *others)]) == (["GET"], [[]] * 5)


def test_an_internal_error_of_the_tls_library_is_not_the_links_fault():
    message = "schannel: next InitializeSecurityContext failed: SEC_E_INTERNAL_ERROR (0x80090304)"
    assert failure_outcome(failure_from(35, message, 0, 15, has_status=False)).verdict == "unverified"
