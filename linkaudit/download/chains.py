"""A server's certificates, with the intermediates that were fetched for it. None is trusted until it is verified."""

from contextlib import suppress

from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto

from linkaudit.core import urls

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
        store = crypto.X509Store()
        store.load_locations(authorities)
        own, *others = map(crypto.X509.from_cryptography, self._certificates)
        with suppress(crypto.X509StoreContextError):
            issuers = crypto.X509StoreContext(store, own, others).get_verified_chain()[1:]
            return b"".join(crypto.dump_certificate(crypto.FILETYPE_PEM, one) for one in issuers)
        return None
