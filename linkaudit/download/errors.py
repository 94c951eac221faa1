"""From the exception of a failed download to a verdict and a plain sentence."""

from __future__ import annotations

import errno
from collections.abc import Iterator

from OpenSSL import SSL
from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from twisted.internet import error as tcp

from linkaudit.core.models import Reason, Trouble, Verdict

REFUSED = Trouble(Verdict.BROKEN, Reason.CONNECTION, "the connection was refused")
RESET = Trouble(Verdict.BROKEN, Reason.CONNECTION, "the connection was closed with no answer")
CUT_OFF = Trouble(Verdict.UNVERIFIED, Reason.UNREADABLE, "the answer was cut off before its end")
DAMAGED = Trouble(Verdict.UNVERIFIED, Reason.UNREADABLE, "the answer is too damaged to read")
PROXY_FAILED = Trouble(Verdict.UNVERIFIED, Reason.UNREACHABLE, "the proxy could not be reached, or would not connect")
NO_ROUTE = Trouble(Verdict.UNVERIFIED, Reason.UNREACHABLE, "our own network has no route to the host")
_OUT_OF_SOCKETS = Trouble(Verdict.UNVERIFIED, Reason.UNREACHABLE, "this machine could not open a connection")
_HANDSHAKE = Trouble(Verdict.BROKEN, Reason.TLS, "the TLS handshake failed")
_NO_TLS = Trouble(Verdict.BROKEN, Reason.TLS, "the port does not speak TLS")
_FUSSY_TLS = Trouble(Verdict.UNVERIFIED, Reason.TLS, "the server wants a client certificate, or TLS that we lack")


class Refusal(Exception):
    """Raised in place of sending a request."""

    def __init__(self, trouble: Trouble) -> None:
        super().__init__(trouble.error)
        self.trouble = trouble


def timed_out(seconds: float) -> Trouble:
    return Trouble(Verdict.UNVERIFIED, Reason.TIMEOUT, f"no full answer within {seconds:g} s")


def too_large(limit: int) -> Trouble:
    return Trouble(Verdict.UNVERIFIED, Reason.UNREADABLE, f"larger than {limit >> 20} MiB, so it was not read")


def is_download_error(exception: BaseException) -> bool:
    modules = ("twisted.", "OpenSSL.", "scrapy.exceptions", "scrapy.core.downloader")
    is_invalid_output = type(exception).__name__ == "_InvalidOutput"
    return isinstance(exception, Refusal) or (type(exception).__module__.startswith(modules) and not is_invalid_output)


def trouble_from(exception: BaseException, timeout: float, by_proxy: bool, tls_refusal: Trouble | None) -> Trouble:
    if isinstance(exception, Refusal):
        return exception.trouble
    if isinstance(exception, exceptions.DownloadTimeoutError | tcp.TCPTimedOutError):
        return timed_out(timeout)
    causes = list(_causes(exception))
    for cause in causes:
        if isinstance(cause, SSL.Error) and not isinstance(cause, SSL.SysCallError | SSL.ZeroReturnError):
            return _tls_trouble(str(cause), tls_refusal)
    if by_proxy and any(isinstance(cause, TunnelError | tcp.ConnectError | tcp.DNSLookupError) for cause in causes):
        return PROXY_FAILED
    if isinstance(exception, exceptions.DownloadConnectionRefusedError):
        return REFUSED
    if isinstance(exception, tcp.ConnectError):
        if exception.osError == errno.ECONNRESET:
            return RESET
        return NO_ROUTE if exception.osError in (errno.ENETUNREACH, errno.EHOSTUNREACH) else _OUT_OF_SOCKETS
    if any(isinstance(cause, tcp.ConnectionClosed) for cause in causes):
        return RESET
    return DAMAGED


def _tls_trouble(message: str, refusal: Trouble | None) -> Trouble:
    if refusal and "verify failed" in message:
        return refusal
    if any(sign in message for sign in ("wrong version number", "record layer failure", "packet length too long")):
        return _NO_TLS
    if "unexpected eof" in message:
        return RESET
    return _FUSSY_TLS if any(sign in message for sign in ("certificate required", "too small")) else _HANDSHAKE


def _causes(exception: BaseException) -> Iterator[BaseException]:
    """Scrapy chains Twisted's errors, and those hold lists of failures."""
    yield exception
    if exception.__cause__:
        yield from _causes(exception.__cause__)
    for failure in getattr(exception, "reasons", ()):
        yield from _causes(failure.value)
