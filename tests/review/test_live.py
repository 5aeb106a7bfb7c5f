"""The live desktop, on the page and in the bare viewer."""

import pytest
from playwright.sync_api import expect

from harness.pages import screen_point
from harness.pictures import BLUE, RED
from harness.waiting import eventually
from review.reader import expect_colour, expect_live, sign_in
from review.run import HOSTILE, PAINT, SHOP

# A ring lasts about a second, so it is measured in the page as it appears.
WATCH_RINGS = """() => new MutationObserver(() => {
    const ring = document.querySelector(".ring")?.getBoundingClientRect();
    const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
    const scale = canvas.width / box.width;
    if (ring) window.seen ??= {
        x: (ring.x + ring.width / 2 - box.x) * scale, y: (ring.y + ring.height / 2 - box.y) * scale,
        isFramed: document.querySelector(".overlay.acting") !== null,
    };
}).observe(document.querySelector(".rings"), { childList: true })"""


@pytest.fixture
def shop(api, site):
    api.act("navigate", url=site.page(SHOP))
    return api


def link(api, **fields):
    return api.json("POST", "/v1/live/tickets", json=fields)["url"]


def test_it_shows_the_desktop_and_what_the_agent_does(page, service, shop):
    sign_in(page, service, "#/live")
    desktop = expect_live(page)
    expect_colour(desktop, RED)
    button = screen_point(shop, "[aria-label=Paint]")
    page.evaluate(WATCH_RINGS)
    shop.act("click", element=PAINT)
    expect(page.locator(".action-line")).to_contain_text('click button "Paint"')
    seen = eventually(lambda: page.evaluate("window.seen"))
    assert (seen["x"], seen["y"]) == pytest.approx((button["x"], button["y"]), abs=4)
    assert seen["isFramed"]
    expect_colour(desktop, BLUE)

    shop.act("click", element={"role": "button", "name": HOSTILE})
    expect(page.locator(".action-line")).to_contain_text("<img src=x")
    page.get_by_role("region", name="Activity").get_by_role("link", name="click button “Paint”").click()
    expect(page.get_by_role("option", selected=True)).to_contain_text("Paint")


def test_it_reconnects_by_itself(page, relay, shop):
    sign_in(page, relay, "#/live")
    expect_live(page)
    with relay.outage():
        expect(page.get_by_text("Reconnecting…")).to_be_visible()
        shop.act("click", element=PAINT)
    expect_colour(expect_live(page), BLUE)


def test_the_bare_viewer_needs_only_a_ticket(page, service, shop):
    page.goto(f"{service.url}/live")
    expect(page.get_by_text("This link has no ticket")).to_be_visible()
    page.goto(f"{service.url}/live#ticket=forged")
    expect(page.get_by_text("The desktop can't be shown")).to_be_visible()
    page.goto(link(shop))
    expect_colour(expect_live(page), RED)
    expect(page.get_by_label("Text to type on the desktop")).to_be_hidden()


def test_only_named_origins_embed_the_viewer_and_none_the_page(page, service, site, web, shop):
    def embed(host, address):
        page.goto(host.page(f'<iframe width="800" height="450" src="{address}"></iframe>'))
        return page.frames[1]

    expect_colour(expect_live(embed(site, link(shop))), RED)
    for host, address in ((web, link(shop)), (site, service.url)):
        assert embed(host, address).url.startswith("chrome-error:")
