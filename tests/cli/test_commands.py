"""`deskhand do`, `screenshot`, `exec`, `sessions` and `doctor`."""

import io
import json
import zipfile

from PIL import Image

from harness.contract import OPENAPI
from harness.waiting import eventually

FORM = "<title>Form</title><label>Code <input id=code></label><label>Password <input id=password></label>"


def test_do_sends_fields_in_each_form(cli, api, web):
    cli("do", "navigate", f"url={web.page(FORM)}")
    cli("do", "type", "text=007", "element.role=textbox", "element.name=Code")
    cli("do", '{"action": "type", "text": "=é"}')
    cli("do", "-", "text=1.50", stdin=b"\xef\xbb\xbfaction: type\r\n")
    assert api.evaluate("code.value") == "007=é1.50"
    assert cli("do", "evaluate", "expression=1+1", "--json").json["structuredContent"]["value"] == 2


def test_do_keeps_a_variables_value_out_of_the_output_and_the_journal(cli, api, web):
    api.act("navigate", url=web.page(FORM))
    words = ["do", "fill", "selector=#password", "value.env=PASSWORD", "--json", "--session", api.session]
    ended = cli(*words, PASSWORD="tiger-4471")
    assert api.evaluate("password.value === 'tiger' + '-4471'")
    assert "tiger-4471" not in ended.out + ended.err + cli("sessions", "show", api.session, "--json").out


def test_do_tells_a_failure_from_a_call_that_could_not_run(cli, api, web, closed_url):
    api.act("navigate", url=web.page(FORM))
    assert cli("do", "click", "selector=#none", "waitMs=0", "--json", code=1).json["error"]["code"] == "no_match"
    assert 'The nearest is "click"' in cli("do", "clik", code=2).err
    assert "FIELD=VALUE" in cli("do", "type", "hello", code=2).err
    assert "given twice" in cli("do", "click", "x=1", "x.y=2", code=2).err
    assert cli("do", "tabs", "--json", code=2, DESKHAND_TOKEN="wrong").json["error"]["code"] == "unauthorized"
    assert "could not reach" in cli("do", "tabs", "--json", code=2, DESKHAND_URL=closed_url).json["error"]["message"]
    assert "not with a deskhand reply" in cli("do", "tabs", "--url", web.url("/"), code=2).err


def test_a_pages_text_cannot_steer_the_terminal(cli, api, web):
    api.act("navigate", url=web.page("<pre id=text></pre><script>text.append('a\\x1b[2Jb\\x9bc')</script>"))
    printed = cli("do", "read_text").out
    assert "[2Jb" in printed and not {"\x1b", "\x9b"} & set(printed)


def test_help_needs_no_service_and_covers_every_action(cli):
    listed = cli("do", "--help", DESKHAND_URL=None, DESKHAND_TOKEN=None).out
    for action in OPENAPI["components"]["schemas"]["Action"]["discriminator"]["mapping"]:
        assert f"\n  {action} " in listed
    assert "key=STRING  (required)" in cli("do", "key", "--help").out
    for command in ["screenshot", "exec", "run", "sessions", "doctor"]:
        usage = cli(command, "--help").out
        assert "--json" in usage and "--token" not in usage


def test_pictures_go_to_a_file_or_a_pipe(cli, web, tmp_path):
    assert cli("screenshot").out == "screenshot.png\n"
    assert Image.open(tmp_path / "screenshot.png").size == (960, 600)
    assert cli("screenshot", "-o", "new/part.JPG", "--region", "1000,700,200,100", "--scale=1", "--json").json["frame"]
    part = Image.open(tmp_path / "new/part.JPG")
    assert (part.format, part.size) == ("JPEG", (200, 100))
    assert Image.open(io.BytesIO(cli("screenshot", "-o", "-", "--max-width", "320").stdout)).size == (320, 200)
    red = cli("do", "navigate", "url=" + web.page("<body style=background:red>"), "-o", "-").stdout
    assert Image.open(io.BytesIO(red)).convert("RGB").getpixel((50, 50)) == (255, 0, 0)
    cli("do", "key", "key=shift", "capture=true", "-o", "new/act.jpeg")
    assert Image.open(tmp_path / "new/act.jpeg").format == "JPEG"
    assert "gives no picture" in cli("do", "tabs", "-o", "tabs.png", code=2).err

    cli("screenshot", "--window", "no such window", code=1)
    assert Image.open(tmp_path / "screenshot.png").size == (960, 600)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new", "screenshot.png"]


def test_exec_passes_on_words_streams_and_the_exit_code(cli):
    ended = cli("exec", "echo out; echo err >&2; exit 7", code=7)
    assert (ended.out, ended.err) == ("out\n", "err\n")
    assert cli("exec", "printf", "%s|", "a b", "$HOME", "--help").out == "a b|$HOME|--help|"
    assert (
        cli("exec", "-i", "-e", "A", "-e", "B=2=", "cat; echo $A$B", stdin="é\r\n".encode(), A="1").out == "é\r\n12=\n"
    )
    assert "timed out" in cli("exec", "--timeout", "1", "sleep 60", code=124).err
    assert "command_denied" in cli("exec", "ffmpeg -version", code=125).err


