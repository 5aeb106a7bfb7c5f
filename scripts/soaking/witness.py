"""What the page, the terminal and commands say that they received. It is kept outside the machine."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingUnixStreamServer

PAGE = Path(__file__).with_name("page.html").read_bytes()
# A call's name, or a button's. What was cut short lacks the semicolon. Under a Shift that is stuck, nothing matches.
MARK = re.compile(r"(c\d+n\d+|b\d+);")
HELD = re.compile(r"held\((.*?)\)")


class Witness:
    def __init__(self) -> None:
        self.marks = Counter[str]()
        self.held: list[str] = []
        self.changed = threading.Condition()

    def hear(self, text: str) -> None:
        with self.changed:
            self.marks.update(MARK.findall(text))
            self.held += HELD.findall(text)
            self.changed.notify_all()

    def awaits(self, mark: str, seconds: float, count: int = 1) -> bool:
        with self.changed:
            return self.changed.wait_for(lambda: self.marks[mark] >= count, seconds)


@contextmanager
def listening(sockets: Path) -> Iterator[Witness]:
    witness = Witness()

    class Page(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self) -> None:
            self.answer(PAGE)

        def do_POST(self) -> None:
            witness.hear(self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace"))
            self.answer(b"")

        def answer(self, body: bytes) -> None:
            self.wfile.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
            )

    class Stream(BaseRequestHandler):
        def handle(self) -> None:
            rest = ""
            while received := self.request.recv(4096):
                whole, semicolon, rest = (rest + received.decode(errors="replace")).rpartition(";")
                witness.hear(whole + semicolon)

    with ExitStack() as stack:
        for name, handler in [("page", Page), ("stream", Stream)]:
            server = stack.enter_context(ThreadingUnixStreamServer(str(sockets / name), handler))
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
        yield witness
