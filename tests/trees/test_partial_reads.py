"""A read that missed something proves nothing absent, and an act that was cut short is no success."""

import os
import re
import signal

import pytest

from harness.calls import open_act
from harness.pages import LOG, logged, only_one_tab
from harness.probe_fixtures import make_probe  # noqa: F401
from harness.trees import named
from harness.waiting import eventually

# Each read gives a silent frame two seconds, so this allows for a whole one.
WAIT_MS = 4000
SPINNER = "<button id=spinner>Still loading</button>"
WAITS_FOR_ABSENCE = {
    "element": {"action": "wait", "until": named("button", "Still loading", gone=True), "durationMs": WAIT_MS},
    "count": {"action": "wait", "until": named("button", "Still loading", count=0), "durationMs": WAIT_MS},
    "text": {"action": "wait_for_text", "text": "Still loading", "gone": True, "timeoutMs": WAIT_MS},
    "selector": {"action": "wait_for_selector", "selector": "#spinner", "gone": True, "timeoutMs": WAIT_MS},
}

# A change to its field ends the process, before it can answer the call that made the change. The argument is the title.
QUITTER = """
import os, sys
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, field = Gtk.Window(title=sys.argv[1]), Gtk.Entry()
field.connect("changed", lambda _: os._exit(7))
window.add(field)
window.show_all()
Gtk.main()
"""

# A dialog with no accessibility tree. The argument is its owner's id.
MUTE_DIALOG = """
import signal, sys
from Xlib.display import Display
display = Display()
dialog = display.screen().root.create_window(0, 0, 200, 100, 0, display.screen().root_depth)
dialog.set_wm_name("Mute")
dialog.set_wm_transient_for(display.create_resource_object("window", int(sys.argv[1])))
dialog.map()
display.sync()
signal.pause()
"""


def start(desktop, source, argument):
    """Runs a Python program on the desktop, and gives the path of its job."""
    command = f"exec /usr/bin/python3 {desktop.put('.forms/program.py', source)} {argument}"
    return "/v1/exec/" + desktop.exec(command, background=True, timeoutMs=600_000)["id"]


@pytest.fixture
def show(api, web):
    def show(html):
        only_one_tab(api)
        api.act("navigate", url=web.page(LOG + html))

    return show


@pytest.fixture
def silent_frame(api, web, show):
    """A page whose spinner is in a frame of another site. That frame's script waits for a reply that doesn't come."""
    web.route(lambda _: web.closing.wait(), "/never")
    block = "request = new XMLHttpRequest(); request.open('GET', '/never', false); request.send()"
    frame = web.page(f"{SPINNER}<script>onmessage = () => {{ {block} }}</script>", host="silent.test")
    show(f"<button>Outside</button><iframe src={frame}></iframe>")
    api.act("wait_for_selector", selector="#spinner")
    api.evaluate("frames[0].postMessage('', '*')")
    eventually(lambda: web.requests_to("/never"))


@pytest.mark.parametrize("wait", WAITS_FOR_ABSENCE)
def test_nothing_is_gone_while_a_frame_does_not_answer(api, silent_frame, wait):
    assert "Could not tell" in api.refused("timeout", **WAITS_FOR_ABSENCE[wait]).text


def test_a_selector_without_a_match_is_unsure_while_a_frame_does_not_answer(api, silent_frame):
    assert "A frame did not answer" in api.refused("tree_incomplete", "click", selector="#spinner", waitMs=0).text


def test_what_is_outside_a_silent_frame_is_still_found(api, silent_frame):
    api.act("wait_for_text", text="Outside")
    api.act("wait_for_selector", selector="button")


def test_what_was_in_a_silent_frame_is_gone_with_it(api, silent_frame):
    api.evaluate("document.querySelector('iframe').remove()")
    for wait in WAITS_FOR_ABSENCE.values():
        api.act(**wait)


def test_nothing_is_gone_from_a_tree_that_is_over_its_limit(make_service, web):
    client = make_service(MAX_TREE_NODES=10).start().client()
    client.act("navigate", url=web.page("<button>Other</button>" * 20 + SPINNER))
    for wait in "element", "count":
        assert "Could not tell" in client.refused("timeout", **WAITS_FOR_ABSENCE[wait] | {"durationMs": 500}).text

    client.act("launch_app", app="thunar")
    # Which ten nodes are read varies, so any name that Thunar has may be found among them.
    for until in {"name": "Absent", "gone": True}, {"name": "Absent", "count": 0}:
        result = client.refused("timeout", "wait", target="desktop", until=until, durationMs=WAIT_MS)
        assert "Could not tell" in result.text
    result = client.refused("timeout", "wait_for_text", target="desktop", text="Absent", gone=True, timeoutMs=WAIT_MS)
    assert "Could not tell" in result.text


def test_text_beyond_what_is_read_is_not_gone(make_service, web):
    client = make_service(MAX_TEXT_CHARS=1000).start().client()
    client.act("navigate", url=web.page("<p>Some words." * 5000 + SPINNER))
    assert "Could not tell" in client.refused("timeout", **WAITS_FOR_ABSENCE["text"]).text


