"""Where tokens come from."""

import re

import pytest

from harness.client import Client
from harness.command_line import refused_start, run, settings_file
from harness.service import DESKTOP_USER


def status(service, token):
    return Client(service.url, token).request("GET", "/v1/health").status_code


def token_file(service, name, content, mode=0o600):
    path = service.folder / name
    path.write_bytes(content)
    path.chmod(mode)
    service.environment.pop(f"DESKHAND_{name}", None)
    service.environment[f"DESKHAND_{name}_FILE"] = str(path)


def test_empty_token_variables_open_nothing_and_a_token_is_generated_and_kept(make_service):
    service = make_service(TOKEN="", DRIVE_TOKEN=" ", READ_TOKEN="\r").start()
    for headers in [{}, {"Authorization": "Bearer"}, {"Authorization": "Bearer "}, {"X-Deskhand-Token": ""}]:
        assert Client(service.url, None).request("GET", "/v1/health", headers=headers).status_code == 401

    token, log = run(service, "token").stdout.strip(), service.log_file.read_text()
    assert len(token) >= 32 and "`deskhand token`" in log and token not in log
    assert Client(service.url, token).shell("echo hi") == "hi\n"
    assert (service.data / "token").stat().st_mode & 0o077 == 0
    service.stop()
    assert status(service.start(), token) == 200


def test_the_token_command_prints_a_token_that_is_set(make_service):
    assert run(make_service(TOKEN="chosen"), "token").stdout == "chosen\n"


def test_the_token_command_reads_the_services_file_and_has_few_options(make_service):
    service = make_service(TOKEN=None)
    settings_file(service, 'screen = "800x600"\ntoken = "from-the-file"\n')
    assert run(service, "token").stdout == "from-the-file\n"
    options = re.findall(r"--[a-z-]+", run(make_service("--help"), "token").stdout)
    assert sorted(options) == ["--config", "--data", "--help", "--token-file"]


def test_token_files_may_come_from_a_windows_editor(make_service):
    service, names = make_service(), ["TOKEN", "DRIVE_TOKEN", "READ_TOKEN"]
    for name in names:
        token_file(service, name, f"\ufeffsecret-of-{name}\r\n".encode())
    service.start()
    assert [status(service, f"secret-of-{name}") for name in names] == [200] * 3
    Client(service.url, "secret-of-READ_TOKEN").refused("feature_required", "release_all")


@pytest.mark.parametrize("content", [b"", b"\r\n", b"two words", "secret".encode("utf-16")])
def test_an_unusable_token_file_stops_the_start(make_service, content):
    service = make_service()
    token_file(service, "READ_TOKEN", content)
    assert "read_token" in refused_start(service)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"TOKEN_FILE": "/dev/null"}, "both set"),
        ({"TOKEN": "twin", "READ_TOKEN": "twin"}, "same as another"),
    ],
)
def test_unclear_tokens_stop_the_start(make_service, settings, said):
    assert said in refused_start(make_service(**settings))


def test_a_blank_token_file_stops_the_start(make_service):
    service = make_service()
    token_file(service, "TOKEN", b" \r\n")
    assert "it is empty" in refused_start(service)


@pytest.mark.skipif(not DESKTOP_USER, reason="two users take root")
def test_a_token_file_that_the_desktop_can_read_stops_the_start(make_service):
    service = make_service()
    token_file(service, "TOKEN", b"secret", mode=0o644)
    assert "TOKEN, which holds a token" in refused_start(service)


@pytest.mark.skipif(not DESKTOP_USER, reason="two users take root")
def test_a_settings_file_with_a_token_must_be_private_too(make_service):
    service = make_service(TOKEN=None)
    path = settings_file(service, 'token = "from-the-file"')
    path.chmod(0o644)
    assert f"{path}, which holds a token" in refused_start(service)
    path.chmod(0o600)
    assert status(service.start(), "from-the-file") == 200
