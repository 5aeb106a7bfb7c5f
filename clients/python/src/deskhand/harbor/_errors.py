"""Harbor's results and its retry options know an exception by the name of its class."""

from deskhand import DeskhandError


class MachineLost(DeskhandError):
    """The trial lost its machine or its lease, so it says nothing about the agent."""


class UnsupportedTask(DeskhandError):
    """The task needs something that these machines can't give."""


class SetupFailed(DeskhandError):
    """The task's environment/setup.sh ended with another code than 0."""
