"""What the pytest plugin gives each test on one machine, and what it records."""

import json
import zipfile

import pytest

from cli.suite import Suite
from harness.attached import attach, display  # noqa: F401


@pytest.fixture
def suite(service, tmp_path):
    return Suite(tmp_path, service)


def test_nothing_is_left_from_another_test_or_run_unless_state_is_shared(suite, web):
    login = web.page("<script>localStorage.user = 'ada'</script>", headers={"Set-Cookie": "user=ada; Max-Age=999"})
    report = web.route(lambda it: it.answer("a,b", headers={"Content-Disposition": "attachment; filename=report.csv"}))
    suite.write(f"""
        def traces(desktop):
            desktop.navigate({web.page("Shop")!r})
            return [
                desktop.evaluate("document.cookie")["value"] == "user=ada",
                desktop.evaluate("localStorage.user === 'ada'")["value"],
                desktop.exec("test -e Downloads/report.csv").ok,
                any("Mousepad" in window["title"] for window in desktop.windows()["windows"]),
            ]

        @pytest.mark.parametrize("time", [1, 2])
        def test_leaves(deskhand_session, time):
            assert traces(deskhand_session) == [False] * 4
            deskhand_session.navigate({login!r})
            deskhand_session.navigate({report!r})
            deskhand_session.launch_app("mousepad")
            eventually(lambda: all(traces(deskhand_session)))

        def test_finds(deskhand_session):
            assert traces(deskhand_session) == [os.environ["FINDS"] == "all"] * 4
    """)
    suite.run("-k", "leaves", expect="2 passed, 1 deselected")
    suite.run("test_it.py::test_finds", "--deskhand-share-state", FINDS="all", expect="1 passed")
    suite.run("test_it.py::test_finds", "-o", "deskhand_share_state=true", FINDS="all", expect="1 passed")
    suite.run("test_it.py::test_finds", FINDS="none", expect="1 passed")
    assert suite.steps(suite.sessions()["test_leaves[2]"])[0]["action"] == "navigate"


def test_fixtures_and_shared_markers_keep_their_logins(suite):
    suite.write(
        """
        @pytest.fixture(autouse=True)
        def first_of_all(request):
            if request.node.name == "test_fixtures":
                log_in(request.getfixturevalue("deskhand_client"), "autouse")
        """,
        "conftest.py",
    )
    suite.write(
        """
        @pytest.fixture(scope="module")
        def too_early(deskhand_client):
            log_in(deskhand_client, "too early")

        @pytest.fixture
        def by_client(deskhand_client):
            log_in(deskhand_client, "client")

        def test_fixtures(too_early, by_client, deskhand_session):
            assert logins(deskhand_session) == ["autouse", "client"]

        @pytest.mark.deskhand(shared=True)
        def test_goes_on(deskhand_session):
            assert logins(deskhand_session) == ["autouse", "client"]

        def test_only_the_client(deskhand_client):
            assert logins(deskhand_client) == []
            log_in(deskhand_client)

        @pytest.mark.deskhand(shared=True)
        class TestShared:
            def test_starts_clean(self, deskhand_session):
                assert logins(deskhand_session) == []
                log_in(deskhand_session)

            def test_goes_on(self, deskhand_session):
                assert logins(deskhand_session) == ["ada"]
        """,
        "test_a.py",
    )
    suite.write(
        """
        pytestmark = pytest.mark.deskhand(shared=True)

        @pytest.fixture(scope="module", autouse=True)
        def once(deskhand_client):
            log_in(deskhand_client, "module")

        @pytest.mark.parametrize("time", [1, 2])
        def test_has_the_modules_login(deskhand_session, time):
            assert logins(deskhand_session) == ["module"]

        @pytest.mark.deskhand(shared=False)
        def test_opts_out(deskhand_session):
            assert logins(deskhand_session) == []
        """,
        "test_b.py",
    )
    suite.run(expect="8 passed")


