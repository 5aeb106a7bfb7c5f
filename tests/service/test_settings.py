import re
import shutil

import pytest

from harness.command_line import refused_start, run, settings_file
from harness.contract import ROOT
from harness.service import DESKTOP_USER


def test_flags_beat_variables_which_beat_the_file(make_service):
    service = make_service("--name", "from-flag", NAME="from-variable", SCREEN="801x603", PORT="tcp://127.0.0.1:1")
    settings_file(service, 'name = "from-file"\nscreen = "640x480"\nmax_jobs = 5\ntargets = ["desktop"]\n')
    health = service.start().client().health()
    assert (health["name"], health["screen"]) == ("from-flag", {"width": 801, "height": 603})
    assert (health["limits"]["maxJobs"], health["targets"]) == (5, ["desktop"])
    assert service.client().act("screenshot", scale=1).image.size == (801, 603)
    warnings = service.logged("ignoring a variable that is no setting")
    assert [warning["variable"] for warning in warnings] == ["DESKHAND_PORT"]


def test_settings_as_windows_saves_them_and_people_type_them(make_service):
    service = make_service(NAME="typed\r", MAX_FRAMES=" 7\r\n", OCR_LANGUAGES="eng, eng,", DISPLAY="\r")
    folders = [service.folder / name for name in ("one", "and two")]
    for folder in folders:
        folder.mkdir()
    text = f'\ufeffmax_jobs = 5\n\n# Né\ntargets = [\n\t"desktop",\n]\ngrants = "{folders[0]}, {folders[1]}"'
    settings_file(service, "").write_bytes(text.replace("\n", "\r\n").encode())
    health = service.start().client().health()
    assert (health["name"], health["targets"], health["attached"]) == ("typed", ["desktop"], False)
    assert (health["limits"]["maxJobs"], health["limits"]["maxFrames"]) == (5, 7)
    assert set(map(str, folders)) < set(health["grantedFolders"])


def test_a_gateway_warns_of_a_machines_setting_unless_the_image_sets_it(make_service):
    of_the_image = dict(re.findall(r"DESKHAND_(\w+)=(\S+)", (ROOT / "docker/Dockerfile").read_text()))
    assert "DATA" in of_the_image
    # Without any machines it stops, right after its warnings.
    gateway = make_service(**of_the_image, HOME=None, CHROMIUM_FLAGS=None, ACCESS="asks")
    assert re.findall(r'"variable":"(\w+)"', run(gateway, "gateway").stderr) == ["DESKHAND_ACCESS"]


@pytest.mark.parametrize(
    ("flags", "settings", "named"),
    [
        (["--scren", "800x600"], {}, "--scren"),
        (["--screen", "huge"], {}, "--screen"),
        (["--token", "visible"], {}, "--token-file"),
        ([], {"SCREEN": "99999x1"}, "DESKHAND_SCREEN"),
        ([], {"LISTEN": "nowhere"}, "DESKHAND_LISTEN"),
        ([], {"TARGETS": "desktop,firefox"}, "DESKHAND_TARGETS"),
        ([], {"MAX_JOBS": "-1"}, "DESKHAND_MAX_JOBS"),
        ([], {"MAX_BATCH_STEPS": "51"}, "DESKHAND_MAX_BATCH_STEPS"),
        ([], {"DENY_KEYS": "ctrl+nosuchkey"}, "DESKHAND_DENY_KEYS"),
        ([], {"ACCESS": "sometimes"}, "DESKHAND_ACCESS"),
        ([], {"USER": "nosuchuser"}, "nosuchuser"),
        ([], {"CONFIG": "/no/such.toml"}, "/no/such.toml"),
        ([], {"GRANTS": "/no/such"}, "/no/such"),
        ([], {"TEMPLATE": "/no/such"}, "template"),
        ([], {"HOOKS": "/no/such"}, "hooks"),
    ],
)
def test_a_bad_setting_stops_the_start_with_its_name(make_service, flags, settings, named):
    assert named in refused_start(make_service(*flags, **settings))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('scren = "800x600"', '"scren". The nearest is "screen"'),
        ("max_jobs = true", "max_jobs"),
        ('screen = ["800x600"]', "screen"),
        ('name = "a"\ntoken = unquoted-secret', "line 2"),
    ],
)
def test_a_bad_settings_file_stops_the_start_without_quoting_secrets(make_service, text, named):
    service = make_service()
    settings_file(service, text)
    said = refused_start(service)
    assert named in said and "unquoted-secret" not in said


def test_missing_programs_are_named_with_their_packages(make_service, tmp_path):
    for program in ["bash", "dbus-daemon", "xfwm4", "xfsettingsd", "xfce4-panel"]:
        (tmp_path / program).symlink_to(shutil.which(program))
    said = refused_start(make_service(environment={"PATH": str(tmp_path)}))
    assert "Xvfb (package xvfb)" in said and "apt-get install xvfb xfdesktop4 chromium" in said


@pytest.mark.parametrize("session", [{"WAYLAND_DISPLAY": "wayland-0"}, {"XDG_SESSION_TYPE": "wayland"}])
def test_attaching_on_wayland_explains_that_x11_is_needed(make_service, session):
    said = refused_start(make_service("--display", ":7391", environment=session | {"DISPLAY": ":7391"}))
    assert "Wayland" in said and "X11" in said


def test_a_target_that_is_left_out_is_disabled(make_service):
    client = make_service(TARGETS="desktop").start().client()
    client.refused("disabled", "navigate", url="about:blank")
    assert "chromium" not in client.health()["components"]

    client = make_service(TARGETS="chromium").start().client()
    client.refused("disabled", "windows")
    client.refused("disabled", "click", target="desktop", x=1, y=1, frame="screen")
    assert client.request("GET", "/v1/screenshot").json()["error"]["code"] == "disabled"


def folder_of(service, name, files):
    for path, text in files.items():
        (service.folder / name / path).parent.mkdir(parents=True, exist_ok=True)
        (service.folder / name / path).write_text(text)
    service.environment[f"DESKHAND_{name.upper()}"] = str(service.folder / name)


def test_the_template_is_copied_once_and_hooks_run_at_each_start(make_service):
    service = make_service()
    folder_of(service, "template", {"Documents/welcome.txt": "hello\n", "unwanted.txt": ""})
    hooks = {"20-second": "xdpyinfo >/dev/null && whoami >>ran", "10-first": "cat Documents/welcome.txt >>ran"}
    folder_of(service, "hooks", hooks)
    client = service.start().client()
    user = DESKTOP_USER or client.shell("whoami").strip()
    assert client.get("ran").decode().split() == ["hello", user]

    client.shell("rm unwanted.txt; echo edited >Documents/welcome.txt")
    service.stop()
    client = service.start().client()
    assert client.get("ran").decode().split() == ["hello", user, "edited", user]
    assert not (service.home / "unwanted.txt").exists()


@pytest.mark.parametrize(("script", "cause"), [("echo broke >&2; exit 3", "code 3: broke"), ("sleep 60", "timed out")])
def test_a_failing_hook_stops_the_start(make_service, script, cause):
    service = make_service(HOOK_TIMEOUT_MS=2000)
    folder_of(service, "hooks", {"setup.sh": script})
    said = refused_start(service)
    assert "setup.sh" in said and cause in said
