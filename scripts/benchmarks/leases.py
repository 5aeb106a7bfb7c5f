"""How soon a lease of an idle machine has a page."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from benchmarks import leftovers
from benchmarks.containers import PAGE, POLL_SECONDS, ROWS, running_container, wait_until_quiet
from benchmarks.machine import Api, Json, Machine
from benchmarks.measure import Samples, Wrong, interleave, require, wait_until
from benchmarks.report import Row, speed

GOAL = 5
WAIT_MS = 100_000


@contextmanager
def leased(maker: Api) -> Iterator[Api]:
    lease = json.loads(maker.request("POST", "/v1/leases", {"waitMs": WAIT_MS}))
    # The service closes a connection that has been idle. The next request opens another.
    maker.connection.close()
    with closing(Api(maker.address, lease["token"])) as holder:
        try:
            yield holder
        finally:
            holder.connection.close()
            holder.request("DELETE", f"/v1/leases/{lease['id']}")


def wait_until_free(maker: Api, count: int) -> None:
    """A release answers before its machine has cleaned itself."""

    def are_free() -> bool:
        machines[:] = json.loads(maker.request("GET", "/v1/machines"))["machines"]
        return sum(it["ok"] and not it["leased"] and not it["cleaning"] for it in machines) == count

    machines: list[Json] = []
    try:
        wait_until(are_free, "the machines to be free", pause=0.1)
    except Wrong as error:
        raise Wrong(f"{error}: {json.dumps(machines)}") from None
    maker.connection.close()


def first_page(_: Machine, runs: int) -> list[Row]:
    def load(api: Api) -> None:
        api.act("navigate", url=PAGE, timeoutMs=WAIT_MS)

    def check(api: Api) -> None:
        seen = api.evaluate("[document.readyState, document.querySelectorAll('button').length]")
        require(seen == ["complete", ROWS], f"the page is not loaded: {seen}")

    def rest() -> None:
        wait_until_free(maker, 1)
        wait_until_quiet(idle.id)

    def by_lease(samples: Samples) -> None:
        with ExitStack() as stack:
            with samples.timing():
                holder = stack.enter_context(leased(maker))
                load(holder)
            check(holder)
            leftovers.require_none(holder)
            leftovers.leave(holder)
        rest()

    def by_new_container(samples: Samples) -> None:
        with ExitStack() as stack:
            with samples.timing():
                container = stack.enter_context(running_container())
                wait_until(container.is_ready, "the container's desktop", pause=POLL_SECONDS)
                api = stack.enter_context(closing(Api(container.address, container.token)))
                load(api)
            check(api)

    with running_container() as idle, closing(Api(idle.address, idle.token)) as maker:
        wait_until(idle.is_ready, "the container's desktop")
        # The first round, which is thrown away, leaves it as a release does.
        ours, peer = interleave(runs, by_lease, by_new_container)
    return [speed("Lease of an idle machine to its first loaded page", ours, "`docker run`, the same page", peer, GOAL)]
