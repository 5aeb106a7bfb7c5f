"""Chromium holds a new worker until its debugger lets it go."""

import pytest

from harness.pages import logged
from harness.waiting import eventually

STARTS = {
    "dedicated": ("postMessage(1)", "new Promise((done) => { new Worker(url).onmessage = done })"),
    "module": ("postMessage(1)", "new Promise((done) => { new Worker(url, {type: 'module'}).onmessage = done })"),
    "nested": (
        "new Worker(URL.createObjectURL(new Blob(['postMessage(1)']))).onmessage = () => postMessage(1)",
        "new Promise((done) => { new Worker(url).onmessage = done })",
    ),
    "shared": (
        "onconnect = ({ports}) => ports[0].postMessage(1)",
        "new Promise((done) => { new SharedWorker(url).port.onmessage = done })",
    ),
    "service": ("", "navigator.serviceWorker.register(url).then(() => navigator.serviceWorker.ready)"),
    "audio": ("", "new AudioContext().audioWorklet.addModule(url)"),
    "paint": ("", "CSS.paintWorklet.addModule(url)"),
}


def script(web, source, host="127.0.0.1"):
    return web.route(lambda request: request.answer(source, headers={"Content-Type": "text/javascript"}), host=host)


@pytest.mark.parametrize("kind", STARTS)
def test_every_kind_of_worker_runs(api, web, show, kind):
    source, start = STARTS[kind]
    show(f"<script>const url = '{script(web, source)}'; {start}.then(() => log.push('ran'))</script>")
    logged(api, ["ran"])


def test_a_worker_runs_in_a_frame_of_another_site(api, web, show):
    worker = script(web, "postMessage('ran')", host="localhost")
    relay = f"<script>new Worker('{worker}').onmessage = ({{data}}) => parent.postMessage(data, '*')</script>"
    frame = web.page(relay, host="localhost")
    show(f"<script>onmessage = ({{data}}) => log.push(data)</script><iframe src={frame}></iframe>")
    logged(api, ["ran"])


def test_a_workers_messages_and_requests_are_its_tabs(api, web, show):
    data = web.page("", status=201)
    worker = script(web, f"fetch('{data}').then((it) => it.text()).then(() => console.warn('Fetched'))")
    show(f"<script>const worker = new Worker('{worker}')</script>")

    def finished():
        return {it["url"]: it["status"] for it in api.act("read_network")["entries"] if "durationMs" in it}

    eventually(lambda: finished().items() >= {worker: 200, data: 201}.items())
    eventually(lambda: [it["text"] for it in api.act("read_console")["entries"]].count("Fetched") == 1)
    assert api.evaluate("worker.terminate(), 1") == 1
