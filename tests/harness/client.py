"""A client that drives the service as any user would: over HTTP."""

import base64
import io

import requests
from PIL import Image

from harness import contract
from harness.waiting import eventually


class Result(dict):
    """An envelope's structuredContent, with the rest as attributes."""

    def __init__(self, response):
        body = response.json()
        super().__init__(body["structuredContent"])
        self.status = response.status_code
        self.error = body.get("error")
        self.code = self.error and self.error["code"]
        self.text = body["content"][0]["text"]
        self.pictures = [base64.b64decode(block["data"]) for block in body["content"][1:]]
        assert body["isError"] == bool(self.error) == (self.status != 200)

    @property
    def image(self):
        return Image.open(io.BytesIO(self.pictures[-1])).convert("RGB")


class Client:
    def __init__(self, url, token, session=None):
        self.url, self.token, self.session = url, token, session
        self.http = requests.Session()
        self.http.trust_env = False

    @property
    def headers(self):
        headers = {"Authorization": self.token and f"Bearer {self.token}", "X-Deskhand-Session": self.session}
        return {name: value for name, value in headers.items() if value}

    def request(self, method, path, headers=None, timeout=120, **options):
        headers = self.headers | (headers or {})
        response = self.http.request(method, self.url + path, headers=headers, timeout=timeout, **options)
        contract.check(method, path, response)
        return response

    def json(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.ok, response.text
        return response.json()

    def in_new_session(self, **fields):
        return Client(self.url, self.token, self.json("POST", "/v1/sessions", json=fields)["id"])

    def send(self, action, **fields):
        return Result(self.request("POST", "/v1/actions", json={"action": action, **fields}))

    def act(self, action, **fields):
        """An action that must succeed."""
        result = self.send(action, **fields)
        assert result["ok"], result.text
        return result

    def refused(self, code, action, **fields):
        """An action that must fail with `code`."""
        result = self.send(action, **fields)
        assert result.code == code, f"{result.code}: {result.text}"
        return result

    def evaluate(self, expression, **fields):
        return self.act("evaluate", expression=expression, settleMs=0, **fields).get("value")

    def exec(self, command, **fields):
        return Result(self.request("POST", "/v1/exec", json={"command": command, **fields}))

    def shell(self, command, **fields):
        """The output of a command that must succeed."""
        result = self.exec(command, **fields)
        assert result["ok"], result.text
        return result["stdout"]

    def put(self, path, content):
        data = content.encode() if isinstance(content, str) else content
        return self.json("PUT", "/v1/files", params={"path": path}, data=data)["path"]

    def get(self, path):
        response = self.request("GET", "/v1/files", params={"path": path})
        assert response.ok, response.text
        return response.content

    def health(self):
        return self.json("GET", "/v1/health")

    def steps(self, **query):
        """All of its session's steps in the journal."""
        steps, page = [], {"next": "0"}
        while page.get("next"):
            page = self.json("GET", f"/v1/sessions/{self.session}/steps", params={"after": page["next"], **query})
            steps += page["steps"]
        return steps

    def windows(self):
        return self.act("windows")["windows"]

    def front_window(self, title=""):
        """Waits for it: the window manager lists a new window before it gives it the focus."""
        return eventually(lambda: [it for it in self.windows() if it["focused"] and title in it["title"]])[0]

    def is_ready(self):
        try:
            return self.request("GET", "/readyz").ok
        except requests.ConnectionError:
            return False