def test_a_marker_resets_or_restores_a_snapshot(suite, api):
    api.put("saved.txt", "saved")
    api.json("POST", "/v1/snapshots", json={"name": "plugin"})
    suite.write("""
        def test_keeps_other_files(deskhand_session):
            assert deskhand_session.exec("mv saved.txt moved.txt")

        @pytest.mark.deskhand(snapshot="plugin", shared=True)
        class TestRestoredOnce:
            def test_first(self, deskhand_session):
                assert deskhand_session.exec("test ! -e moved.txt && mv saved.txt moved.txt")

            def test_second(self, deskhand_session):
                assert deskhand_session.read_file("moved.txt") == b"saved"

        @pytest.mark.deskhand(reset=True)
        def test_reset(deskhand_session):
            assert deskhand_session.exec("test ! -e moved.txt -a ! -e saved.txt")

        @pytest.mark.deskhand(snapshot="misspelt")
        def test_unknown(deskhand_session):
            assert False
    """)
    assert "could not be reset: not_found" in suite.run(expect="4 passed, 1 error")


def test_a_machine_that_cannot_be_cleaned_runs_no_test_without_the_option(suite, make_service, display):  # noqa: F811
    suite.write("""
        def test_reads(deskhand_session):
            assert deskhand_session.screens().ok

        def test_needs_no_machine():
            assert WORKER is None
    """)
    assert "ERROR" not in suite.run("--setup-plan", DESKHAND_TOKEN=None, expect="no tests ran")
    attached = attach(make_service, display).start()
    for cause, variables in [
        ("attached", {"DESKHAND_URL": attached.url}),
        ("machine.drive", {"DESKHAND_TOKEN": attached.client("READ_TOKEN").token}),
    ]:
        printed = suite.run(expect="1 passed, 1 error", **variables)
        assert cause in printed and "--deskhand-share-state" in printed
        suite.run("--deskhand-share-state", expect="2 passed", **variables)


def test_a_failure_is_recorded_with_its_own_line_and_without_secrets(suite):
    suite.write("""
        @pytest.fixture
        def broken(deskhand_session):
            raise RuntimeError("no stock \\udc80" + "!" * 2_000_000)

        def test_passes(deskhand_session):
            assert deskhand_session.screens().ok

        def test_scores_itself(deskhand_session):
            assert deskhand_session.score(0.5)["score"] == 0.5

        def test_asserts(deskhand_session):
            total = 41
            assert [total] == [
                42,
            ]

        def read_the_receipt(session):
            session.read_file("no-receipt.txt")

        def test_calls(deskhand_session):
            read_the_receipt(deskhand_session)

        def test_secret(deskhand_session):
            with pytest.raises(deskhand.Unreachable):
                deskhand.Client("127.0.0.1:0", retries=0).type("dummy-hunter2", secret=True)
            assert "dummy-hunter2" == ""

        def test_cannot_start(broken):
            assert False

        @pytest.mark.xfail(strict=True, reason="it was broken")
        def test_mended(deskhand_session):
            assert deskhand_session.screens().ok

        @pytest.mark.xfail
        def test_known(deskhand_session):
            assert False

        def test_skips(deskhand_session):
            pytest.skip()
    """)
    suite.run("--tb=no", expect="4 failed, 2 passed, 1 skipped, 1 xfailed, 1 error")
    sessions = suite.sessions()
    notes = {name: step for name, it in sessions.items() for step in suite.steps(it) if step["kind"] == "failure"}
    failed = ["test_asserts", "test_calls", "test_secret", "test_cannot_start", "test_mended"]
    assert sorted(notes) == sorted(failed)
    assert {name: (it["outcome"], it["score"]) for name, it in sessions.items()} == {
        "test_passes": ("passed", 1),
        "test_scores_itself": ("passed", 0.5),
        "test_known": ("skipped", None),
        "test_skips": ("skipped", None),
    } | dict.fromkeys(failed, ("failed", 0))
    assert sessions["test_calls"]["task"] == "test_it.py::test_calls"

    note, lines = notes["test_asserts"], (suite.folder / "test_it.py").read_text().splitlines()
    assert note["text"].startswith("assert [41] == [42]") and "At index 0 diff: 41 != 42" in note["text"]
    line = lines.index("    assert [total] == [") + 1
    assert note["result"]["source"] == {"file": "test_it.py", "line": line, "code": "assert [total] == [\n    42,\n]"}
    assert note["after"]
    call = notes["test_calls"]["result"]
    assert call["source"]["code"] == 'session.read_file("no-receipt.txt")'
    assert [line.split()[-1] for line in call["traceback"].splitlines() if line.startswith("  File")] == [
        "test_calls",
        "read_the_receipt",
    ]
    assert notes["test_cannot_start"]["text"].startswith("RuntimeError: no stock")
    assert "it was broken" in notes["test_mended"]["text"]
    (export,) = (suite.folder / "deskhand-exports").glob("*test_secret*")
    exported = zipfile.ZipFile(export).read("steps.jsonl").decode()
    assert json.loads(exported.splitlines()[-1])["result"]["source"]["code"] == 'assert "••••••••" == ""'
    assert "hunter2" not in exported


