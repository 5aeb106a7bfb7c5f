"""`deskhand lease`, `leases`, `machines`, `reset`, `snapshots`, `tokens`, `secrets`, and sessions' scores."""

import contextlib
import json
import os
import pty
import select
import signal
import subprocess
import zipfile

import pytest
from PIL import Image

from gateway.cluster import SECRETS, Gateway
from harness.client import Client
from harness.service import BINARY, Service
from harness.waiting import PATIENCE, eventually, eventually_equal

ADMIN = {"DESKHAND_TOKEN": SECRETS["TOKEN"]}
LEASE = ["lease", f"--wait={PATIENCE}"]
# Says that it runs, and then waits for a line.
HOLD = 'echo "$DESKHAND_LEASE_ID"; read -r code; exit "$code"'


@pytest.fixture(scope="module")
def desk():
    with Service(NAME="desk", SCREEN="800x600", LABELS="apps=office", **SECRETS).running() as desk:
        yield desk


@pytest.fixture(scope="module")
def gateway(desk):
    with Gateway([desk]).running() as gateway:
        yield gateway


@pytest.fixture
def environment(gateway):
    path = f"{BINARY.parent}:/usr/bin:/bin"
    return {"PATH": path, "DESKHAND_URL": gateway.url, "DESKHAND_TOKEN": SECRETS["LEASE_TOKEN"]}


@pytest.fixture
def admin(cli, desk):
    eventually_equal(lambda: cli("machines").out.splitlines()[1].split()[1], "free")
    return lambda *words, **options: cli(*words, DESKHAND_URL=desk.url, **ADMIN, **options)


@pytest.fixture
def start(environment):
    """Starts `deskhand lease` around a line of shell, away from any terminal."""
    with contextlib.ExitStack() as stack:

        def start(script, *options, before=(), **variables):
            command = [*before, BINARY, *LEASE, *options, "--", "sh", "-c", script]
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            process = subprocess.Popen(command, env=environment | variables, text=True, start_new_session=True, **pipes)
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process

        yield start


def line_of(stream):
    assert select.select([stream], [], [], PATIENCE)[0]
    return stream.readline().strip()


def finish(process, line=None):
    _, errors = process.communicate(line, timeout=PATIENCE)
    return process.returncode, errors


def leases(desk):
    return desk.client().json("GET", "/v1/leases")["leases"]


def test_a_command_gets_the_machine_and_only_its_tokens_and_the_maker_scores_it_later(cli, desk, tmp_path):
    script = """
        set -e
        env > variables
        deskhand sessions start --run fleet > session
        deskhand screenshot --scale 1 --json > picture
        deskhand exec 'echo set up > task.txt'
        DESKHAND_TOKEN=$DESKHAND_AGENT_TOKEN deskhand exec 'cat task.txt'
        DESKHAND_TOKEN=$DESKHAND_AGENT_TOKEN deskhand do key key=shift target=desktop > /dev/null
        ! DESKHAND_TOKEN=$DESKHAND_AGENT_TOKEN deskhand sessions score "$(cat session)" 1 || exit 1
        exit 7"""
    options = ["--screen=640x480", "--label=apps=office", "--agent-feature=exec.machine"]
    others = {"DESKHAND_LEASE_TOKEN": SECRETS["LEASE_TOKEN"], "DESKHAND_SESSION": "earlier"}
    assert cli(*LEASE, *options, "--", "sh", "-c", script, code=7, **others).out == "set up\n"
    assert leases(desk) == []
    assert Image.open(tmp_path / "screenshot.png").size == (640, 480)
    variables = (tmp_path / "variables").read_text()
    assert "DESKHAND_MACHINE=desk\n" in variables and not any(it in variables for it in others.values())

    session = (tmp_path / "session").read_text().strip()
    assert "not a number" in cli("sessions", "score", session, "NaN", code=2).err
    cli("sessions", "score", session, "-0.5", "--outcome=graded")
    assert cli("sessions", "list", "--run=fleet", "--outcome=graded").out.splitlines()[1].split()[-1] == "-0.5"
    assert cli("sessions", "export", session, "--format=atif").out == f"{session}.atif.zip\n"
    trajectory = json.loads(zipfile.ZipFile(tmp_path / f"{session}.atif.zip").read("trajectory.json"))
    assert trajectory["schema_version"].startswith("ATIF") and "cat task.txt" in json.dumps(trajectory)


def test_a_failure_after_a_reset_under_the_lease_is_not_the_commands(cli, start, desk):
    process = start(f"deskhand exec true; {HOLD}")
    line_of(process.stdout)
    desk.client().json("POST", "/v1/reset")
    code, errors = finish(process, "1\n")
    assert code == 125 and "reset during the lease" in errors
    assert "the newest 1." in cli("sessions", "list", "--limit=1").err


def test_a_failure_after_an_admin_ended_the_lease_is_not_the_commands(start, desk):
    process = start(f"deskhand exec true; {HOLD}")
    desk.client().json("DELETE", f"/v1/leases/{line_of(process.stdout)}")
    code, errors = finish(process, "1\n")
    assert code == 125 and "An admin ended the lease" in errors


