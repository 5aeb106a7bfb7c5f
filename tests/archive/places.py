"""The two kinds of archive, each of which can be taken down and brought back."""

import contextlib
import json
import os
import signal
import subprocess

import requests

from harness.contract import ROOT
from harness.ports import free_ports
from harness.waiting import eventually

KEY, SECRET = "test-key", "test-secret-6d1e"


class Folder:
    def __init__(self, folder):
        self.folder = folder / "archive"
        self.settings = {"ARCHIVE": self.folder}

    @contextlib.contextmanager
    def down(self):
        """As a mount point is without its mount."""
        aside = self.folder.rename(self.folder.with_name("aside"))
        self.folder.mkdir()
        yield
        self.folder.rmdir()
        aside.rename(self.folder)

    def stop(self):
        pass


class Bucket:
    """SeaweedFS, which checks each request's signature."""

    def __init__(self, folder):
        find = ". scripts/lib/common.sh && conda_package seaweedfs=4"
        programs = subprocess.run(["bash", "-c", find], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
        identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        flags = [f"{part}.port{kind}" for part in ("s3", "filer", "master", "volume") for kind in ("", ".grpc")]
        ports = dict(zip(flags, free_ports(len(flags)), strict=True))
        self.command = [os.path.join(programs.stdout.strip(), "weed"), "server", "-s3", f"-dir={folder}"]
        self.command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"]
        self.command += ["-master.raftHashicorp", "-master.volumeSizeLimitMB=64", f"-s3.config={folder / 's3.json'}"]
        self.command += [f"-{flag}={port}" for flag, port in ports.items()]
        self.folder, self.filer = folder, f"http://127.0.0.1:{ports['filer.port']}"
        self.endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        variables = {"AWS_ENDPOINT_URL": self.endpoint, "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
        self.settings = {"ARCHIVE": "s3://runs/nightly", "environment": variables}
        self.start()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log)
        eventually(self.is_ready, limit=90)

    def is_ready(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
        with contextlib.suppress(requests.ConnectionError), requests.Session() as http:
            http.trust_env = False
            # A file in the filer's folder of that name makes the bucket.
            is_stored = http.put(f"{self.filer}/buckets/runs/ready", data=b"x" * 4096, timeout=30).ok
            return is_stored and http.get(self.endpoint, timeout=30).status_code == 403

    @contextlib.contextmanager
    def down(self):
        """Frozen, so that calls hang and are not refused."""
        self.process.send_signal(signal.SIGSTOP)
        yield
        self.process.send_signal(signal.SIGCONT)

    def stop(self):
        self.process.kill()
        self.process.wait()