def test_exec_follows_and_ends_a_background_command(cli):
    job = cli("exec", "--background", "echo started; sleep 60").out.strip()
    eventually(lambda: cli("exec", "--job", job).out == "started\n")
    assert cli("exec", "--json", "--cancel", job).json["cancelled"]


def test_a_session_from_start_to_replay(cli, api, web, tmp_path):
    session = cli("sessions", "start", "--record", "--label", "Two\nlines").out.strip()
    cli("do", "navigate", f"url={web.page(FORM, path='/form')}", DESKHAND_SESSION=session)
    cli("do", "fill", "selector=#password", "value=first", "secret=true", DESKHAND_SESSION=session)
    cli("do", "read_text", "selector=#none", "waitMs=0", code=1, DESKHAND_SESSION=session)
    cli("sessions", "end", session, "--outcome", "passed")
    assert cli("sessions").out.splitlines()[1].split()[3:] == ["admin", "passed", "3", "1", "Two", "lines"]
    assert [it["id"] for it in cli("sessions", "list", "--limit", "1", "--json").json["sessions"]] == [session]
    assert [it["action"] for it in cli("sessions", "steps", session, "--failed", "--json").json["steps"]] == [
        "read_text"
    ]
    assert "navigate" in cli("sessions", "show", session).out

    export = cli("sessions", "export", session).out.strip()
    assert (
        json.loads(zipfile.ZipFile(tmp_path / export).read("steps.jsonl").splitlines()[0])["session"]["id"] == session
    )
    refused = cli("sessions", "replay", export, "--json", code=2)
    name = refused.json["error"]["details"]["needed"][0]["name"]
    assert f"--secret {name}=VARIABLE" in refused.err
    for source in [export, "-", session]:
        piped = (tmp_path / export).read_bytes() if source == "-" else b""
        cli("sessions", "replay", source, "--secret", f"{name}=NEW", stdin=piped, NEW=f"for {source}")
        assert api.evaluate("password.value") == f"for {source}"

    web.page("<title>Form</title>", path="/form", status=500)
    assert "200, and is now 500" in cli("sessions", "replay", export, "--secret", f"{name}=NEW", code=1, NEW="abc").out
    cli("sessions", "delete", session)
    assert "not_found" in cli("sessions", "show", session, code=1).err


def test_doctor_says_what_is_wrong(cli, closed_url):
    def failed(**variables):
        checks = cli("doctor", "--json", code=1, **variables).json["checks"]
        return [check["name"] for check in checks if check["status"] == "failed"]

    checks = {check["name"]: check for check in cli("doctor", "--json").json["checks"]}
    assert checks["screenshot"]["status"] == "ok" and "1280x800" in checks["ready"]["detail"]
    assert failed(DESKHAND_TOKEN="wrong") == ["token"]
    assert failed(DESKHAND_URL=closed_url) == ["service"]
    assert failed(DESKHAND_URL="ftp://127.0.0.1") == ["settings"]


def test_on_the_services_machine_its_settings_are_enough(cli, service, tmp_path):
    """The service's own variables, with its token where a generated one is kept."""
    listen = service.url.replace("http://127.0.0.1", "0.0.0.0")
    local = {"DESKHAND_URL": None, "DESKHAND_TOKEN": None, "DESKHAND_LISTEN": listen, "DESKHAND_DATA": tmp_path}
    assert "set DESKHAND_TOKEN" in cli("do", "screens", code=2, **local).err
    assert not (tmp_path / "token").exists()
    (tmp_path / "token").write_text(f"\ufeff{service.client().token}\r\n")
    cli("do", "screens", **local)
    cli("do", "screens", DESKHAND_URL=None, DESKHAND_DATA=service.data, DESKHAND_LISTEN="127.0.0.1:0")
    cli("do", "screens", DESKHAND_TOKEN=None, DESKHAND_TOKEN_FILE=tmp_path / "token")
    (tmp_path / "settings.toml").write_text(f'listen = "{listen}"\ndata = "{tmp_path}"')
    cli("do", "screens", DESKHAND_URL=None, DESKHAND_TOKEN=None, DESKHAND_CONFIG=tmp_path / "settings.toml")


def test_the_local_token_never_goes_to_another_host(cli, web, tmp_path):
    (tmp_path / "token").write_text("local-secret")
    remote = {"DESKHAND_URL": "http://other.test", "DESKHAND_DATA": tmp_path, "http_proxy": web.url("")}
    assert "set DESKHAND_TOKEN" in cli("do", "screens", code=2, DESKHAND_TOKEN=None, **remote).err
    assert not web.received


def test_an_address_may_have_a_prefix_and_loopback_skips_the_proxy(cli, web, closed_url):
    web.route(lambda request: request.answer('{"sessions": [], "new": 1}'), "/desk/v1/sessions")
    assert cli("sessions", "--json", DESKHAND_URL=web.url("/desk/"), http_proxy=closed_url).json == {"sessions": []}
