"""The recorded run that the tests review."""

import html
from dataclasses import dataclass

HOSTILE = '<img src=x onerror="window.hacked=1"><a href="javascript:window.hacked=1">x</a></script>'
PASSWORD = "hunter2-unstored"

# The page is red until its green button is clicked, and blue from then on.
SHOP = f"""<title>{html.escape(HOSTILE)}</title><body style="background: #f00">
<input type="password" aria-label="Password"> <button>{html.escape(HOSTILE)}</button>
<button aria-label="Paint" onclick="document.body.style.background = '#00f'"
  style="position: fixed; left: 90px; top: 120px; width: 240px; height: 110px; border: 0; background: #0f0"></button>"""
PAINT = {"role": "button", "name": "Paint"}


@dataclass
class Run:
    id: str
    steps: list

    def step(self, label):
        return next(step for step in self.steps if step.get("label") == label)

    def address(self, label=None):
        return f"#/sessions/{self.id}" + (f"/steps/{self.step(label)['id']}" if label else "")


def record_run(service, site):
    # The browser's start is not worth filming.
    service.client().act("navigate", url="about:blank")
    api = service.client().in_new_session(label=f"Checkout {HOSTILE}", record=True, metadata={HOSTILE: HOSTILE})
    api.act("navigate", url=site.page(SHOP), label="open")
    api.act("fill", element={"name": "Password"}, value=PASSWORD, label="log in")
    api.act("wait", durationMs=600)
    api.act("screenshot", label="while red")
    api.act("wait", durationMs=600)
    api.act("click", element=PAINT, label="paint")
    api.act("wait", durationMs=600)
    api.act("read_text", label="while blue")
    steps = [
        {"action": "click", "element": {"role": "button", "name": HOSTILE}, "label": HOSTILE},
        {"action": "click", "element": {"role": "button", "name": "Pay"}, "waitMs": 300, "label": "pay"},
    ]
    api.refused("no_match", "batch", steps=steps, label="finish")
    api.exec(f"echo '{HOSTILE}' >&2; exit 3", label="check")
    api.act("wait", durationMs=300, label="last")
    api.json("POST", f"/v1/sessions/{api.session}/end", json={"outcome": "failed"})
    return Run(api.session, api.json("GET", f"/v1/sessions/{api.session}/steps")["steps"])
