"""The browser's settings, its sandbox, and its silence on the network."""

import contextlib
import ssl
import subprocess

import pytest

from harness.proxy import Proxy
from harness.service import LOOPBACK_ONLY
from harness.web import Web

# Chromium's own services call in within the first seconds of its run.
IDLE_MS = 12_000


def secure_site(folder):
    """A site whose certificate comes from the authority in authority.pem."""
    folder.mkdir()
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for arguments in [
        f"-subj /CN={folder.name} -keyout authority.key -out authority.pem",
        "-subj /CN=site -keyout site.key -out site.pem -CA authority.pem -CAkey authority.key"
        " -addext subjectAltName=DNS:secure.test -addext basicConstraints=CA:FALSE",
    ]:
        subprocess.run(f"{new} {arguments}".split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "site.pem", folder / "site.key")
    return contextlib.closing(Web(tls))


def test_only_the_named_authorities_are_trusted(make_service, tmp_path):
    with secure_site(tmp_path / "known") as known, secure_site(tmp_path / "unknown") as unknown:
        api = make_service(CA_CERTIFICATES=tmp_path / "known/authority.pem").start().client()
        assert api.act("navigate", url=known.page("Secure", host="secure.test"))["httpStatus"] == 200
        refusal = api.refused("navigation_failed", "navigate", url=unknown.page("Secure", host="secure.test"))
        assert "ERR_CERT_AUTHORITY_INVALID" in refusal.text and "ca_certificates" in refusal.text
        assert unknown.received == []
        assert api.act("navigate", url=known.page("Secure", host="secure.test"))["httpStatus"] == 200


def test_language_time_zone_and_flags_reach_pages(make_service, web):
    flags = f"{LOOPBACK_ONLY} '--user-agent=Two words'"
    api = make_service(LANGUAGE="de-DE", TIMEZONE="Asia/Tokyo", CHROMIUM_FLAGS=flags).start().client()
    api.act("navigate", url=web.page(""))
    seen = api.evaluate("[navigator.language, (1234.5).toLocaleString(), new Date(0).getHours()]")
    assert seen == ["de-DE", "1.234,5", 9]
    headers = web.received[0].headers
    assert (headers["Accept-Language"][:5], headers["User-Agent"]) == ("de-DE", "Two words")


@pytest.mark.parametrize("flag", ["", "--no-sandbox"])
def test_health_tells_the_truth_about_the_sandbox(make_service, flag):
    api = make_service(CHROMIUM_FLAGS=f"{LOOPBACK_ONLY} {flag}").start().client()
    api.act("navigate", url="chrome://sandbox")
    api.act("wait_for_text", text="adequately sandboxed")
    assert api.health()["browserSandbox"] == ("You are adequately sandboxed" in api.act("read_text")["text"])


def test_a_proxy_with_a_login_carries_all_but_the_bypassed_hosts(make_service, web):
    with contextlib.closing(Proxy("me:p@ss")) as proxy:
        address = proxy.url("", host="me:p%40ss@127.0.0.1")
        service = make_service(PROXY=address, PROXY_BYPASS="direct.test").start()
        api = service.client()
        api.act("navigate", url="http://far.test/a")
        assert api.act("read_text")["text"] == "Proxied http://far.test/a"
        for host in "direct.test", "127.0.0.1":
            api.act("navigate", url=web.page("Direct", host=host))
            assert api.act("read_text")["text"] == "Direct"
        assert api.json("GET", "/v1/storage-state") == {"cookies": [], "origins": []}
        proxy.login = "me:changed"
        assert "407" in api.send("navigate", url="http://far.test/b").text
        assert "p%40ss" not in service.log_file.read_text()


def test_the_browser_asks_a_proxy_for_nothing_but_its_pages(make_service, web):
    with contextlib.closing(Proxy()) as proxy:
        api = make_service(PROXY=proxy.url("")).start().client()
        api.act("navigate", url=web.page("<form><input name=email><input type=password><textarea></textarea></form>"))
        api.act("type", selector="input[name]", text="a@site.test\thunter2\tmispeled wrds \t")
        api.act("key", target="desktop", key="ctrl+t")
        api.act("wait", durationMs=IDLE_MS)
        api.act("navigate", url="http://far.test/")
        assert api.act("read_text")["text"] == "Proxied http://far.test/"
        assert [asked for asked in proxy.asked if not asked.startswith("GET http://far.test/")] == []
