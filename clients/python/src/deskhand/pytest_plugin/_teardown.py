"""Learning of a teardown's failure while the test's session is still open."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import pytest


@contextmanager
def reported_at_once(test: pytest.Item, is_recorded: Callable[[], bool]) -> Iterator[None]:
    """For the finalizers that are added meanwhile. pytest's own report may come after the client has been closed."""
    add_finalizer = test.addfinalizer

    def run(finalizer: Callable[[], object]) -> None:
        __tracebackhide__ = True
        call = pytest.CallInfo.from_call(finalizer, "teardown", reraise=(KeyboardInterrupt, pytest.exit.Exception))
        if call.excinfo:
            if is_recorded():
                # This report is never logged. It gives the verdict, which the test's markers can change.
                test.ihook.pytest_runtest_makereport(item=test, call=call)
            raise call.excinfo.value

    with pytest.MonkeyPatch.context() as patch:
        # The end of each of its fixtures is added in this way too.
        patch.setattr(test, "addfinalizer", lambda finalizer: add_finalizer(partial(run, finalizer)))
        yield
