"""Five runs that fail, each for one planted bug, as a test or an agent would make them."""

import json
import linecache
import traceback

from harness.waiting import eventually

STYLE = """<style>
body { margin: 0; background: #faf7f0; color: #222; font: 16px system-ui }
header { padding: 18px 60px; background: #24453a; color: #fff; font-weight: 600 }
main { width: 560px; margin: 30px auto; padding: 8px 28px 28px; border-radius: 12px; background: #fff }
p, label { display: flex; justify-content: space-between; align-items: center; margin: 14px 0 }
button, input { padding: 9px 16px; border: 1px solid #bbb; border-radius: 6px; background: #fff; font: inherit }
#order { background: #24453a; color: #fff }
</style>"""
SHOP = f"""<title>Basket</title>{STYLE}<header>Fern &amp; Clay</header><main><h1>Your basket</h1>
<p>Monstera, €34 <button onclick="add(34)">Add Monstera</button></p>
<p>Cactus, €12 <button onclick="add(12)">Add Cactus</button></p>
<label>Postcode <input id="postcode"></label>
<p><b id="total">Total: €0</b> <button onclick="redeem()">Use coupon</button></p>
<p><button onclick="empty()">Empty basket</button> <button id="order" onclick="order()">Place order</button></p>
<p id="news"></p></main><script src="/shop.js"></script>"""
SCRIPT = """let sum = 0;
const show = () => { total.textContent = `Total: €${sum}`; };
function add(price) { sum = price; show(); console.log("added", price); fetch("/api/stock").then(it => it.json()); }
function empty() { sum = 0; show(); news.textContent = "Your basket is empty."; }
function redeem() {
  sum -= window.coupon.amount;
  news.textContent = "Coupon used";
}
async function order() {
  const headers = { "Content-Type": "application/json", "X-Basket": "b-71" };
  const body = JSON.stringify({ postcode: postcode.value });
  if ((await fetch("/api/orders", { method: "POST", headers, body })).ok) news.textContent = "Thank you";
}"""
SERVER_ERROR = json.dumps({"error": "no delivery zone for ZE2 9AU", "trace": "zones.py:88"})

LEDGER = """import ctypes, sys, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

def export(_):
    print("ledger: exporting 3 accounts\\nledger: account 3 has no currency", file=sys.stderr, flush=True)
    ctypes.string_at(0)

window, button = Gtk.Window(title="Ledger", border_width=60), Gtk.Button(label="Export accounts")
button.connect("clicked", export)
window.add(button)
window.show_all()
Gtk.main()"""

REASONS = ["The basket is still empty, so I add the cactus.", "The button at the bottom should send the order."]
GRADE = "No order was placed."


def note(api, kind, text, **fields):
    return api.json("POST", f"/v1/sessions/{api.session}/notes", json={"kind": kind, "text": text, **fields})


def end(api, outcome, **fields):
    api.json("POST", f"/v1/sessions/{api.session}/end", json={"outcome": outcome, **fields})
    return api


def click(api, name):
    return api.act("click", element={"role": "button", "name": name})


def open_shop(service, site, **session):
    site.route(lambda request: request.answer(SCRIPT, headers={"Content-Type": "text/javascript"}), "/shop.js")
    site.route(lambda request: request.answer("{}"), "/api/stock")
    site.route(lambda request: request.answer(SERVER_ERROR, 500, {"Content-Type": "application/json"}), "/api/orders")
    api = service.client().in_new_session(record=True, **session)
    api.act("navigate", url=site.page(SHOP, "/basket", "shop.test"))
    return api


def await_log(api, kind):
    """What a page or an application reports comes by another way than the act's reply."""
    eventually(
        lambda: [it for step in api.steps() for it in step.get("logs") or [] if it["kind"] == kind and it["isError"]]
    )


def time_out(api, text):
    """Waits in vain, and passes the error on as the pytest fixture does."""
    error = api.refused("timeout", "wait_for_text", text=text, timeoutMs=500).error
    source = {"file": "tests/test_shop.py", "line": 21, "code": f'session.wait_for_text("{text}")'}
    told = f"Timeout: {error['code']}: {error['message']} {error['remedy']}"
    note(api, "failure", told, source=source, traceback=f"Traceback (most recent call last):\n{told}")
    return end(api, "failed")


def server_error(service, site, **session):
    api = open_shop(service, site, label="tests/test_shop.py::test_order", **session)
    click(api, "Add Monstera")
    api.act("fill", element={"name": "Postcode"}, value="ZE2 9AU")
    click(api, "Place order")
    await_log(api, "request")
    return time_out(api, "Thank you")


def uncaught_exception(service, site, **session):
    api = open_shop(service, site, label="tests/test_shop.py::test_coupon", **session)
    click(api, "Add Cactus")
    click(api, "Use coupon")
    await_log(api, "exception")
    return time_out(api, "Coupon used")


def wrong_total(service, site, **session):
    api = open_shop(service, site, label="tests/test_shop.py::test_total", **session)
    # The run recovers from this one.
    api.refused("no_match", "click", element={"name": "Accept cookies"}, waitMs=0)
    click(api, "Add Monstera")
    click(api, "Add Cactus")
    total = api.evaluate("total.textContent")
    try:
        assert total == "Total: €46"
    except AssertionError as error:
        line = error.__traceback__.tb_lineno
        source = {"file": "tests/review/bugs.py", "line": line, "code": linecache.getline(__file__, line).strip()}
        note(api, "failure", f"assert {total!r} == 'Total: €46'", source=source, traceback=traceback.format_exc())
    return end(api, "failed")


def native_crash(service, **session):
    setup = service.client()
    command = f"/usr/bin/python3 {setup.put('ledger.py', LEDGER)}"
    setup.put(
        ".local/share/applications/ledger.desktop", f"[Desktop Entry]\nType=Application\nName=Ledger\nExec={command}\n"
    )
    api = setup.in_new_session(label="Export the accounts", record=True, defaults={"target": "desktop"}, **session)
    api.act("launch_app", app="Ledger")
    api.act("click", element={"name": "Export accounts"})
    await_log(api, "exit")
    api.refused("timeout", "wait", until={"title": "Exported"}, durationMs=500)
    return end(api, "failed")


def wrong_click(service, site, **session):
    """A model's turns, in Anthropic's format. They aim at pixels, and a grader judges the run after its end."""
    api = open_shop(service, site, label="Order a cactus", **session)
    buttons = ["Add Cactus", "Empty basket"]
    boxes = [api.act("find", element={"role": "button", "name": name})["nodes"][0]["bounds"] for name in buttons]
    for number, (reason, box) in enumerate(zip(REASONS, boxes, strict=True)):
        target = {"type": "coordinate", "x": box["x"] + box["width"] - 10, "y": box["y"] + box["height"] // 2}
        call = {"type": "tool_use", "id": f"toolu_{number}", "toolset_name": "browser", "name": "left_click"}
        turn = [{"type": "text", "text": reason}, call | {"input": {"target": target}}]
        assert api.json("POST", "/v1/providers/anthropic", json={"content": turn})["deskhand"]["ok"]
    end(api, "failed", score=0)
    note(api, "failure", GRADE)
    return api
