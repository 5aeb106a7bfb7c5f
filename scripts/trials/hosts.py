"""Showing a form as a page or as a window, and asking it for its state."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from pathlib import Path
from select import select
from urllib.parse import quote, urlsplit

from benchmarks.machine import Json, Machine
from benchmarks.measure import require
from trials.forms import PAGE_TOOLKITS, Form

HERE = Path(__file__).parent
# NiceGUI's package has Quasar and Vue, as their makers built them.
FOLDERS = {
    "own": HERE,
    "debian": Path("/usr/share/javascript"),
    "nicegui": Path(str(distribution("nicegui").locate_file("nicegui/static"))),
}
ANSWER_SECONDS = 30


@dataclass
class Application:
    # Each widget's value as its handlers have stored it, once no timer of the form is pending.
    state: Callable[[], Json]


class Files(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        folder, _, rest = urlsplit(path).path.lstrip("/").partition("/")
        self.directory = str(FOLDERS.get(folder, HERE))
        return super().translate_path("/" + rest)

    def log_message(self, format: str, *_: object) -> None:
        pass


@contextmanager
def web_server() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            # A passkey needs a name, and not an address.
            yield f"http://localhost:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def showing(machine: Machine, url: str, form: Form) -> Iterator[Application]:
    widgets = [asdict(widget) for widget in form.widgets]
    if form.toolkit in PAGE_TOOLKITS:
        machine.act("navigate", url=f"{url}/own/page.html?{quote(form.toolkit)}")
        machine.act("focus_window", app="chromium")
        machine.evaluate(f"build({json.dumps(widgets)})")
        yield Application(lambda: dict(machine.evaluate("settledState()")))
        return
    for name in ("window.py", "window_gtk.py", "window_qt.py"):
        machine.write(name, (HERE / name).read_text())
    program = machine.home / f"window_{form.toolkit.rstrip('34')}.py"
    with machine.running("/usr/bin/python3", program, form.toolkit[-1], json.dumps(widgets)) as process:

        def state() -> Json:
            assert process.stdin and process.stdout
            process.stdin.write(b"\n")
            process.stdin.flush()
            require(bool(select([process.stdout], [], [], ANSWER_SECONDS)[0]), "the window gave no state")
            return dict(json.loads(process.stdout.readline()))

        machine.window_of(process)
        machine.act("wait", target="desktop", until={"name": "Spare list"}, durationMs=30_000)
        yield Application(state)
