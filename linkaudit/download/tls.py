"""Which certificate authorities are trusted, and why a TLS connection failed."""

import os
import ssl
import sys
import tempfile
import time
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import pycurl

from linkaudit.core.errors import UsageError
from linkaudit.core.models import Failure, FailureCode

# In request.meta, both as PEM: what a server sent whose issuer is unknown, and the verified issuers to trust for it.
SENT_CERTIFICATES_KEY = "linkaudit_sent_certificates"
CHAIN_KEY = "linkaudit_chain"
UNKNOWN_ISSUER = Failure(FailureCode.TLS_UNTRUSTED, "certificate is from an issuer that we can't find")
_SELF_SIGNED = 18  # OpenSSL's verification results
_ISSUER_NOT_FOUND = (2, 19, 20, 21)  # browsers carry other roots
_CLIENT_CERTIFICATE = Failure(FailureCode.TLS_UNTRUSTED, "the server wants a client certificate")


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
        self._folder = tempfile.TemporaryDirectory(prefix="linkaudit-")
        bundle = Path(self._folder.name, "authorities.pem")
        bundle.write_bytes(b"\n".join(Path(path).read_bytes() for path in [*sources, self._ca_file] if path))
        return str(bundle)

    def configure(self, curl: pycurl.Curl) -> None:
        folder = os.environ.get("SSL_CERT_DIR") or (None if self._system.cafile else self._system.capath)
        curl.setopt(pycurl.CAINFO, self.bundle)
        curl.setopt(pycurl.CAPATH, folder)
        curl.setopt(pycurl.PROXY_CAINFO, self.bundle)
        curl.setopt(pycurl.PROXY_CAPATH, folder)
        if sys.platform in ("darwin", "win32") and not self._named:  # their stores are not files
            curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NATIVE_CA)
            curl.setopt(pycurl.PROXY_SSL_OPTIONS, pycurl.SSLOPT_NATIVE_CA)


class Inspection:
    """A second handshake, which sends no request. The one that failed leaves no certificate to look at."""

    def __init__(self, curl: pycurl.Curl) -> None:
        self._curl = curl
        self._wants_certificate = False
        curl.setopt(pycurl.CONNECT_ONLY, True)
        curl.setopt(pycurl.SSL_VERIFYPEER, False)
        curl.setopt(pycurl.OPT_CERTINFO, True)
        curl.setopt(pycurl.SSL_SESSIONID_CACHE, False)  # a resumed session shows no certificate
        curl.setopt(pycurl.DEBUGFUNCTION, self._on_debug)
        curl.setopt(pycurl.VERBOSE, True)

    def _on_debug(self, kind: int, text: bytes) -> None:
        # Under TLS 1.2 a missing client certificate gives the same alert as any other failed handshake.
        self._wants_certificate |= kind == pycurl.INFOTYPE_TEXT and b"Request CERT" in text

    def certificates(self) -> bytes:
        return b"".join(dict(one).get(b"Cert", b"") for one in self._curl.getinfo_raw(pycurl.INFO_CERTINFO))

    def failure(self, hostname: str, code: int, first_code: int, verify_result: int) -> Failure | None:
        """`first_code` and `verify_result` are those of the request that failed."""
        if first_code != pycurl.E_PEER_FAILED_VERIFICATION:
            return _CLIENT_CERTIFICATE if self._wants_certificate else None
        if verify_result == _SELF_SIGNED:
            return Failure(FailureCode.TLS, "certificate is self-signed")
        fields = dict(next(iter(self._curl.getinfo_raw(pycurl.INFO_CERTINFO)), ()))
        for name, sign, words in ((b"Expire date", 1, "expired on"), (b"Start date", -1, "is not valid until")):
            moment = name in fields and ssl.cert_time_to_seconds(fields[name].decode())
            if moment and sign * (time.time() - moment) > 0:
                return Failure(FailureCode.TLS, f"certificate {words} {datetime.fromtimestamp(moment, UTC):%Y-%m-%d}")
        if code == pycurl.E_PEER_FAILED_VERIFICATION:  # only the name was verified this time
            return Failure(FailureCode.TLS, f"certificate is for another name than {hostname}")
        if verify_result in _ISSUER_NOT_FOUND:
            return UNKNOWN_ISSUER
        return Failure(FailureCode.TLS_UNTRUSTED, "certificate could not be verified")