def test_run_and_mcp_take_an_agents_token_and_leave_its_session_open(cli, desk, gateway, tmp_path):
    def mcp(key, **variables):
        params = {"name": "machine_use", "arguments": {"action": "key", "key": key, "target": "desktop"}}
        call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        assert not json.loads(cli("mcp", stdin=call.encode(), DESKHAND_DATA=tmp_path, **variables).out)["result"][
            "isError"
        ]

    maker = gateway.client("LEASE_TOKEN")
    lease = maker.lease(waitMs=PATIENCE * 1000)
    try:
        holder = Client(gateway.url, lease["token"]).in_new_session()
        agent = {"DESKHAND_TOKEN": lease["agentToken"]}
        steps = b"[{action: key, key: shift, target: desktop}, {action: windows, expect: {ok: false}}]"
        for variables in [agent, agent | {"DESKHAND_SESSION": holder.session}]:
            ended = cli("run", "-", stdin=steps, code=1, **variables)
            assert "failed: 1 of 2 steps" in ended.out and "deskhand:" not in ended.err
            mcp("ctrl", **variables)
        assert "feature_required" in cli("run", "-", "--export=run.zip", stdin=steps, code=2, **agent).err
        mcp("ctrl", DESKHAND_TOKEN=lease["token"], DESKHAND_SESSION=holder.session)
        done = [it["action"] for it in holder.steps() if it["status"] == "ok"]
        assert done == ["key", "windows", "key"] * 2 + ["key"]
        assert not holder.json("GET", f"/v1/sessions/{holder.session}").get("endedAt")
    finally:
        maker.json("DELETE", f"/v1/leases/{lease['id']}")


def test_a_lease_is_renewed_and_others_wait_for_it_or_give_up(cli, start, desk, gateway, tmp_path):
    def waiting():
        return "deskhand_gateway_leases_waiting 1" in gateway.client().request("GET", "/metrics").text

    holder = start(HOLD, "--ttl=9")
    id = line_of(holder.stdout)
    (first,) = leases(desk)
    assert cli("leases").out.splitlines()[1].split()[:2] == [id, "desk"]
    eventually(lambda: cli("machines").out.split()[-5] == "leased")
    assert cli("machines").out.split()[-1] == "apps=office"
    assert cli("lease", "--json", "--", "touch", "ran", code=125).json["error"]["code"] == "busy"
    assert "not_found" in cli(*LEASE, "--label=apps=none", "--", "touch", "ran", code=125).err

    impatient = start(f"touch {tmp_path}/ran")
    eventually(waiting)
    impatient.terminate()
    assert finish(impatient) == (128 + signal.SIGTERM, "")
    eventually(lambda: not waiting())

    patient = start("no-such-program")
    eventually(waiting)
    eventually(lambda: leases(desk)[0]["expiresAt"] > first["expiresAt"])
    assert finish(holder, "0\n") == (0, "")
    assert finish(patient)[0] == 127
    assert leases(desk) == [] and not (tmp_path / "ran").exists()


def test_a_program_that_cannot_be_run_leaves_no_lease(cli, desk):
    assert "could not run no-such-program" in cli(*LEASE, "--", "no-such-program", code=127).err
    assert leases(desk) == []


def test_a_signal_reaches_the_command_which_keeps_the_machine_until_it_ends(start, desk):
    on_signal = "trap 'kill $!; deskhand exec \"echo still mine\"; exit 3' TERM"
    # The child says that it is ready: until it has left the fork, it has the shell's trap and would swallow the kill.
    process = start(f"{on_signal}; sh -c 'echo ready; exec sleep 100' & wait", before=["nohup"])
    assert line_of(process.stdout) == "ready"
    process.send_signal(signal.SIGHUP)
    process.terminate()
    assert line_of(process.stdout) == "still mine"
    assert finish(process) == (3, "") and leases(desk) == []


def test_a_command_that_ignores_a_signal_is_killed(start, desk):
    process = start("trap '' TERM; echo ready; exec sleep 100", "--kill-after=1")
    assert line_of(process.stdout) == "ready"
    process.terminate()
    code, errors = finish(process)
    assert (code, leases(desk)) == (128 + signal.SIGKILL, []) and "killed" in errors


def test_ctrl_c_in_a_terminal_is_left_to_the_command(environment, desk):
    def expect(word):
        seen = b""
        while word not in seen:
            assert select.select([terminal], [], [], PATIENCE)[0], seen
            seen += terminal.read(1000)

    # With no time to end, it would be killed if Ctrl+C counted as the order to.
    script = "trap 'echo interrupted' INT; echo ready; until read -r code; do :; done; exit \"$code\""
    command = [
        "setsid",
        "--ctty",
        "env",
        "--default-signal",
        BINARY,
        *LEASE,
        "--kill-after=0",
        "--",
        "sh",
        "-c",
        script,
    ]
    outer, inner = pty.openpty()
    with subprocess.Popen(command, env=environment, stdin=inner, stdout=inner, stderr=inner) as process:
        os.close(inner)
        with open(outer, "r+b", buffering=0) as terminal:
            expect(b"ready")
            terminal.write(b"\x03")
            expect(b"interrupted")
            assert len(leases(desk)) == 1
            terminal.write(b"4\n")
            assert process.wait(PATIENCE) == 4
    assert leases(desk) == []


