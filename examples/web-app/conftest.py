"""Starts the application under test. Replace this with the way that your own application starts."""

import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

# The name by which the browser in the container reaches this computer.
HOST = os.environ.get("APP_HOST", "host.docker.internal")


@pytest.fixture(scope="session")
def app_url():
    files = partial(SimpleHTTPRequestHandler, directory=Path(__file__).with_name("site"))
    # A container can't reach a server that listens only on 127.0.0.1.
    with ThreadingHTTPServer(("0.0.0.0", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{HOST}:{server.server_port}/"
        server.shutdown()
