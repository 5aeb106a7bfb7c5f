"""An agent that can only drive signs in to Django's admin, on a desktop that may reach no other host."""

import base64
import json
import re

from harness.applications import DJANGO_LOGIN, django_admin
from harness.mcp_client import connected
from harness.waiting import eventually

KEY = b"a-dummy-seed-of-20-b"
SEED = base64.b32encode(KEY).decode()
LOOK_ALIKE = """<title>Log in | Django site admin</title><label>Password: <input id=id_password type=password></label>
<label>OTP Token: <input id=id_otp_token></label>"""


def test_it_gets_in_without_learning_the_password_or_the_code(make_service, web, tmp_path):
    # `web` is the proxy behind deskhand's own, so it gets whatever would have left this machine.
    service = make_service(ALLOW_HOSTS="shop.test", PROXY=web.url("")).start()
    admin, agent = service.client(), service.client("DRIVE_TOKEN").in_new_session(record=True)
    results = []

    with django_admin(tmp_path, KEY) as url, connected(agent) as mcp:

        def use(action, **fields):
            results.append(mcp.use(action, **fields))
            return results[-1]

        origins = [url.removesuffix("/admin/")]
        admin.json("PUT", "/v1/secrets/password", json={"value": DJANGO_LOGIN["password"], "origins": origins})
        admin.json("PUT", "/v1/secrets/code", json={"totp": SEED, "origins": origins})
        assert [secret["name"] for secret in use("secrets").meta["secrets"]] == ["code", "password"]
        fields = {"password": {"name": "Password"}, "code": {"name": "OTP Token"}}

        use("navigate", url=web.page(LOOK_ALIKE))
        for name, element in fields.items():
            error = use("fill", element=element, secretName=name).meta["error"]
            assert (error["code"], error["details"]["sent"]) == ("secret_denied", False)
        assert admin.evaluate("[id_password.value, id_otp_token.value]") == ["", ""]

        use("navigate", url=url)
        use("fill", element={"name": "Username"}, value=DJANGO_LOGIN["username"])
        use("fill", element=fields["password"], secretName="password")
        use("click", element={"role": "button", "name": "Continue"})
        for name, element in fields.items():
            assert use("fill", element=element, secretName=name).meta["confirmed"]
        code = "".join(admin.evaluate("[...id_otp_token.value]"))
        for read in ["read_a11y", "read_combined", "read_scene"]:
            use(read)
        use("evaluate", expression="[id_password.value, id_otp_token.value, {['x' + id_password.value]: 1}]")
        assert "Site administration" in use("click", element={"role": "button", "name": "Log in"}).content[0].text
        *_, login = [entry for entry in use("read_network").meta["entries"] if entry["method"] == "POST"]
        assert "username=admin" in use("read_network", request=login["id"]).content[0].text

        assert use("navigate", url="http://other.test/by-browser").meta["error"]["code"] == "host_denied"
        use("launch_app", app="xfce4-terminal")
        use("type", target="desktop", text="curl http://other.test/by-terminal; curl http://shop.test/marker\n")
        eventually(lambda: web.requests_to("/marker"))
        use("windows")

    assert not [request.path for request in web.received if "other.test" in request.path]
    assert {"host": "other.test", "direct": False} in [
        it for result in results for it in result.meta.get("blocked", [])
    ]
    told = json.dumps([result.model_dump() for result in results] + agent.steps())
    assert re.fullmatch(r"\d{6}", code) and not re.search(rf"\b{code}\b", told)
    service.stop()
    stored = b"".join(file.read_bytes() for file in [service.log_file, *service.data.rglob("*")] if file.is_file())
    for secret in [DJANGO_LOGIN["password"], SEED]:
        assert secret not in told and secret.encode() not in stored
