"""What `docker compose up` gives."""

import json

from harness.client import Client
from harness.waiting import eventually_equal
from image.containers import SITE, run

TEXT = "Жук 漢字 한글 ไทย 🙂👍🏽 ÉéÑñ <b>"


def test_it_is_healthy(project, api):
    assert project.container.inspect()["State"]["Health"]["Status"] == "healthy"
    health = api.health()
    assert health["ok"]
    assert {name: part["restarts"] for name, part in health["components"].items() if part["restarts"]} == {}


def test_one_port_is_published_and_only_on_loopback(project):
    ports = project.container.inspect()["NetworkSettings"]["Ports"]
    assert {port: [it["HostIp"] for it in bound] for port, bound in ports.items()} == {"8722/tcp": ["127.0.0.1"]}


def test_the_printed_token_and_the_configured_ones_open_it(project):
    printed = project.compose("exec", "-T", "deskhand", "deskhand", "token")
    tokens = [printed, project.drive_token, project.read_token, None, "wrong"]
    statuses = [Client(project.api.url, token).request("GET", "/v1/health").status_code for token in tokens]
    assert statuses == [200, 200, 200, 401, 401]


def test_curl_alone_saves_a_file_and_submits_a_form(project):
    def post(path, **body):
        options = ["--silent", "--show-error", "--fail-with-body", "--noproxy", "*", "--data", json.dumps(body)]
        answer = run("curl", *options, "--header", f"Authorization: Bearer {project.api.token}", project.api.url + path)
        return json.loads(answer)["structuredContent"]

    def act(action, **fields):
        return post("/v1/actions", action=action, **fields)

    def front_title():
        return act("windows")["windows"][0]["title"]

    def read_back():
        return post("/v1/exec", command="cat Documents/note.txt")["stdout"]

    act("launch_app", app="mousepad")
    act("type", target="desktop", text=TEXT)
    act("key", target="desktop", key="ctrl+s")
    eventually_equal(front_title, "Save As")
    act("key", target="desktop", key="ctrl+a")
    act("type", target="desktop", text="/home/desktop/Documents/note.txt\n")
    eventually_equal(read_back, TEXT)

    act("navigate", url=SITE)
    act("type", selector="input", text=TEXT)
    act("click", selector="button")
    eventually_equal(project.posts, [{"name": TEXT}])
    assert act("read_text")["text"] == "Thank you"
