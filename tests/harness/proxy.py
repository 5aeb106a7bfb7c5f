"""A proxy on loopback that keeps what it was asked for, answers by itself and forwards nothing."""

import base64

from harness.web import Handler, Web


class ProxyHandler(Handler):
    def do_GET(self):
        self.server.asked.append(f"{self.command} {self.path}")
        login = self.server.login and "Basic " + base64.b64encode(self.server.login.encode()).decode()
        if self.headers["Proxy-Authorization"] != login:
            self.answer("", 407, {"Proxy-Authenticate": 'Basic realm="proxy"'})
        else:
            self.answer(f"Proxied {self.path}", 502 if self.command == "CONNECT" else 200)

    do_POST = do_CONNECT = do_HEAD = do_GET


class Proxy(Web):
    def __init__(self, login=None):
        super().__init__()
        self.RequestHandlerClass, self.login, self.asked = ProxyHandler, login, []
