"""Requests generated from openapi.yaml get no 5xx, and no reply outside the schema.

Generated input must never reach a terminal, a launcher or an address bar. So one machine has only the chromium target,
whose input goes to the page, and the other only a desktop with nothing on it but the probe.

FUZZ_SCALE multiplies the number of requests, and adds the routes' boundary values. FUZZ_SEED gives other requests.
"""

import json
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from harness.attached import display  # noqa: F401
from harness.contract import ROOT
from harness.fuzzing import SCALE, SEED
from harness.probe import SOURCE
from harness.waiting import eventually

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
SHORT_WAITS = {"MAX_DURATION_MS": 20, "MAX_SETTLE_MS": 20, "MAX_RECORD_MS": 100, "MAX_PICTURE_PIXELS": 3_000_000}
FORM = "<title>Form</title><input aria-label=Name><textarea></textarea><button>Send</button><p>Some text"

pytestmark = pytest.mark.timeout(300 * SCALE)


def generate(service, folder, examples, *filters, phases="fuzzing", page="http://127.0.0.1/", ids=None):
    """Returns the statuses that the service logged meanwhile."""
    client, before = service.client(), len(service.logged("request"))
    machine = {"url": client.url, "headers": client.headers, "page": page, "ids": ids or {}}
    environment = {
        "MACHINE_UNDER_TEST": json.dumps(machine),
        "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("stand_ins.py")),
        "PYTHONHASHSEED": "0",
    }
    command = [Path(sys.executable).with_name("schemathesis"), "run", ROOT / "openapi.yaml", f"--url={client.url}"]
    command += [f"--header=Authorization: Bearer {client.token}", f"--checks={CHECKS}", f"--seed={SEED}"]
    command += [f"--max-examples={examples * SCALE}", f"--phases={phases}"]
    command += ["--generation-database=none", "--no-shrink", "--suppress-health-check=all", "--warnings=off"]
    command += ["--max-redirects=0", "--request-timeout=120", "--continue-on-failure"]
    command += ["--generation-with-security-parameters=false", *filters]
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    print(ended.stdout)
    assert ended.returncode == 0, ended.stderr
    assert "panicked" not in service.log_file.read_text()
    statuses = Counter(entry["status"] for entry in service.logged("request")[before:])
    print(statuses)
    return statuses


@pytest.fixture
def browser_machine(make_service, web):
    service = make_service(TARGETS="chromium", SCREEN="800x600", **SHORT_WAITS).start()
    service.page = web.page(FORM)
    service.client().act("navigate", url=service.page)
    return service


def test_routes(browser_machine, tmp_path):
    client = browser_machine.client().in_new_session(record=True)
    client.act("screenshot")
    video = eventually(lambda: client.json("GET", "/v1/recordings")["recordings"])[0]
    ids = {"/v1/sessions": client.session, "/v1/recordings": video["name"]}
    ids["/v1/exec"] = client.exec("true", background=True)["id"]
    # A stream of events never ends, and the last two restart the desktop each time.
    left_out = ["Act", "StreamEvents"] + (["ResetMachine", "CreateLease"] if SCALE == 1 else [])
    filters = [f"--exclude-operation-id={name}" for name in left_out]
    phases = "fuzzing" if SCALE == 1 else "coverage,fuzzing"
    statuses = generate(browser_machine, tmp_path, 3, *filters, phases=phases, page=browser_machine.page, ids=ids)
    assert {200, 400, 404} <= set(statuses)


def test_actions_in_a_page(browser_machine, tmp_path):
    statuses = generate(browser_machine, tmp_path, 60, "--include-operation-id=Act", page=browser_machine.page)
    assert {200, 400} <= set(statuses)


def test_actions_on_a_desktop(make_service, display, tmp_path):  # noqa: F811
    service = make_service("--display", display["DISPLAY"], environment=display, TARGETS="desktop", **SHORT_WAITS)
    service.environment["XAUTHORITY"] = shutil.copy(display["XAUTHORITY"], service.folder)
    service.environment["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={service.home}/bus"
    client = service.start().client()
    probe = shlex.join(["/usr/bin/python3", client.put("probe.py", SOURCE), "/dev/null", "Probe"])
    client.exec("exec dbus-daemon --session --address=$DBUS_SESSION_BUS_ADDRESS", background=True, timeoutMs=10**7)
    eventually((service.home / "bus").exists)
    # It comes back whenever a request closes it.
    client.exec(f"xfwm4 & while {probe}; do :; done", background=True, timeoutMs=10**7)
    eventually(lambda: client.send("windows").get("windows"))
    statuses = generate(service, tmp_path, 60, "--include-operation-id=Act", "--include-operation-id=GetScreenshot")
    assert {200, 400} <= set(statuses)
