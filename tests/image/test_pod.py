"""The containers of deploy/base, under Docker with the same user, rights, variables and mounts."""

import re
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from harness.client import Client
from harness.contract import ROOT
from harness.waiting import eventually, eventually_equal
from image.containers import IMAGE, START_LIMIT, run

TOKENS = {"token": secrets.token_hex(16), "lease-token": secrets.token_hex(16)}


def docker_arguments(name):
    pod = next(yaml.safe_load_all((ROOT / f"deploy/base/{name}.yaml").read_text()))["spec"]["template"]["spec"]
    (container,), volumes = pod["containers"], {volume["name"]: volume for volume in pod["volumes"]}
    rights = pod["securityContext"] | container["securityContext"]
    assert rights["readOnlyRootFilesystem"] and not rights["allowPrivilegeEscalation"]
    options = ["--read-only", "--security-opt=no-new-privileges", f"--user={rights['runAsUser']}"]
    options += [f"--cap-{change}={it}" for change, names in rights["capabilities"].items() for it in names]
    options += [f"--env={it['name']}={it['value']}" for it in container["env"]]
    options += [f"--memory={container['resources']['limits']['memory']}B"]
    return (
        options,
        {it["mountPath"]: volumes[it["name"]] for it in container["volumeMounts"]},
        container.get("args", []),
    )


@pytest.fixture
def start_pod(tmp_path):
    network, ids = run("docker", "network", "create", f"deskhand-test-{secrets.token_hex(4)}"), []

    def start(name, *more):
        options, mounts, arguments = docker_arguments(name)
        for path, volume in mounts.items():
            (folder := tmp_path / f"{len(ids)}-{volume['name']}").mkdir(mode=0o755)
            if "emptyDir" in volume:
                # As the kubelet makes one: root's, and open to all.
                folder.chmod(0o777)
                options.append(f"--volume={folder}:{path}")
                continue
            for key, token in TOKENS.items():
                (folder / key).write_text(token)
                (folder / key).chmod(volume["secret"]["defaultMode"])
            options.append(f"--volume={folder}:{path}:ro")
        ids.append(run("docker", "run", "--detach", f"--network={network}", *options, *more, IMAGE, *arguments))
        return ids[-1]

    yield start
    run("docker", "rm", "--force", *ids)
    run("docker", "network", "rm", network)


def test_a_lease_drives_the_browser_reads_no_token_and_leaves_nothing(start_pod):
    start_pod("desktop", "--network-alias=desktops")
    url = "http://" + run("docker", "port", start_pod("gateway", "--publish=127.0.0.1::8722"), "8722")
    leaser = Client(url, TOKENS["lease-token"])
    eventually(leaser.is_ready, START_LIMIT)
    for _ in range(2):
        lease = eventually(lambda: leaser.json("POST", "/v1/leases", json={}), START_LIMIT)
        holder = Client(url, lease["token"])
        assert holder.health()["isolation"] == "separate-user"
        assert holder.shell("ls ~/left /tmp/left /dev/shm/left 2>/dev/null; touch ~/left /tmp/left /dev/shm/left") == ""
        assert "Permission denied" in holder.exec("cat /run/secrets/deskhand/token")["stderr"]
        holder.act("navigate", url="data:text/html,<p>It works", timeoutMs=100_000)
        assert holder.act("read_text")["text"] == "It works"
        holder.json("DELETE", f"/v1/leases/{lease['id']}")


def test_a_pod_that_is_told_to_go_lets_its_lease_finish_and_the_next_waits_for_a_new_pod(start_pod):
    def demand():
        """The series of the autoscaler's query, as a token that only the gateway has reads them."""
        lines = scraper.request("GET", "/metrics").text.splitlines()
        values = dict(line.split() for line in lines if not line.startswith("#"))
        scaler = (ROOT / "deploy/autoscaling/scaled-object.yaml").read_text()
        series = re.findall(r'(deskhand_\w+)\{job="deskhand"(?:, )?(.*?)\}', scaler)
        return [int(values[f"{name}{{{labels}}}" if labels else name]) for name, labels in series]

    metrics_token = secrets.token_hex(16)
    old = start_pod("desktop", "--network-alias=desktops")
    gateway = start_pod("gateway", "--publish=127.0.0.1::8722", f"--env=DESKHAND_READ_TOKEN={metrics_token}")
    url = "http://" + run("docker", "port", gateway, "8722")
    leaser, scraper = Client(url, TOKENS["lease-token"]), Client(url, metrics_token)
    eventually(leaser.is_ready, START_LIMIT)
    assert scraper.request("GET", "/v1/screenshot").status_code == 401
    lease = leaser.json("POST", "/v1/leases", json={"waitMs": START_LIMIT * 1000})
    holder = Client(url, lease["token"])
    holder.shell("echo kept > ~/work")

    run("docker", "kill", "--signal=TERM", old)
    eventually(lambda: leaser.json("GET", "/v1/machines")["machines"][0]["draining"])
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(Client(url, leaser.token).json, "POST", "/v1/leases", json={"waitMs": 110_000})
        eventually_equal(demand, [1, 1])
        holder.json("POST", f"/v1/leases/{lease['id']}/renew", json={})
        assert holder.shell("cat ~/work") == "kept\n"
        holder.json("DELETE", f"/v1/leases/{lease['id']}")
        assert run("docker", "wait", old, timeout=START_LIMIT) == "0"
        new = start_pod("desktop", "--network-alias=desktops")
        assert new.startswith(waiting.result()["machine"])
