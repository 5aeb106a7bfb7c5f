"""The sibling service: a form, what was posted to it, and logins that last."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

FORM = '<!doctype html><form method="post"><input name="name"> <button>Send</button></form>'
posts = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/login/"):
            self.answer("Welcome", cookie=f"{self.path.removeprefix('/login/')}=kept; Max-Age=86400; Path=/")
        else:
            pages = {"/posts": json.dumps(posts), "/cookies": f"Cookies: {self.headers.get('Cookie')}"}
            self.answer(pages.get(self.path, FORM))

    def do_POST(self):
        posts.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
        self.answer("Thank you")

    def answer(self, body, cookie=None):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(body.encode())


ThreadingHTTPServer(("", 8000), Handler).serve_forever()
