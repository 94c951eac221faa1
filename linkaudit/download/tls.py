"""Verifying certificates, and keeping the cause when one is refused."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any

from OpenSSL import SSL, crypto
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from linkaudit.core.addresses import parse_address
from linkaudit.core.errors import UsageError
from linkaudit.core.models import Reason, Trouble, Verdict

_CODES = SSL.X509VerificationCodes
# Browsers fetch missing intermediates and carry other roots, so they may well accept these.
_ISSUER_NOT_FOUND = (
    _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT,
    _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
    _CODES.ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE,
    _CODES.ERR_SELF_SIGNED_CERT_IN_CHAIN,
)
UNKNOWN_ISSUER = Trouble(Verdict.UNVERIFIED, Reason.TLS, "certificate is from an issuer that we can't find")


@implementer(IPolicyForHTTPS)
class Trust:
    """One OpenSSL context for all hosts, where Scrapy would load the authorities again for each."""

    def __init__(self, ca_file: str | None) -> None:
        self._ca_file = ca_file
        self.refusals: dict[tuple[str, int], Trouble] = {}
        for name, path in (("ca_file", ca_file), ("SSL_CERT_FILE", os.environ.get("SSL_CERT_FILE"))):
            try:
                if path:
                    SSL.Context(SSL.TLS_CLIENT_METHOD).load_verify_locations(path)
            except SSL.Error:
                raise UsageError(f"invalid {name}: {path} is not a readable PEM file of certificates") from None

    @cached_property
    def context(self) -> SSL.Context:
        context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        context.set_options(SSL.OP_ALL | SSL.OP_LEGACY_SERVER_CONNECT)
        context.set_default_verify_paths()  # SSL_CERT_FILE, or else the system's
        if not os.environ.get("SSL_CERT_FILE"):
            import certifi  # OpenSSL finds no system store on macOS or Windows

            context.load_verify_locations(certifi.where())
        if self._ca_file:
            context.load_verify_locations(self._ca_file)
        return context

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return _Handshake(self, hostname.decode("ascii"), port)


@implementer(IOpenSSLClientConnectionCreator)
class _Handshake:
    def __init__(self, trust: Trust, hostname: str, port: int) -> None:
        self._trust = trust
        self._key = (hostname, port)
        self._name = hostname.rstrip(".")

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:
        connection = SSL.Connection(self._trust.context, None)
        connection.set_app_data(tlsProtocol)
        connection.set_verify(SSL.VERIFY_PEER, self._verify)
        if not parse_address(self._name):
            connection.set_tlsext_host_name(self._name.encode())
        return connection

    def _verify(self, _: SSL.Connection, certificate: crypto.X509, code: int, depth: int, is_valid: int) -> bool:
        refusal = self._refusal(certificate, code, depth) if depth == 0 or not is_valid else None
        if refusal is None and not is_valid:
            refusal = Trouble(Verdict.UNVERIFIED, Reason.TLS, "certificate could not be verified")
        if refusal:
            self._trust.refusals[self._key] = refusal
        return refusal is None

    def _refusal(self, certificate: crypto.X509, code: int, depth: int) -> Trouble | None:
        if code == _CODES.ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
            return _broken("certificate is self-signed")
        details = certificate.to_cryptography()
        if depth == 0 and certificate.has_expired():
            return _broken(f"certificate expired on {details.not_valid_after_utc:%Y-%m-%d}")
        if depth == 0 and code == _CODES.ERR_CERT_NOT_YET_VALID:
            return _broken(f"certificate is not valid until {details.not_valid_before_utc:%Y-%m-%d}")
        if depth == 0:
            verify = verify_certificate_ip_address if parse_address(self._name) else verify_certificate_hostname
            try:
                verify(details, self._name)
            except (VerificationError, CertificateError, ValueError):
                return _broken(f"certificate is for another name than {self._name}")
        return UNKNOWN_ISSUER if code in _ISSUER_NOT_FOUND else None


def _broken(error: str) -> Trouble:
    return Trouble(Verdict.BROKEN, Reason.TLS, error)