def test_a_failure_without_the_lease_is_not_the_commands_unless_it_was_ended_on_purpose(cli, start, desk):
    ended = start(HOLD)
    cli("leases", "end", line_of(ended.stdout))
    assert leases(desk) == []
    assert finish(ended, "5\n")[0] == 5

    expired = start(HOLD, "--ttl=1")
    line_of(expired.stdout)
    expired.send_signal(signal.SIGSTOP)
    try:
        eventually_equal(lambda: leases(desk), [])
    finally:
        expired.send_signal(signal.SIGCONT)
    code, errors = finish(expired, "5\n")
    assert code == 125 and "exited with 5" in errors and "lease_expired" in errors


def test_a_snapshot_goes_out_and_in_and_starts_a_reset_and_a_lease(cli, admin, tmp_path):
    admin("exec", "echo kept > note.txt")
    admin("snapshots", "save", "noted")
    assert admin("snapshots", "export", "noted").out == "noted.tar.gz\n"
    assert (tmp_path / "noted.tar.gz").stat().st_mode & 0o777 == 0o600
    admin("snapshots", "delete", "noted")
    assert "not_found" in admin("reset", "--snapshot=noted", code=1).err
    assert "is a folder" in admin("snapshots", "import", "copy", ".", code=2).err
    admin("snapshots", "import", "copy", "noted.tar.gz")
    assert [line.split()[0] for line in cli("snapshots").out.splitlines()] == ["NAME", "copy"]

    admin("exec", "echo changed > note.txt")
    admin("reset", "--snapshot=copy")
    assert admin("exec", "cat note.txt").out == "kept\n"
    assert cli(*LEASE, "--snapshot=copy", "--", "deskhand", "exec", "cat note.txt").out == "kept\n"


def test_a_token_has_its_features_until_it_is_revoked(cli, admin, desk):
    token = admin("tokens", "create", "reader", "--feature=machine.read", "--ttl=600").out.strip()
    as_reader = {"DESKHAND_URL": desk.url, "DESKHAND_TOKEN": token}
    cli("do", "windows", **as_reader)
    assert "feature_required" in cli("exec", "true", code=125, **as_reader).err
    listed = admin("tokens").out
    assert listed.splitlines()[1].split()[1:3] == ["reader", "machine.read"] and token not in listed
    admin("tokens", "revoke", "reader")
    assert cli("do", "windows", "--json", code=2, **as_reader).json["error"]["code"] == "unauthorized"
    assert cli("token", **ADMIN).out == SECRETS["TOKEN"] + "\n"


def test_a_secret_comes_from_a_variable_or_a_pipe_and_reaches_its_page(admin, desk, web):
    api, origin = desk.client(), f"--origin={web.url('')}"
    admin("secrets", "set", "piped", origin, stdin=b" two words \r\n")
    admin("secrets", "set", "named", origin, "--env=PASSWORD", PASSWORD="tiger-4471")
    admin("secrets", "set", "code", "--app=mousepad", "--totp", stdin=b"JBSW Y3DP EHPK 3PXP\n")
    assert "is empty" in admin("secrets", "set", "none", origin, code=2).err
    assert "UNSET is not set" in admin("secrets", "set", "none", origin, "--env=UNSET", code=2).err
    listed = [line.split()[:2] for line in admin("secrets").out.splitlines()[1:]]
    assert listed == [["code", "totp"], ["named", "value"], ["piped", "value"]]

    api.act("navigate", url=web.page("<form action=/sent><input name=piped><input name=named><button>Send</button>"))
    for name in ["piped", "named"]:
        api.act("fill", selector=f"[name={name}]", secretName=name)
        admin("secrets", "delete", name)
    api.act("click", selector="button")
    eventually_equal(lambda: [it.path for it in web.requests_to("/sent")], ["/sent?piped=+two+words+&named=tiger-4471"])
    assert [it["name"] for it in admin("secrets", "--json").json["secrets"]] == ["code"]


def test_a_list_that_is_missing_a_machine_says_so(cli, desk, closed_url):
    with Gateway([desk, Client(closed_url, None)]).running() as partial:
        for name in ["sessions", "leases", "snapshots", "tokens"]:
            assert cli(name, **ADMIN).err == ""
            listed = cli(name, "--json", DESKHAND_URL=partial.url, **ADMIN)
            assert listed.json["unreachable"] == 1 and "1 machine could not be asked" in listed.err
        states = [line.split()[1] for line in cli("machines", DESKHAND_URL=partial.url).out.splitlines()[1:]]
        assert len(states) == 2 and states.count("unreachable") == 1
