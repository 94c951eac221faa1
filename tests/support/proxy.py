"""A proxy that speaks HTTP and SOCKS5. Whatever host it is asked for, it connects to that port on 127.0.0.1."""

import contextlib
import select
import socket
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class _Handler(BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            if self.server.tls:
                self.request = self.server.tls.wrap_socket(self.request, server_side=True)
            with self.request:
                if first := self.request.recv(65536):
                    self.socks() if first[0] == 5 else self.http(first)

    def socks(self):
        self.request.sendall(b"\5\0")
        asked = self.request.recv(512)
        host = socket.inet_ntoa(asked[4:8]) if asked[3] == 1 else asked[5:-2].decode()
        self.relay(host, int.from_bytes(asked[-2:]), to_client=b"\5\0\0\1" + bytes(6))

    def http(self, head):
        method, target, rest = head.decode().split(" ", 2)
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        self.server.heads.append(head.decode())
        if method == "CONNECT":
            self.relay(url.hostname, url.port, to_client=b"HTTP/1.1 200 Connected\r\n\r\n")
        else:  # the next request may be for another host, so it needs a connection of its own
            head = f"{method} {url.path} {rest[:-2]}Connection: close\r\n\r\n"
            self.relay(url.hostname, url.port, to_server=head.encode())

    def relay(self, host, port, to_client=b"", to_server=b""):
        self.server.asked.add((host, port))
        if port not in self.server.ports:
            return
        with socket.create_connection(("127.0.0.1", port)) as server:
            self.request.sendall(to_client)
            server.sendall(to_server)
            if to_server:
                response = b"".join(iter(lambda: server.recv(65536), b""))
                self.request.sendall(response.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
                return
            peers = {server: self.request, self.request: server}
            while data := (source := select.select(list(peers), [], [])[0][0]).recv(65536):
                peers[source].sendall(data)


class Proxy(ThreadingTCPServer):
    """It connects only to `sites`, and closes the connection when it is asked for any other port."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, *sites, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tls, self.ports = tls, {site.port for site in sites}
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.asked, self.heads = set(), []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
