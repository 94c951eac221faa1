"""From libcurl's errors to failure codes and plain sentences."""

import errno
import re

import pycurl
from scrapy.exceptions import DownloadFailedError

from linkaudit.core.models import DAMAGED, Failure, FailureCode

CUT_OFF = Failure(FailureCode.CUT_OFF, "the response was cut off before its end")
PROXY_FAILED = Failure(FailureCode.UNREACHABLE, "the proxy could not be reached, or would not connect")
_REFUSED = Failure(FailureCode.CONNECTION, "the connection was refused")
_RESET = Failure(FailureCode.DROPPED, "the connection was closed with no response")
_NO_ROUTE = Failure(FailureCode.UNREACHABLE, "our own network has no route to the host")
_NO_SOCKET = Failure(FailureCode.UNREACHABLE, "this machine could not open a connection")
_BAD_CA_FILE = Failure(FailureCode.UNREACHABLE, "our own file of certificate authorities (SSL_CERT_FILE) is damaged")
_HANDSHAKE = Failure(FailureCode.TLS, "the TLS handshake failed")
_NO_TLS = Failure(FailureCode.TLS, "the port does not speak TLS")
_OLD_TLS = Failure(FailureCode.TLS_UNTRUSTED, "the server uses outdated TLS, which a browser may still accept")
_OWN_TLS = Failure(FailureCode.TLS_UNTRUSTED, "our own TLS library gave up, as when a client certificate is wanted")
_BY_ERRNO = {
    errno.ECONNREFUSED: _REFUSED,
    errno.ECONNRESET: _RESET,
    errno.ENETUNREACH: _NO_ROUTE,
    errno.EHOSTUNREACH: _NO_ROUTE,
}
# libcurl has one code for all of these, so they go by the message of OpenSSL or Schannel.
_BY_TLS_MESSAGE = {
    _NO_TLS: "wrong version number|record layer failure|packet length too long|sec_e_invalid_token",
    _RESET: "unexpected (tls )?eof|connection (was )?reset|ssl_error_syscall|failed to receive handshake",
    _OLD_TLS: "too small|legacy renegotiation|sec_e_algorithm_mismatch",
    _OWN_TLS: "sec_e_internal_error",
}
CONNECTION_LOST = (pycurl.E_GOT_NOTHING, pycurl.E_SEND_ERROR, pycurl.E_RECV_ERROR, pycurl.E_PARTIAL_FILE)
E_WEIRD_SERVER_REPLY, E_HTTP2_STREAM, E_PROXY = 8, 92, 97  # libcurl's codes, which pycurl has no names for
HTTP2_ERRORS = (pycurl.E_HTTP2, E_HTTP2_STREAM)


class DownloadError(DownloadFailedError):
    """A request got no response, or was not sent."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


def failure_from(code: int, message: str, os_errno: int, timeout: float, has_status: bool) -> Failure:
    if code == pycurl.E_OPERATION_TIMEDOUT or (code == pycurl.E_COULDNT_CONNECT and os_errno == errno.ETIMEDOUT):
        return Failure(FailureCode.TIMEOUT, f"no full response within {timeout:g} s")
    if code in (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_HOST):
        return _BY_ERRNO.get(os_errno, _NO_SOCKET)
    if code == pycurl.E_SSL_CONNECT_ERROR:
        return next((known for known, signs in _BY_TLS_MESSAGE.items() if re.search(signs, message, re.I)), _HANDSHAKE)
    if code in CONNECTION_LOST or code in HTTP2_ERRORS:
        return CUT_OFF if has_status else _RESET
    return _BAD_CA_FILE if code == pycurl.E_SSL_CACERT_BADFILE else DAMAGED
