"""The pages that the benchmarks use, and a server for them on loopback."""

import html
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.machine import Machine

PROSE = (Path(__file__).parents[2] / "LICENSE-APACHE").read_text()
HEAD = '<!doctype html><meta charset="utf-8"><title>Benchmark</title><body style="font: 16px sans-serif">'

ARTICLE = "".join(f"<p>{html.escape(paragraph)}" for paragraph in PROSE.split("\n\n")) * 3

FIELDS = ("name", "email", "street", "city", "phone")
SEND = "fetch('/', {method: 'POST', body: new URLSearchParams(new FormData(this))}).then(() => note.append('Sent.'))"
FORM = f"""<form onsubmit="{SEND}; return false">
{"".join(f'<p><label>{name} <input id="{name}" name="{name}"></label>' for name in FIELDS)}
<p><button id="send">Send</button></form><p id="note">"""

# 400 items of 5 elements. A click on a button is kept in `clicks`, and counted in the swatch and its text.
SWATCH = (20, 20)
ITEM = """<li style="width: 460px; height: 44px"><span>Item {0}</span> <a href="#{0}">Details {0}</a>
<input aria-label="Amount {0}" size="6" value="{0}"> <button id="order{0}">Order {0}</button></li>"""
CATALOGUE = f"""<p id="swatch" style="margin: 0; padding: 20px 60px">No orders</p>
<ul style="display: flex; flex-wrap: wrap; gap: 8px; list-style: none">{"".join(map(ITEM.format, range(400)))}</ul>
<script>
  const clicks = [];
  onclick = (event) => {{
    clicks.push(event.target.id);
    swatch.style.background = `rgb(${{clicks.length % 256}}, 160, 200)`;
    swatch.textContent = `${{clicks.length}} orders placed`;
  }};
</script>"""


@contextmanager
def showing(machine: Machine, page: str, libraries: Path = Path(__file__).parent) -> Iterator[queue.Queue[str]]:
    """Opens the page in Chromium, in front, and gives what it posts. It may load the files in `libraries`."""
    posts: queue.Queue[str] = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path != "/":
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write((HEAD + page).encode())

        def do_POST(self) -> None:
            posts.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

        def log_message(self, format: str, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=libraries)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            machine.act("navigate", url=f"http://127.0.0.1:{server.server_port}/", timeoutMs=60_000)
            machine.act("focus_window", app="chromium")
            yield posts
        finally:
            server.shutdown()
