"""compose.cluster.yaml with three machines and two gateways. Clients compete for episodes while things break.

CLUSTER_EPISODES sets how many episodes must finish.
"""

import collections
import itertools
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.waiting import eventually
from image.cluster import running
from image.containers import run

EPISODES = int(os.environ.get("CLUSTER_EPISODES", 12))
CLIENTS = 5
LIMIT = 300 + 20 * EPISODES
# A lease whose holder could not end it keeps its machine for this long.
TTL_SECONDS = 60
PLACES = "~/episode /tmp/episode /var/tmp/episode /dev/shm/episode"
# A free machine runs a browser too. One that an episode has left would have a window.
LOOK = f"cat {PLACES} 2>/dev/null; pgrep --list-full --full '^(episode|mousepad)'; true"


class Lost(Exception):
    """The gateway said that the episode's machine can't be reached."""


@pytest.fixture
def cluster():
    with running() as cluster:
        yield cluster


def kill_and_start(container):
    """Not `docker restart --signal`: a daemon before version 23 ignores the option, and sends SIGTERM."""
    run("docker", "kill", container)
    assert run("docker", "wait", container).strip() == str(128 + signal.SIGKILL)
    run("docker", "start", container)


class Episode:
    def __init__(self, cluster, lease):
        self.cluster, self.lease, self.machine = cluster, lease, lease["machine"]
        # Between these two times, the machine was certainly this episode's.
        self.began = self.last_served = time.monotonic()
        self.is_finished = False

    def call(self, method, path, body=None):
        sent = time.monotonic()
        response = self.cluster.send(self.lease["token"], method, path, body)
        if not response.ok:
            error = response.json()["error"]
            # A gateway that never knew the token can only say that no machine within its reach does.
            assert error["code"] in ("unavailable", "interrupted", "unauthorized"), error
            raise Lost(error)
        assert response.headers["x-deskhand-machine"] == self.machine
        self.last_served = sent
        return response.json()

    def act(self, action, **fields):
        return self.call("POST", "/v1/actions", {"action": action, **fields})["structuredContent"]

    def shell(self, command):
        return self.call("POST", "/v1/exec", {"command": command})["structuredContent"]["stdout"]

    def play(self, number, pause):
        mark = self.lease["id"]
        assert self.shell(LOOK) == ""
        assert (self.act("windows")["windows"], self.act("read_clipboard").get("text", "")) == ([], "")
        assert {it["token"] for it in self.call("GET", "/v1/sessions")["sessions"]} == {mark}

        self.shell(f"echo {mark} | tee -a {PLACES}; setsid bash -c 'exec -a episode sleep 9999' &>/dev/null &")
        self.act("write_clipboard", text=mark)
        if number % 10 == 0:
            self.act("navigate", url="about:blank", timeoutMs=60_000)
        else:
            self.act("launch_app", app="mousepad", timeoutMs=60_000)
        pause(self)
        assert self.shell(f"cat {PLACES}").split() == [mark] * 4
        assert self.act("read_clipboard")["text"] == mark
        # Or else a clean look would prove nothing.
        assert "episode 9999" in self.shell(LOOK)
        self.is_finished = True


class Evaluation:
    def __init__(self, cluster):
        self.cluster, self.episodes, self.losses, self.numbers = cluster, [], [], itertools.count()
        self.over, self.trap = threading.Event(), collections.deque()

    def finished(self):
        return sum(episode.is_finished for episode in self.episodes)

    def compete(self):
        while not self.over.is_set():
            response = self.cluster.send(self.cluster.leaser, "POST", "/v1/leases", {"ttlSeconds": TTL_SECONDS})
            if not response.ok:
                assert response.json()["error"]["code"] == "busy", response.text
                self.over.wait(0.3)
                continue
            episode = Episode(self.cluster, response.json())
            self.episodes.append(episode)
            try:
                episode.play(next(self.numbers), self.spring_the_trap)
            except Lost as error:
                self.losses.append((episode, time.monotonic(), error))
            ended = self.cluster.send(self.cluster.leaser, "DELETE", f"/v1/leases/{episode.lease['id']}")
            if ended.ok:
                assert self.cluster.send(episode.lease["token"], "GET", "/v1/token").status_code == 401

    def spring_the_trap(self, episode):
        """So each fault strikes in the middle of an episode."""
        try:
            fault = self.trap.pop()
        except IndexError:
            return
        fault(episode)


@pytest.mark.timeout(LIMIT + 300)
def test_no_machine_is_leased_twice_and_nothing_is_left(cluster):
    evaluation, outages, started = Evaluation(cluster), [], time.monotonic()
    network = f"{cluster.name}_default"

    def until(condition):
        def is_met():
            for client in clients:
                if client.done():
                    raise RuntimeError("a client failed") from client.exception()
            return condition()

        eventually(is_met, LIMIT)

    def strike(fault):
        struck = []
        evaluation.trap.append(lambda episode: struck.append((episode, time.monotonic(), fault(episode.machine))))
        until(lambda: struck)
        return struck[0][:2]

    def outage(fault, repair):
        episode, began = strike(fault)
        cluster.await_machines(set(cluster.machines) - {episode.machine})
        goal = evaluation.finished() + 2
        until(lambda: evaluation.finished() >= goal and any(lost is episode for lost, *_ in evaluation.losses))
        failed_at = next(at for lost, at, _ in evaluation.losses if lost is episode)
        repair(episode.machine)
        cluster.await_machines(cluster.machines)
        outages.append((episode.machine, began, time.monotonic(), failed_at - began))
        # The machine has kept its lease, which would otherwise have to expire.
        cluster.send(cluster.leaser, "DELETE", f"/v1/leases/{episode.lease['id']}")

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(evaluation.compete) for _ in range(CLIENTS)]
        try:
            until(lambda: evaluation.finished() >= EPISODES // 4)
            outage(lambda id: run("docker", "kill", id), lambda id: run("docker", "start", id))
            until(lambda: evaluation.finished() >= EPISODES // 2)
            outage(
                lambda id: run("docker", "network", "disconnect", network, id),
                lambda id: run("docker", "network", "connect", "--alias=desktop", network, id),
            )
            until(lambda: evaluation.finished() >= EPISODES * 3 // 4)
            gateway = next(iter(cluster.urls))
            survivor, _ = strike(lambda _: kill_and_start(gateway))
            cluster.find_gateway(gateway)
            healed = time.monotonic()

            def served_since():
                return {it.machine for it in evaluation.episodes if it.is_finished and it.began > healed}

            until(lambda: evaluation.finished() >= EPISODES and served_since() == set(cluster.machines))
        finally:
            evaluation.over.set()
    for client in clients:
        client.result()

    assert survivor.is_finished
    for machine in cluster.machines:
        own = sorted((it for it in evaluation.episodes if it.machine == machine), key=lambda it: it.began)
        assert all(earlier.last_served < later.began for earlier, later in itertools.pairwise(own))
    for episode, at, error in evaluation.losses:
        assert any(episode.machine == name and began < at < ended for name, began, ended, _ in outages), error
    delays = " and ".join(f"{delay:.1f} s" for *_, delay in outages)
    print(
        f"{evaluation.finished()} episodes finished in {time.monotonic() - started:.0f} s. {len(evaluation.losses)}"
        f" were lost with their machines, {delays} after the kill and the cut began."
    )
