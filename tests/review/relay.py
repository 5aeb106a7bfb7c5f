"""A reverse proxy on loopback that serves the service under a path prefix, and can drop its connections."""

import contextlib
import socket
import socketserver
import threading
from urllib.parse import urlsplit

PREFIX = "/machines/7"


def hang_up(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def copy(read, target):
    with contextlib.suppress(OSError, ValueError):
        while data := read(65536):
            target.sendall(data)
    hang_up(target)


class Forwarder(socketserver.StreamRequestHandler):
    def handle(self):
        head = []
        while (line := self.rfile.readline()).strip():
            head.append(line)
        if not head or self.server.is_down:
            return
        if f" {PREFIX}/".encode() not in head[0]:
            self.server.strays.append(head[0])
            return
        head[0] = head[0].replace(PREFIX.encode(), b"", 1)
        # Only a connection's first request is rewritten, so there must be no second.
        head = [b"Connection: close\r\n" if line.lower().startswith(b"connection: keep") else line for line in head]
        with socket.create_connection(self.server.upstream) as upstream:
            self.server.connections.append(self.connection)
            upstream.sendall(b"".join(head) + b"\r\n")
            threading.Thread(target=copy, args=(self.rfile.read1, upstream), daemon=True).start()
            copy(upstream.recv, self.connection)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.upstream = (urlsplit(url).hostname, urlsplit(url).port)
        self.url = f"http://127.0.0.1:{self.server_address[1]}{PREFIX}"
        self.connections, self.strays, self.is_down = [], [], False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @contextlib.contextmanager
    def outage(self):
        self.is_down = True
        for connection in self.connections:
            hang_up(connection)
        yield
        self.is_down = False

    def close(self):
        with self.outage():
            self.shutdown()
            self.server_close()
