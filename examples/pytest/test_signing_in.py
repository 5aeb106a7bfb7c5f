"""Where a login goes, so that the cleaning before each test doesn't undo it."""

import pytest

# Sign in through your application's own pages once, and keep what `storage_state()` gives.
LOGIN = {"cookies": [{"name": "user", "value": "ada", "domain": "shop.test", "path": "/"}]}


def users(desktop):
    return [cookie["value"] for cookie in desktop.storage_state()["cookies"]]


@pytest.fixture
def signed_in(deskhand_session):
    """It runs for each test, after the cleaning."""
    deskhand_session.add_storage_state(LOGIN)
    return deskhand_session


def test_a_fixture_signs_in(signed_in):
    assert users(signed_in) == ["ada"]


def test_any_other_test_is_signed_out(deskhand_session):
    assert users(deskhand_session) == []


@pytest.fixture(scope="class")
def signed_in_once(deskhand_client):
    deskhand_client.add_storage_state(LOGIN)


@pytest.mark.deskhand(shared=True)
@pytest.mark.usefixtures("signed_in_once")
class TestWithOneLogin:
    """The machine is cleaned before the class's fixtures, and not between its tests."""

    def test_it_is_signed_in(self, deskhand_session):
        assert users(deskhand_session) == ["ada"]
