"""The image without compose's options, and with stricter or looser ones."""

import pytest

from harness.waiting import eventually_equal

HEAVY_PAGE = """<!doctype html><canvas width="3000" height="3000"></canvas><script>
  const pen = document.querySelector("canvas").getContext("2d");
  pen.fillStyle = "#08f";
  pen.fillRect(0, 0, 3000, 3000);
  window.ballast = new Uint8Array(50e6).fill(1);
  document.body.insertAdjacentHTML("beforeend", "<p>Some text <button>and a button</button>".repeat(1000));
</script>"""


def says_it_is_sandboxed(api):
    api.act("navigate", url="chrome://sandbox")
    api.act("wait_for_text", text="adequately sandboxed")
    return "You are adequately sandboxed" in api.act("read_text")["text"]


def test_ten_heavy_tabs_fit_in_the_default_shared_memory(plain):
    api = plain.client()
    assert api.shell("df -m --output=size /dev/shm").split()[-1] == "64"
    url = "file://" + api.put("heavy.html", HEAVY_PAGE)
    for _ in range(10):
        api.act("new_tab", url=url)
        assert api.act("screenshot", scale=0.1).image.getpixel((50, 50)) == (0, 0x88, 0xFF)
    tabs = [tab["id"] for tab in api.act("tabs")["tabs"] if tab["url"] == url]
    assert [api.evaluate("ballast.length", tab=tab) for tab in tabs] == [50e6] * 10
    assert api.health()["components"]["chromium"]["restarts"] == 0


def test_orphans_leave_no_zombies(plain):
    api = plain.client()
    pids = api.shell("for _ in {1..200}; do (sleep 600 >/dev/null 2>&1 & echo $!); done").split()
    assert len(pids) == 200
    api.shell(f"kill {' '.join(pids)}")
    eventually_equal(lambda: api.exec(f"ps -o stat= -p {','.join(pids)}")["stdout"], "")
    eventually_equal(lambda: api.shell("ps -eo stat=").count("Z"), 0)


def test_health_is_true_about_the_sandbox_under_the_default_seccomp_profile(plain):
    api = plain.client()
    assert api.health()["browserSandbox"] == says_it_is_sandboxed(api)


def test_health_is_true_about_the_sandbox_under_a_permissive_profile(docker_run):
    api = docker_run("--security-opt=seccomp=unconfined").client()
    # The host's kernel has the last word on namespaces.
    is_possible = api.exec("unshare --user --pid --net true")["ok"]
    assert api.health()["browserSandbox"] == says_it_is_sandboxed(api) == is_possible


@pytest.mark.parametrize(("option", "uid"), [("--user=1000", "1000"), ("--cap-drop=ALL", "0")])
def test_without_the_right_to_switch_users_it_shares_one(docker_run, option, uid):
    api = docker_run(option).client()
    assert api.health()["isolation"] == "shared-user"
    assert api.shell("id -u").strip() == uid
    api.act("navigate", url="data:text/html,<p>It runs")
    assert api.act("read_text")["text"] == "It runs"
