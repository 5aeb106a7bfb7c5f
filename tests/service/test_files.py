import hashlib
import os

import pytest

from harness.calls import OpenCall, refusal
from harness.processes import peak_memory
from harness.waiting import eventually, eventually_equal

MEBIBYTE = 1 << 20


def files(client, method, path, data=None, **query):
    return client.request(method, "/v1/files", params={"path": path, **query}, data=data)


@pytest.mark.parametrize("name", ["new/deep/data.bin", "ü 漢 &+%#?.txt", "-rf", "x" * 255])
def test_bytes_come_back_as_they_were_put(service, api, name):
    content = os.urandom(300_000)
    assert api.put(name, content) == str(service.home / name)
    assert (service.home / name).read_bytes() == api.get(name) == api.get(str(service.home / name)) == content


def test_a_large_file_streams_both_ways(service, api):
    block, before = os.urandom(MEBIBYTE), peak_memory(service.process.pid)
    assert files(api, "PUT", "large", data=iter([block] * 150)).json()["size"] == 150 * MEBIBYTE
    assert hashlib.sha1(api.get("large")).digest() == hashlib.sha1(block * 150).digest()
    assert peak_memory(service.process.pid) - before < 50 * MEBIBYTE


def test_a_folder_lists(api):
    api.shell("mkdir -p listed/b && cd listed && printf abc >a && ln -s /nowhere c && mkfifo d")
    entries = files(api, "GET", "listed").json()["entries"]
    assert [(entry["name"], entry["type"]) for entry in entries] == list(
        zip("abcd", ["file", "folder", "link", "other"], strict=True)
    )
    assert entries[0]["size"] == 3


def test_a_put_that_is_cut_off_leaves_the_old_file_and_no_draft(service, api):
    api.put("atomic/file", "old")
    with OpenCall(api, "/v1/files?path=atomic/file", b"new", "PUT", {"Content-Length": "1000"}):
        eventually(lambda: len(os.listdir(service.home / "atomic")) == 2)
        assert api.get("atomic/file") == b"old"
    eventually_equal(lambda: os.listdir(service.home / "atomic"), ["file"])
    assert api.get("atomic/file") == b"old"


def test_a_put_keeps_the_mode_and_writes_through_a_link(api):
    api.shell("touch script && chmod 750 script && ln -s script alias")
    api.put("alias", "echo new")
    assert api.shell("./script; stat -c %a script; readlink alias").split() == ["new", "750", "script"]


def test_delete(service, api):
    api.shell("mkdir -p tree/inner && touch tree/inner/file tree/file && ln -s tree pointer")
    assert files(api, "DELETE", "pointer").ok and files(api, "DELETE", "tree/file").ok
    assert refusal(files(api, "DELETE", "tree")) == (409, "conflict")
    assert (service.home / "tree/inner/file").exists()
    assert files(api, "DELETE", "tree", recursive="true").ok and not (service.home / "tree").exists()
    assert refusal(files(api, "DELETE", "tree")) == (404, "not_found")
    assert refusal(files(api, "DELETE", ".")) == (403, "path_denied")


@pytest.fixture(scope="module")
def outside(service):
    """A folder that the desktop's user could change, were it not for the grants. Its name starts as the home's does."""
    folder = service.folder / "home-next-door"
    folder.mkdir()
    (folder / "file").write_text("outside")
    folder.chmod(0o777)
    service.client().shell(f"ln -s {folder} out; ln -s {folder}/new dangling; ln -s {service.data} data")
    return folder


@pytest.mark.parametrize("method", ["GET", "PUT", "DELETE"])
def test_paths_outside_the_grants_are_denied(api, outside, method):
    paths = [f"{outside}/file", f"../{outside.name}/file", f"no/../../{outside.name}/file", "out/file", "data/lock"]
    for path in paths + ["dangling"] * (method != "DELETE"):
        assert refusal(files(api, method, path)) == (403, "path_denied"), path
    assert [(file.name, file.read_text()) for file in outside.iterdir()] == [("file", "outside")]


def test_a_setting_grants_another_folder(make_service, outside):
    client = make_service(GRANTS=outside).start().client()
    assert client.get(f"{outside}/file") == b"outside"
    assert client.shell("ls", cwd=str(outside)) == "file\n"


def test_odd_paths_get_a_clear_refusal(api):
    api.shell("mkfifo pipe; ln -s loop loop; touch plain")
    for method, path, expected in [
        ("GET", "missing", "not_found"),
        ("GET", "pipe", "invalid_request"),
        ("GET", "loop", "invalid_request"),
        ("GET", "a\0b", "invalid_request"),
        ("GET", None, "invalid_request"),
        ("PUT", "x" * 256, "invalid_request"),
        ("PUT", "folder/", "invalid_request"),
        ("PUT", "Documents", "conflict"),
        ("PUT", "plain/below", "conflict"),
    ]:
        assert refusal(files(api, method, path))[1] == expected, (method, path)
