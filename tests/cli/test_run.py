"""`deskhand run`."""

import json
import signal
import subprocess
import zipfile

import pytest

from harness.pages import posted
from harness.service import BINARY
from harness.waiting import eventually

SECRET = 'tiger "4471"'
SIGN_IN = """\
label: Sign in
steps:
  - {action: navigate, url: {env: PAGE}}
  - action: batch
    steps:
      - {action: fill, element: {role: textbox, name: Key}, value: {env: PASSWORD}}
      - {action: key, key: enter}
  - {action: wait_for_text, text: Welcome}
  - {action: exec, command: 'echo "$KEY"', env: {KEY: {env: PASSWORD}}}
"""


def journal(export):
    header, *steps = map(json.loads, zipfile.ZipFile(export).read("steps.jsonl").splitlines())
    return header["session"], steps


def test_a_passing_file_with_a_secret(cli, web, tmp_path):
    web.page("Welcome", path="/in")
    page = web.page("<form method=post action=/in><label>Key <input name=key></label></form>")
    (tmp_path / "in.yaml").write_bytes(SIGN_IN.replace("\n", "\r\n").encode("utf-8-sig"))
    ended = cli("run", "in.yaml", "--export", "out/in.zip", "--json", PAGE=page, PASSWORD=SECRET)

    assert web.requests_to("/in")[0].body == b"key=tiger+%224471%22"
    assert (ended.json["outcome"], ended.json["completed"], ended.json["export"]) == ("passed", 4, "out/in.zip")
    assert "[4/4] ok exec" in ended.err and "PAGE is no secret" in ended.err
    session, steps = journal(tmp_path / "out/in.zip")
    assert (session["label"], session["outcome"], len(session["videos"])) == ("Sign in", "passed", 1)
    assert "tiger" not in ended.out + ended.err + json.dumps(steps)


def test_what_is_entered_keeps_its_spelling(cli, web, tmp_path):
    spellings = ["12.50", "+4915112345678", "007", "1e3", "True", "true", "89014103211118510720"]
    page = web.page("<form method=post action=/sent>" + "<input name=it>" * 14 + "<button>Send</button></form>")
    steps = [f"{{action: navigate, url: '{page}'}}"]
    for number, spelling in enumerate(spellings):
        steps.append(f"{{action: fill, selector: 'input:nth-child({2 * number + 1})', value: {spelling}}}")
        steps.append(f"{{action: type, selector: 'input:nth-child({2 * number + 2})', text: {spelling}}}")
    (tmp_path / "in.yaml").write_text("".join(f"- {step}\n" for step in [*steps, "{action: key, key: enter}"]))
    cli("run", "in.yaml")
    assert posted(web, "/sent")["it"] == [spelling for spelling in spellings for _ in range(2)]


@pytest.mark.parametrize("bad", [{"action": "exec", "command": "exit 3"}, {"action": "focus_window", "window": "none"}])
def test_a_failing_step_stops_the_run_and_is_exported(cli, tmp_path, bad):
    steps = [{"action": "screens"}, bad, {"action": "windows"}]
    ended = cli("run", "-", "--export", "-", code=1, stdin=json.dumps(steps, indent="\t").encode("utf-8-sig"))
    assert "[2/3] FAILED" in ended.err and "failed: 1 of 3 steps" in ended.err
    (tmp_path / "piped.zip").write_bytes(ended.stdout)
    session, stored = journal(tmp_path / "piped.zip")
    assert (session["outcome"], [step["action"] for step in stored]) == ("failed", ["screens", bad["action"]])


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.yaml", "", "must be a list"),
        ("a.yaml", "[]", "no steps"),
        ("a.yaml", "- action: screens\n - oops: [", "line 2"),
        ("a.json", '[{"action": "screens"},\n]', "not valid JSON: trailing comma at line 2"),
        ("a.yaml", "- action: screens\n- click", "step 2: it must have fields"),
        ("a.yaml", "- action: screens\n- action: clik", 'step 2: action: unknown action "clik"'),
        ("a.yaml", "- {action: exec, comand: ls}", 'The nearest is "command"'),
        ("a.yaml", "- {action: type, text: {env: UNSET}}", "step 1: the variable UNSET is not set"),
        ("a.yaml", "lable: x\nsteps: [{action: screens}]", 'The nearest is "label"'),
    ],
)
def test_a_bad_file_runs_nothing(cli, web, tmp_path, name, text, complaint):
    (tmp_path / name).write_text(text)
    assert complaint in cli("run", name, "--export", "a.zip", code=2, DESKHAND_URL=web.url("")).err
    assert not web.received and [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("- {action: type, text: né}".encode("utf-16"), "saved as UTF-8"),
        ("- {action: type, text: né}".encode("cp1252"), "saved as UTF-8"),
        (b" " * ((16 << 20) + 1), "larger than 16 MiB"),
        (b"[" * 1000 + b"]" * 1000, "recursion limit"),
    ],
    ids=["UTF-16", "Windows-1252", "large", "deep"],
)
def test_a_file_that_cannot_be_read_is_explained(cli, tmp_path, content, complaint):
    (tmp_path / "a.yaml").write_bytes(content)
    assert complaint in cli("run", "a.yaml", code=2).err


def test_a_fault_of_the_set_up_is_not_a_failure(cli, service, closed_url):
    steps = b"- {action: key, key: a, target: desktop}"
    assert "No such file" in cli("run", "missing.yaml", code=2).err
    assert "could not write ." in cli("run", "-", "--export", ".", stdin=steps, code=2).err
    assert "could not reach" in cli("run", "-", stdin=steps, code=2, DESKHAND_URL=closed_url).err
    ended = cli("run", "-", "--json", stdin=steps, code=2, DESKHAND_TOKEN=service.client("READ_TOKEN").token)
    assert (ended.json["outcome"], ended.json["error"]["code"]) == ("error", "feature_required")


def test_a_session_that_was_given_stays_open(cli, api):
    cli("run", "-", stdin=b"- action: screens", DESKHAND_SESSION=api.session)
    session = api.json("GET", f"/v1/sessions/{api.session}")
    assert (session["stepCount"], session["endedAt"]) == (1, None)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_cancelled_run_still_ends_and_exports_its_session(service, environment, tmp_path, sent):
    (tmp_path / "slow.yaml").write_text(f"- {{action: exec, command: touch began-{sent}; sleep 60}}")
    with subprocess.Popen([BINARY, "run", "slow.yaml", "--export", "slow.zip"], env=environment, cwd=tmp_path) as run:
        eventually((service.home / f"began-{sent}").exists)
        run.send_signal(sent)
        assert run.wait(30) == 2
    session, _ = journal(tmp_path / "slow.zip")
    assert (session["label"], session["outcome"]) == ("slow.yaml", "error")
