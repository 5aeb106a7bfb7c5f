from harness.scenes import Parcels, await_text, seen


def start(make_service, **settings):
    return make_service(**settings).start().client().in_new_session(defaults={"target": "desktop"})


def test_another_language_is_read_and_a_denied_application_is_not(make_service):
    desktop = start(make_service, OCR_LANGUAGES="eng,deu", DENY="Vault")
    allowed = Parcels(desktop)
    await_text(desktop, "Größe ändern")

    denied = Parcels(desktop, "Vault")
    desktop.refused("app_denied", "read_scene")
    desktop.refused("app_denied", "wait", until={"text": "Inbox", "ocr": True})
    for action in ("find", "click"):
        desktop.refused("app_denied", action, **seen("Book later"))
    # It lies exactly over the other.
    assert "Inbox" not in desktop.act("read_scene", window=allowed.title).text
    assert denied.received_up_to_now() == {}


def test_a_scene_needs_approval_and_a_language_needs_data(make_service):
    desktop = start(make_service, OCR_LANGUAGES="eng,xyz", ACCESS="permissive", ASK="Vault")

    def approve(refusal):
        assert refusal.code == "approval_required"
        desktop.json("POST", f"/v1/approvals/{refusal.error['details']['approvalId']}", json={"answer": "session"})

    approve(desktop.exec("true"))
    Parcels(desktop, "Vault")
    approve(desktop.send("read_scene"))
    refusal = desktop.refused("disabled", "wait", until={"text": "Inbox", "ocr": True}, durationMs=20_000)
    assert "tesseract-ocr-xyz" in refusal.text
