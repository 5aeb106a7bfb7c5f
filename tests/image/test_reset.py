from image.containers import run

MESS = """
for folder in /tmp /var/tmp /dev/shm /tmp/.X11-unix; do touch $folder/left; done
ipcmk --shmem 1000 --queue
"""


def test_reset_removes_all_that_the_user_left_and_spares_what_is_mounted(docker_run, tmp_path):
    tmp_path.chmod(0o777)
    container = docker_run(
        "--cap-drop=ALL",
        "--cap-add=SETUID",
        "--cap-add=SETGID",
        "--cap-add=KILL",
        f"--volume={tmp_path}:/home/desktop/work",
    )
    api = container.client()
    api.shell(MESS + "touch work/kept")
    run("docker", "exec", "--detach", "--user=desktop", container.id, "sleep", "600")
    api.json("POST", "/v1/reset")
    assert api.shell("find / -name left -not -path '/proc/*' -user desktop 2>/dev/null; pgrep sleep; true") == ""
    assert api.shell("tail -n +2 /proc/sysvipc/msg") == ""
    assert (tmp_path / "kept").exists()
    api.act("navigate", url="data:text/html,<p>fresh")
    assert api.act("read_text")["text"] == "fresh"
