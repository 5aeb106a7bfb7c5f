"""Calls that are still open while a test does something else."""

import http.client
import json
from urllib.parse import urlsplit


class OpenCall:
    """Sends a request at once. Leaving the `with` block hangs up."""

    def __init__(self, client, path, body, method="POST", headers=None):
        self.connection = http.client.HTTPConnection(urlsplit(client.url).netloc, timeout=180)
        data = body if isinstance(body, bytes) else json.dumps(body)
        self.connection.request(method, path, data, client.headers | (headers or {}))

    def answer(self):
        return json.load(self.connection.getresponse())

    def hang_up(self):
        self.connection.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()


def open_act(client, action, **fields):
    return OpenCall(client, "/v1/actions", {"action": action, **fields})


def refusal(response):
    error = response.json()["error"]
    return response.status_code, (error["data"] if "jsonrpc" in response.json() else error)["code"]
