"""A web server on loopback, which keeps what it received."""

import itertools
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.route = urlsplit(self.path).path
        self.server.received.append(self)
        self.server.routes.get(self.route, lambda request: request.answer("", status=404))(self)

    do_POST = do_GET

    def answer(self, body, status=200, headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body), "Cache-Control": "no-store"}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Web(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.received, self.numbers = {}, [], itertools.count()
        self.scheme = "https" if tls else "http"
        # Handlers that hang on purpose wait for this.
        self.closing = threading.Event()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, path, host="127.0.0.1"):
        return f"{self.scheme}://{host}:{self.server_port}{path}"

    def route(self, handle, path=None, host="127.0.0.1"):
        """Serves `handle(request)`, and returns its address. `localhost` and `*.test` are other sites."""
        path = path or f"/page{next(self.numbers)}"
        self.routes[path] = handle
        return self.url(path, host)

    def page(self, html, path=None, host="127.0.0.1", **answer):
        return self.route(lambda request: request.answer("<!doctype html>" + html, **answer), path, host)

    def requests_to(self, path):
        return [request for request in self.received if request.route == path]

    def handle_error(self, *_):
        """A browser may hang up at any time."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
