"""Logins and files outlive the container, and its locks don't."""

from image.containers import SITE, run

PROFILE = ".config/deskhand-chromium"


def cookies_sent(api):
    api.act("navigate", url=f"{SITE}/cookies")
    return api.act("read_text")["text"]


def test_a_new_container_keeps_a_login_from_just_before_a_stop(project, api):
    api.act("navigate", url=f"{SITE}/login/before_stop")
    api.put("Documents/kept.txt", "kept")
    old = project.container.id
    project.up("--force-recreate", "deskhand")
    assert project.container.id != old
    assert project.api.token == api.token
    assert project.api.get("Documents/kept.txt") == b"kept"
    assert "before_stop=kept" in cookies_sent(project.api)


def test_a_killed_container_starts_again_and_so_does_a_new_one(project, api):
    api.act("navigate", url=f"{SITE}/login/before_kill")
    # Chromium writes cookies every 30 s.
    api.shell(f"until grep -qs before_kill {PROFILE}/Default/Cookies; do sleep .2; done")

    for options in (["--no-recreate"], ["--force-recreate"]):
        assert project.api.exec(f"test -L {PROFILE}/SingletonLock")["ok"]
        run("docker", "kill", project.container.id)
        run("docker", "wait", project.container.id)
        project.up(*options, "deskhand")
        assert "before_kill=kept" in cookies_sent(project.api)
        assert [window["app"].lower() for window in project.api.windows()] == ["chromium"]
