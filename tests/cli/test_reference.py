"""The API reference at /docs, in the service's own browser."""

from harness.client import Client
from harness.contract import OPENAPI

SCHEMAS = OPENAPI["components"]["schemas"]
VISIT_ALL = """(async () => {
  const seen = {};
  for (const link of [...document.querySelectorAll(".index a")].reverse()) {
    await new Promise((done) => { addEventListener("hashchange", done, {once: true}); link.click(); });
    const inner = [...document.querySelectorAll("main a[href^='#']")].map((it) => it.hash);
    const isSound = inner.every((hash) => document.querySelector(`.index a[href="${hash}"]`))
      && !/undefined|\\[object/.test(document.querySelector("main").textContent);
    seen[document.querySelector("h1").textContent] = isSound;
  }
  return seen;
})()"""


def test_the_json_document_is_the_yaml_one(service):
    assert Client(service.url, None).request("GET", "/openapi.json").json() == OPENAPI


def test_every_route_and_action_has_an_entry_whose_links_lead_somewhere(service, api):
    api.act("new_tab", url=service.url + "/docs")
    api.act("wait_for_text", text="A first call")
    seen = api.evaluate(VISIT_ALL, timeoutMs=60_000, maxChars=100_000)
    routes = {f"{method.upper()} {path}" for path, item in OPENAPI["paths"].items() for method in item}
    assert routes | set(SCHEMAS["Action"]["discriminator"]["mapping"]) | {"Report"} <= set(seen)
    assert [title for title, is_sound in seen.items() if not is_sound] == []
    assert api.act("read_console")["entries"] == []
    assert all(entry["url"].startswith(service.url) for entry in api.act("read_network")["entries"])


def test_search_finds_an_action_by_its_field(service, api):
    api.act("navigate", url=service.url + "/docs")
    api.act("fill", selector="input", value="waypoints")
    assert api.act("read_text", selector=".index")["text"].split()[:3] == ["Mentioned", "in", "drag"]
    api.act("click", element={"role": "link", "name": "drag"})
    api.act("wait_for_text", text=SCHEMAS["DragAction"]["properties"]["waypoints"]["description"])
