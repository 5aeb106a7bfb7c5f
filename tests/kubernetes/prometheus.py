"""A real Prometheus on loopback, and stand-ins for the gateways that it scrapes."""

import contextlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import requests

from harness.ports import free_ports
from harness.waiting import eventually

TOKEN = "metrics-secret-7c1e"


@contextlib.contextmanager
def stand_in(metrics):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_allowed = (self.path, self.headers["Authorization"]) == ("/metrics", f"Bearer {TOKEN}")
            self.send_response(200 if is_allowed else 401)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write("".join(f"{name} {value}\n" for name, value in metrics.items()).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def scraping(job, targets, folder):
    """Runs the job with these targets in place of those from DNS, and gives a function that evaluates a query."""
    token, config, log = folder / "token", folder / "prometheus.yaml", folder / "prometheus.log"
    token.write_text(TOKEN)
    job = job | {"dns_sd_configs": [], "static_configs": [{"targets": targets}]}
    job["authorization"] = job["authorization"] | {"credentials_file": str(token)}
    config.write_text(json.dumps({"scrape_configs": [job]}))
    (port,) = free_ports(1)
    command = ["prometheus", f"--config.file={config}", f"--web.listen-address=127.0.0.1:{port}"]

    def evaluate(query):
        answer = http.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": query}, timeout=30)
        assert answer.ok, answer.text
        return [float(it["value"][1]) for it in answer.json()["data"]["result"]]

    with log.open("w") as stderr, requests.Session() as http:
        http.trust_env = False
        with subprocess.Popen(command, cwd=folder, env={"PATH": os.environ["PATH"]}, stderr=stderr) as process:
            try:
                eventually(lambda: process.poll() is not None or "Server is ready" in log.read_text())
                assert process.poll() is None, log.read_text()
                yield evaluate
            finally:
                process.kill()
