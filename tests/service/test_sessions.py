def test_a_session_from_start_to_end(service):
    fields = {"label": "checkout", "metadata": {"run": [1, None]}}
    client = service.client().in_new_session(**fields)
    path = f"/v1/sessions/{client.session}"
    started = client.json("GET", path)
    assert fields.items() <= started.items() and not started.get("endedAt")
    assert started in client.json("GET", "/v1/sessions")["sessions"]

    ended = client.json("POST", f"{path}/end", json={"outcome": "passed"})
    assert ended["outcome"] == "passed" and ended["endedAt"]
    assert client.json("POST", f"{path}/end", json={"outcome": "failed"}) == ended
    client.refused("conflict", "windows")
