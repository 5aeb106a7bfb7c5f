"""Tasks by name, with the image's own versions of the applications and its two users."""

from harness.trees import step, until
from harness.waiting import eventually_equal


def test_thunar_renames_a_file_and_the_terminal_lists_it(docker_run):
    api = docker_run().client()
    api.put("work/old.txt", "contents")
    steps = [
        step("launch_app", app="thunar", open=["work"]),
        step("click", "cell", "old.txt"),
        step("invoke_menu", path=["Edit", "Rename"]),
        until(title="Rename"),
        {"action": "fill", "element": {"role": "textbox", "text": "old.txt"}, "value": "new.txt"},
        step("click", "button", "Rename"),
        until(role="cell", name="new.txt"),
        step("launch_app", app="terminal"),
        {"action": "type", "element": {"role": "terminal"}, "text": "ls work\n"},
        step("wait_for_text", text="new.txt"),
    ]
    api.act("batch", target="desktop", steps=steps)
    eventually_equal(lambda: api.shell("ls work"), "new.txt\n")