def test_a_failure_in_a_teardown_fails_the_session(suite):
    suite.write("""
        @pytest.fixture
        def checked(deskhand_session):
            yield
            assert deskhand_session.exec("echo 1")["stdout"] == ""

        @pytest.fixture
        def unrelated(request):
            request.addfinalizer(lambda: pytest.fail("an order is left"))

        @pytest.mark.xfail
        def test_known(checked):
            pass

        def test_earlier_fixture(unrelated, deskhand_session):
            pass

        def test_own_finalizer(deskhand_session, request):
            request.addfinalizer(lambda: 1 / 0)

        def test_skipped(checked):
            pytest.skip()

        def test_yield(checked):
            pass
    """)
    suite.run(expect="3 passed, 1 skipped, 1 xfailed, 1 xpassed, 4 errors")
    sessions = suite.sessions()
    assert sessions.pop("test_known")["outcome"] == "skipped"
    assert [(it["outcome"], it["score"]) for it in sessions.values()] == [("failed", 0)] * 4
    assert suite.steps(sessions["test_earlier_fixture"])[-1]["text"] == "Failed: an order is left"
    assert suite.steps(sessions["test_yield"])[-1]["result"]["source"]["code"].startswith("assert deskhand_session")
    assert len(list((suite.folder / "deskhand-exports").iterdir())) == 4


def test_failing_to_record_changes_no_verdict(suite):
    suite.write("""
        @pytest.mark.parametrize("passes", [True, False])
        def test_loses_its_session(deskhand_session, passes):
            deskhand_session.request("DELETE", f"/v1/sessions/{deskhand_session.id}")
            assert passes
    """)
    printed = suite.run("-W", "error", expect="1 failed, 1 passed")
    assert "deskhand warnings" in printed and "was not exported: not_found" in printed


def test_workers_take_turns_at_one_machine_in_one_run(suite, api):
    suite.write(
        """
        @pytest.fixture(scope="session", autouse=True)
        def both_are_ready():
            meet(2)

        @pytest.fixture(scope="session")
        def deskhand_client(both_are_ready):
            with deskhand.Client(token=os.environ["OWN_TOKEN"]) as client:
                yield client
        """,
        "conftest.py",
    )
    suite.write("""
        @pytest.mark.parametrize("name", "abcd")
        def test_is_alone(deskhand_session, name):
            log_in(deskhand_session, name)
            assert logins(deskhand_session) == [name]
            deskhand_session.note("info", WORKER)
    """)
    suite.run("-n", "2", is_named=False, DESKHAND_TOKEN=None, OWN_TOKEN=api.token, expect="4 passed")
    sessions = api.json("GET", "/v1/sessions", params={"text": "test_is_alone"})["sessions"][::-1]
    assert all(one["endedAt"] <= following["startedAt"] for one, following in zip(sessions, sessions[1:], strict=False))
    assert {suite.steps(session)[-1]["text"] for session in sessions} == {"gw0", "gw1"}
    (run,) = {session["run"] for session in sessions}
    assert run.startswith("pytest-")
