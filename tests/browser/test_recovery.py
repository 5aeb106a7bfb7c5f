"""Hung and crashed tabs, a dead browser, and one browser whoever starts it."""

import os
import signal

import pytest

from harness.pages import browser_window, front_tab, tabs
from harness.processes import command_line, deadlocked, descendants, signal_all, stat
from harness.service import LOOPBACK_ONLY
from harness.waiting import eventually

HANGS = "<button onclick='while (true);'>Hang</button>"


def browser_pid(api):
    return api.health()["components"]["chromium"]["pid"]


def kill_browser(api):
    if pid := browser_pid(api):
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: api.send("tabs").code == "no_page" and not api.windows())


def recovers(api, web):
    api.act("navigate", url=web.page("<button onclick='textContent = `Alive`'>Go</button>"))
    api.act("click", selector="button")
    assert api.act("read_text")["text"] == "Alive"


def test_an_endless_evaluate_is_stopped(api, show):
    show("Alive")
    for expression in "while (true);", "new Promise(() => {})":
        api.refused("timeout", "evaluate", expression=expression, timeoutMs=500)
        assert api.act("read_text")["text"] == "Alive"


@pytest.mark.parametrize("page", [HANGS, "<button onclick='setInterval(() => { while (true); })'>Hang</button>"])
def test_a_hung_tab_is_named_and_navigate_recovers_it(api, web, show, page):
    show("Other", host="other.test")
    other = front_tab(api)["id"]
    api.act("new_tab", url=web.page(page))
    api.send("click", selector="button", timeoutMs=1500)
    for action in "read_text", "screenshot":
        assert "hung" in api.refused("timeout", action, timeoutMs=500).text
    assert (len(tabs(api)), api.act("read_text", tab=other)["text"]) == (2, "Other")
    recovers(api, web)


def test_a_hung_tab_can_be_closed(api, web, show):
    show("Other", host="other.test")
    api.act("new_tab", url=web.page(HANGS))
    api.refused("timeout", "click", selector="button", timeoutMs=1500)
    api.act("close_tab")
    assert api.act("read_text")["text"] == "Other"


def test_a_hung_frame_does_not_stop_its_page(api, web, show):
    frame = web.page("<script>onload = () => setTimeout(() => { while (true); })</script>", host="hung.test")
    show(f"<button onclick='textContent = `Alive`'>Go</button><iframe src={frame}></iframe>")
    api.act("click", selector="button")
    assert api.act("read_text")["text"].startswith("Alive")
    recovers(api, web)


@pytest.mark.parametrize("way_on", ["reload", "another address"])
def test_a_crashed_tab_is_named_and_navigate_recovers_it(api, web, show, way_on):
    show("Before")
    signal_all([pid for pid in descendants(browser_pid(api)) if "--type=renderer" in command_line(pid)], signal.SIGKILL)
    assert "crashed" in eventually(lambda: api.refused("no_page", "read_text")).text
    if way_on == "reload":
        api.act("navigate", url="reload")
        assert api.act("read_text")["text"] == "Before"
    recovers(api, web)


def test_a_tab_whose_heap_is_full_says_so(make_service, web):
    api = make_service(CHROMIUM_FLAGS=f"{LOOPBACK_ONLY} --js-flags=--max-old-space-size=64").start().client()
    api.act("navigate", url=web.page("Hoarding"))
    api.evaluate("kept = []; setInterval(() => kept.push(new Array(1e6).fill(1.5))); null")
    crashed = eventually(lambda: api.refused("no_page", "read_text"))
    assert "ran out of memory" in crashed.text and crashed.error["details"]["cause"] == "memory"
    recovers(api, web)
    signal_all([pid for pid in descendants(browser_pid(api)) if "--type=renderer" in command_line(pid)], signal.SIGKILL)
    assert "memory" not in eventually(lambda: api.refused("no_page", "read_text")).text


@pytest.mark.parametrize("ending", ["killed", "closed"])
def test_a_dead_browser_is_named_and_navigate_starts_it(api, web, show, ending):
    show("Before")
    if ending == "killed":
        kill_browser(api)
    else:
        bounds = browser_window(api)["bounds"]
        api.act("click", target="desktop", frame="screen", x=bounds["x"] + bounds["width"] - 12, y=bounds["y"] + 12)
        eventually(lambda: browser_pid(api) is None)
    assert "navigate" in api.refused("no_page", "read_text").text
    recovers(api, web)
    assert len(tabs(api)) == 1


def test_a_frozen_browser_is_replaced(api, web, show):
    show("Before")
    frozen = browser_pid(api)
    with deadlocked(frozen):
        api.refused("timeout", "read_text", timeoutMs=500)
        api.act("screenshot", target="desktop")
        assert "tabs are gone" in api.act("navigate", url="about:blank").text
        recovers(api, web)
    assert not stat(frozen)


def test_a_tab_opened_on_the_desktop_is_in_the_same_list(api, desktop, web, show):
    first, url = show("First"), web.page("Typed")
    desktop.act("key", window=browser_window(api)["id"], key="ctrl+t")
    eventually(lambda: len(tabs(api)) == 2)
    desktop.act("type", text=url + "\n")
    eventually(lambda: api.act("read_text")["text"] == "Typed")
    desktop.act("key", key="ctrl+1")
    eventually(lambda: front_tab(api)["url"] == first)
    assert [tab["url"] for tab in tabs(api)] == [first, url]


def test_the_launcher_and_xdg_open_share_the_browser(api, web):
    kill_browser(api)
    api.act("launch_app", app="Chromium")
    pid, urls = browser_pid(api), [web.page("By xdg-open"), web.page("By name")]
    assert browser_window(api)["pid"] == pid
    api.shell(f"xdg-open {urls[0]}")
    eventually(lambda: api.act("read_text")["text"] == "By xdg-open")
    api.shell(f"chromium --new-window {urls[1]}")
    eventually(lambda: [tab["url"] for tab in tabs(api)] == ["about:blank", *urls])
    assert browser_pid(api) == pid
