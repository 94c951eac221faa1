"""Which certificate authorities are trusted, and what a server sent in a handshake that failed."""

import os
import ssl
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import pycurl

from linkaudit.core.errors import UsageError
from linkaudit.core.models import Failure, FailureCode

# In request.meta, both as PEM: what a server sent whose issuer is unknown, and the verified issuers to trust for it.
SENT_CERTIFICATES_KEY = "linkaudit_sent_certificates"
CHAIN_KEY = "linkaudit_chain"
UNKNOWN_ISSUER = Failure(FailureCode.TLS_UNTRUSTED, "certificate is from an issuer that we can't find")
_CERTIFICATE_REQUESTS = (b"Request CERT", b"client certificate has been requested")  # OpenSSL's and Schannel's
CLIENT_CERTIFICATE = Failure(FailureCode.TLS_UNTRUSTED, "the server wants a client certificate")


def check_ca_files(ca_file: str | None) -> None:
    for name, path in (("ca_file", ca_file), ("SSL_CERT_FILE", os.environ.get("SSL_CERT_FILE"))):
        try:
            if path and b"CERTIFICATE-----" not in Path(path).read_bytes():
                raise ssl.SSLError
            if path and name == "ca_file":  # the other may hold hundreds, which take a while to parse
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
        except OSError:
            raise UsageError(f"invalid {name}: {path} is not a readable PEM file of certificates") from None


class Authorities:
    """Those in SSL_CERT_FILE, or else the system's and certifi's, and those in `ca_file`."""

    def __init__(self, ca_file: str | None) -> None:
        self._ca_file = ca_file
        self._named = os.environ.get("SSL_CERT_FILE")
        self._system = ssl.get_default_verify_paths()

    @cached_property
    def bundle(self) -> str:
        """libcurl parses the authorities once for all connections only if they are in a single file."""
        import certifi

        sources = [self._named] if self._named else [self._system.cafile, certifi.where()]
        parts = [Path(path).read_bytes() for path in [*sources, self._ca_file] if path]
        if sys.platform == "win32" and not self._named:  # libcurl takes either its store or a file
            own = ssl.create_default_context().get_ca_certs(binary_form=True)
            parts += (ssl.DER_cert_to_PEM_cert(one).encode() for one in own)
        self._folder = tempfile.TemporaryDirectory(prefix="linkaudit-")
        bundle = Path(self._folder.name, "authorities.pem")
        bundle.write_bytes(b"\n".join(parts))
        return str(bundle)

    def configure(self, curl: pycurl.Curl, chain: bytes | None, verifies: bool) -> None:
        curl.setopt(pycurl.SSL_VERIFYPEER, verifies)
        curl.setopt(pycurl.SSL_VERIFYHOST, 2 if verifies else 0)
        curl.setopt(pycurl.CAINFO, self.bundle)
        curl.setopt(pycurl.PROXY_CAINFO, self.bundle)
        if sys.platform != "win32":  # Schannel reads no folder
            folder = os.environ.get("SSL_CERT_DIR") or (None if self._system.cafile else self._system.capath)
            curl.setopt(pycurl.CAPATH, folder)
            curl.setopt(pycurl.PROXY_CAPATH, folder)
        # Only Schannel would ask whether a certificate is revoked, which most browsers don't.
        options = pycurl.SSLOPT_NO_REVOKE | pycurl.SSLOPT_NATIVE_CA * (sys.platform == "darwin" and not self._named)
        curl.setopt(pycurl.SSL_OPTIONS, options)
        curl.setopt(pycurl.PROXY_SSL_OPTIONS, options)
        if chain:  # it is checked again, up to its root
            curl.setopt(pycurl.CAINFO_BLOB, chain)
            curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_PARTIALCHAIN | pycurl.SSLOPT_NO_REVOKE)


class Inspection:
    """A second handshake, which sends no request. The one that failed leaves no certificate to look at."""

    def __init__(self, curl: pycurl.Curl) -> None:
        self._curl = curl
        self.wants_certificate = False
        curl.setopt(pycurl.CONNECT_ONLY, True)
        curl.setopt(pycurl.OPT_CERTINFO, True)
        curl.setopt(pycurl.SSL_SESSIONID_CACHE, False)  # a resumed session shows no certificate
        curl.setopt(pycurl.DEBUGFUNCTION, self._on_debug)
        curl.setopt(pycurl.VERBOSE, True)

    def _on_debug(self, kind: int, text: bytes) -> None:
        # Under TLS 1.2 a missing client certificate gives the same alert as any other failed handshake.
        self.wants_certificate |= kind == pycurl.INFOTYPE_TEXT and any(sign in text for sign in _CERTIFICATE_REQUESTS)

    def certificates(self) -> bytes:
        return b"".join(dict(one).get(b"Cert", b"") for one in self._curl.getinfo_raw(pycurl.INFO_CERTINFO))