def test_nothing_is_gone_while_a_dialog_has_no_tree(desktop, form):
    absent = {"window": form.title, "until": {"name": "Absent", "gone": True}}
    job = start(desktop, MUTE_DIALOG, form.window()["id"])
    eventually(lambda: "Mute" in [window["title"] for window in desktop.windows()])
    assert "Could not tell" in desktop.refused("timeout", "wait", **absent, durationMs=WAIT_MS).text
    desktop.json("DELETE", job)
    desktop.act("wait", **absent)


def open_folder(desktop, files, view):
    """Shows so many files in Thunar, and gives the last one's name once Thunar has listed them."""
    desktop.shell(f"mkdir {view} && cd {view} && seq -f 'f%05g.txt' {files} | xargs touch")
    desktop.shell(f"xfconf-query -c thunar -p /default-view -s {view}")
    desktop.act("launch_app", app="thunar", open=[view])
    # Now and then Thunar selects one of the files by itself. It then scrolls there, and its status describes that file.
    eventually(lambda: re.search(rf"status .*({files} files|\.txt)", desktop.send("read_a11y").text))
    desktop.act("key", key="Home")
    return f"f{files:05}.txt"


def answer(desktop, action, **fields):
    """Thunar may still be busy with the folder."""
    result = desktop.send(action, **fields)
    assert "busy or frozen" not in result.text
    return result


def test_a_file_that_cannot_be_read_is_not_called_absent(make_service):
    desktop = make_service().start().client().in_new_session(defaults={"target": "desktop"})
    last = {"name": open_folder(desktop, 20, "ThunarIconView")}
    search = eventually(lambda: answer(desktop, "click", element=last, waitMs=0))
    assert search.code == "tree_incomplete" and "does not offer its files" in search.text, search.text
    wait = eventually(lambda: answer(desktop, "wait", until=last | {"gone": True}, durationMs=100))
    assert wait.code == "timeout" and "Could not tell" in wait.text, wait.text
    desktop.act("click", element={"name": "Open Parent"}, waitMs=30_000)


def test_a_list_that_is_too_long_to_walk_is_searched(make_service):
    """In four columns, 3,100 files are over the limit of 12,000 cells."""
    desktop = make_service().start().client().in_new_session(defaults={"target": "desktop"})
    last = {"name": open_folder(desktop, 3100, "ThunarDetailsView")}
    patient = {"timeoutMs": 60_000}
    (far,) = eventually(lambda: answer(desktop, "find", element={"name": "f01500.txt"}, **patient)["nodes"])
    for aim, name in [({"ref": far["ref"]}, "f01500.txt"), ({"element": last}, "f03100.txt")]:
        desktop.act("click", **aim, **patient)
        eventually(lambda name=name: name in desktop.act("find", element={"role": "status"})["nodes"][0]["name"])
    desktop.refused("no_match", "click", element={"name": "absent.txt"}, waitMs=0, **patient)
    most = desktop.act("find", element={"text": "f0"}, **patient)
    assert most["truncated"] and "A list has 3100 items" in most.text


def test_repeated_keys_that_an_alert_cuts_short_fail(api, show):
    show("<script>onkeydown = () => log.push('key') == 2 && alert('Stop')</script>")
    result = api.refused("dialog_open", "key", key="a", repeat=5)
    assert result.error["details"]["sent"] is True
    api.act("dialog")
    logged(api, ["key", "key"])


def test_a_drag_that_an_alert_cuts_short_fails(api, show):
    show("<p id=start onmousedown='alert(`Stop`)'>From</p><p id=end style='margin-top: 300px'>To</p>")
    result = api.refused("dialog_open", "drag", **{"from": {"selector": "#start"}, "to": {"selector": "#end"}})
    assert result.error["details"]["sent"] is True
    api.act("dialog")


def test_a_long_line_stops_when_another_application_takes_the_focus(desktop, make_probe):  # noqa: F811
    thief, meant = make_probe("Thief"), make_probe("Meant")
    steal = f"xdotool windowactivate --sync {thief.window()['id']}"
    length = 4000
    with open_act(desktop, "type", text="x" * length + "\n", window="Meant", timeoutMs=170_000) as typing:
        eventually(lambda: meant.entries("key_down"))
        # A stopped application answers no ping, so the typing can't end before the theft.
        os.kill(meant.pid, signal.SIGSTOP)
        try:
            desktop.shell(steal)
        finally:
            os.kill(meant.pid, signal.SIGCONT)
        error = typing.answer()["error"]
    details = error["details"]
    assert (error["code"], details["sent"]) == ("focus_changed", True)
    stolen = thief.keys()
    assert len(meant.keys()) + len(stolen) <= details["typed"] < length
    assert "Return" not in stolen


def test_a_change_that_ends_the_application_was_not_refused(desktop):
    job = start(desktop, QUITTER, "Quitter")
    desktop.front_window("Quitter")
    field = {"element": {"role": "textbox"}, "window": "Quitter", "waitMs": 30_000}
    result = desktop.act("type", text="quit", delivery="background", **field)
    assert (result["via"], result["pattern"]) == ("a11y", "EditableText")
    eventually(lambda: desktop.json("GET", job).get("exitCode") == 7)
