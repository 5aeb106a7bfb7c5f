"""What the controllers do in a rollout. The test stands in for the kubelet, and says when a pod is ready."""

import itertools
import json

from harness.waiting import eventually, eventually_equal
from kubernetes.objects import COMPONENT, items

ADDRESSES = (f"192.0.2.{number}" for number in itertools.count(1))


def desktops(kubectl):
    return {it["metadata"]["name"]: it for it in items(kubectl, "pods", {COMPONENT: "desktop"})}


def start(kubectl, name):
    binding = {"apiVersion": "v1", "kind": "Binding", "metadata": {"name": name}, "target": {"name": "node"}}
    kubectl(
        "create", f"--raw=/api/v1/namespaces/deskhand/pods/{name}/binding", "--filename=-", input=json.dumps(binding)
    )
    address = next(ADDRESSES)
    status = {"phase": "Running", "podIP": address, "podIPs": [{"ip": address}]}
    status["conditions"] = [{"type": "Ready", "status": "True"}]
    kubectl("patch", "pod", name, "--subresource=status", f"--patch={json.dumps({'status': status})}")


def endpoints(kubectl):
    """DNS answers with those that are ready."""
    slices = items(kubectl, "endpointslices", {"kubernetes.io/service-name": "desktops"})
    return {it["targetRef"]["name"]: it["conditions"] for part in slices for it in part["endpoints"] or []}


def test_an_old_desktop_goes_only_for_a_ready_one_and_stays_in_dns_for_as_long_as_it_drains(kubectl, base):
    def terminating():
        return [pod for pod in desktops(kubectl).values() if "deletionTimestamp" in pod["metadata"]]

    def progress():
        status = json.loads(kubectl("get", "deployment/desktop", "--output=json"))["status"]
        return status.get("updatedReplicas"), status.get("availableReplicas")

    old = set(desktops(kubectl))
    for name in old:
        start(kubectl, name)
    eventually_equal(progress, (3, 3))

    kubectl("rollout", "restart", "deployment/desktop")
    eventually_equal(progress, (1, 3))
    assert terminating() == []
    (new,) = set(desktops(kubectl)) - old
    start(kubectl, new)

    (pod,) = eventually(terminating)
    name = pod["metadata"]["name"]
    assert name in old
    eventually_equal(lambda: endpoints(kubectl)[name], {"ready": True, "serving": True, "terminating": True})
    variables = {it["name"]: it["value"] for it in pod["spec"]["containers"][0]["env"]}
    assert pod["metadata"]["deletionGracePeriodSeconds"] * 1000 > int(variables["DESKHAND_DRAIN_MS"]) > 0
