import contextlib

import pytest

from harness.attached import display, session  # noqa: F401
from harness.probe import Probe
from people.supervising import Person, new_agent


@pytest.fixture
def person(service):
    """Has the admin token, and leaves the machine to the agent in the end."""
    person = Person(service.client())
    yield person
    person.hand_back()


@pytest.fixture
def agent(person):
    """A token of its own that can't supervise, in a session on the desktop."""
    agent = new_agent(person.client)
    yield agent
    agent.request("POST", f"/v1/sessions/{agent.session}/end", json={})


@pytest.fixture
def open_app(person):
    """Opens probes, each as an application of its own."""
    with contextlib.ExitStack() as stack:

        def open_app(name, *options):
            person.allow_own_shell()
            probe = Probe(person.client, name, f"class={name}", *options)
            stack.callback(probe.close)
            return probe

        yield open_app


@pytest.fixture
def probe(open_app):
    return open_app("Notes")
