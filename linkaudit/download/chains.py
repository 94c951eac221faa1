"""A server's certificates, with the intermediates that were fetched for it. None is trusted until it is verified."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto

from linkaudit.core import urls
from linkaudit.core.models import Failure, FailureCode
from linkaudit.download.tls import UNKNOWN_ISSUER

_SELF_SIGNED = 18  # OpenSSL's verification results
_ISSUER_NOT_FOUND = (2, 19, 20, 21)  # browsers carry other roots
_NOT_VERIFIED = Failure(FailureCode.TLS_UNTRUSTED, "certificate could not be verified")
_UNREADABLE = (ValueError, x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType)


class Chain:
    def __init__(self, pem: bytes) -> None:
        self._certificates: list[x509.Certificate] = []
        self.add(pem)

    def add(self, body: bytes) -> None:
        """RFC 5280 allows DER and PKCS #7, and browsers take PEM too."""
        with suppress(*_UNREADABLE):
            self._certificates.append(x509.load_der_x509_certificate(body))
        for load in (x509.load_pem_x509_certificates, pkcs7.load_der_pkcs7_certificates):
            with suppress(*_UNREADABLE):
                self._certificates += load(body)

    def issuer_url(self) -> str | None:
        """For the first certificate whose issuer is missing."""
        with suppress(StopIteration, x509.ExtensionNotFound, *_UNREADABLE):
            subjects = {one.subject for one in self._certificates}
            last = next(one for one in self._certificates if one.issuer not in subjects)
            for entry in last.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value:
                is_issuer = entry.access_method == AuthorityInformationAccessOID.CA_ISSUERS
                if is_issuer and str(entry.access_location.value).startswith("http://"):
                    return urls.from_typed(entry.access_location.value)
        return None

    def verified(self, authorities: str) -> bytes | None:
        """The issuers of the server's certificate as PEM, if they end at a root in the file `authorities`."""
        with suppress(crypto.X509StoreContextError):
            return b"".join(crypto.dump_certificate(crypto.FILETYPE_PEM, one) for one in self._verify(authorities)[1:])
        return None

    def _verify(self, authorities: str) -> list[crypto.X509]:
        own, *others = map(crypto.X509.from_cryptography, self._certificates)
        return crypto.X509StoreContext(_store_of(authorities), own, others).get_verified_chain()

    def failure(self, hostname: str, authorities: str) -> Failure:
        """Why libcurl refused it. Its own account differs from one TLS library to another."""
        if not self._certificates:
            return _NOT_VERIFIED
        own, now = self._certificates[0], datetime.now(UTC)
        try:
            self._verify(authorities)
            code = 0
        except crypto.X509StoreContextError as error:
            code = error.errors[0]
        if code == _SELF_SIGNED:
            return Failure(FailureCode.TLS, "certificate is self-signed")
        if now > own.not_valid_after_utc:
            return Failure(FailureCode.TLS, f"certificate expired on {own.not_valid_after_utc:%Y-%m-%d}")
        if now < own.not_valid_before_utc:
            return Failure(FailureCode.TLS, f"certificate is not valid until {own.not_valid_before_utc:%Y-%m-%d}")
        if not _is_for(own, hostname):
            return Failure(FailureCode.TLS, f"certificate is for another name than {hostname}")
        return UNKNOWN_ISSUER if code in _ISSUER_NOT_FOUND else _NOT_VERIFIED


@cache
def _store_of(authorities: str) -> crypto.X509Store:
    store = crypto.X509Store()
    store.load_locations(authorities)
    return store


def _is_for(certificate: x509.Certificate, hostname: str) -> bool:
    """service-identity would refuse a whole certificate for one odd name in it."""
    with suppress(x509.ExtensionNotFound, *_UNREADABLE):
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        name = hostname.rstrip(".")
        return any(str(one.value).lower() in (name, f"*.{name.partition('.')[2]}") for one in names)
    return False
