"""Real HTTP servers on loopback, with scripted responses."""

import contextlib
import socket
import ssl
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    time: float
    body: str = ""


@dataclass
class Say:
    """`quirk` is one of: silence, reset, close, short (less than Content-Length), stream (no end),
    stall (after headers), raw (`body` is the whole response). `stray` is sent ahead of the next response on the same
    connection."""

    status: int = 200
    body: str | bytes = ""
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    wait: float = 0
    quirk: str | None = None
    stray: bytes = b""


def serving(certificate):
    """A server's TLS context for a certificate from trustme."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    return context


def html(body="", title="A page", head=""):
    return f"<!doctype html>\n<html><head><title>{title}</title>{head}</head>\n<body>{body}</body></html>"


def anchors(*hrefs):
    return "\n".join(f'<a href="{href}">to {number}</a>' for number, href in enumerate(hrefs))


def moved(location, status=301, **headers):
    return Say(status, headers={"Location": location, **{k.replace("_", "-"): v for k, v in headers.items()}})


def sequence(*responses):
    """Each response once, and the last from then on."""
    left = list(responses)
    return lambda seen: left.pop(0) if len(left) > 1 else left[0]


def by_method(head, get):
    return lambda seen: head if seen.method == "HEAD" else get


def urlset(*locations):
    entries = "\n".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}\n</urlset>'


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    stray = b""

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, *args):
        pass

    def respond(self):
        site = self.server.site
        path = self.requestline.split(" ")[1]
        seen = Seen(self.command, path, {name.lower(): value for name, value in self.headers.items()}, time.monotonic())
        seen.body = self.rfile.read(int(seen.headers.get("content-length", 0))).decode(errors="surrogateescape")
        with site.lock:
            site.seen.append(seen)
            route = site.routes.get(path, site.otherwise)
            say = route(seen) if callable(route) else route
            site.busy += 1
            site.most_busy = max(site.most_busy, site.busy)
        time.sleep(say.wait)
        with site.lock:
            site.busy -= 1
        self.close_connection = self.close_connection or say.quirk is not None
        if self.stray:
            self.wfile.write(self.stray)
        self.stray = say.stray
        if say.quirk == "raw":
            self.wfile.write(say.body)
        elif say.quirk == "silence":
            self.rfile.read()
        elif say.quirk == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        else:
            self.say(say)

    do_GET = do_HEAD = do_POST = do_PUT = respond

    def say(self, say):
        body = say.body.encode() if isinstance(say.body, str) else say.body
        length = None if say.quirk == "stream" else len(body) + (999 if say.quirk else 0)
        headers = {"Content-Type": say.type, "Content-Length": length, **say.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value is not None)
        has_body = self.command != "HEAD" and say.status != 304
        self.wfile.write(f"HTTP/1.1 {say.status} Whatever\r\n{lines}\r\n".encode() + (body if has_body else b""))
        while say.quirk == "stream" and has_body:
            self.wfile.write(b"x" * 65536)
        if say.quirk == "stall":
            self.rfile.read()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):  # the stock one looks up the machine's name
        self.socket.bind(self.server_address)

    def handle_error(self, request, client_address):
        pass


class Site:
    def __init__(self, tls=None, address="127.0.0.1", port=0):
        self._server = _Server((address, port), _Handler)
        self._server.site = self
        self.port = self._server.socket.getsockname()[1]
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.port}"
        self.routes = {}
        self.otherwise = Say(404, html("Nothing here.", "Missing"))
        self.seen = []
        self.busy = self.most_busy = 0
        self.lock = threading.RLock()
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __setitem__(self, path, route):
        self.routes[path] = route

    def url(self, path="/"):
        return self.origin + path

    def page(self, path, *hrefs, body="", head=""):
        self[path] = Say(body=html(f"<h1>All about {path}</h1>\n{anchors(*hrefs)}{body}", f"Title of {path}", head))

    def pages(self, *paths):
        for path in paths:
            self.page(path)

    def file(self, path, type="image/png", body=b"\x89PNG\r\n"):
        self[path] = Say(body=body, type=type)

    def methods(self, path):
        return [seen.method for seen in self.seen if seen.path == path]

    def paths(self):
        return [seen.path for seen in self.seen]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=30, pause=0.01):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
