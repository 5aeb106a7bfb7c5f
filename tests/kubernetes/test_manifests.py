"""What the API server makes of deploy/. It refuses unknown fields, and a warning fails the test."""

import json

import pytest

from harness.contract import ROOT
from harness.waiting import eventually_equal
from kubernetes.objects import COMPONENT, components, items, named

pytestmark = pytest.mark.usefixtures("base")


def test_admitted_pods_have_no_service_account_token(kubectl):
    for pod in items(kubectl, "pods"):
        assert {kind for volume in pod["spec"]["volumes"] for kind in volume} <= {"name", "secret", "emptyDir"}


def test_only_root_can_read_a_desktops_tokens(kubectl):
    pod = items(kubectl, "pods", {COMPONENT: "desktop"})[0]["spec"]
    assert [volume["secret"]["defaultMode"] for volume in pod["volumes"] if "secret" in volume] == [0o400]
    assert "fsGroup" not in pod["securityContext"]


def test_the_gateway_meets_the_restricted_standard_and_the_desktop_does_not(kubectl):
    kubectl("create", "namespace", "strict")
    kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/warn=restricted")

    def admit(name):
        deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "namespace": "strict"}}
        deployment["spec"] = named(kubectl, "deployment", name)
        kubectl("create", "--dry-run=server", "--filename=-", input=json.dumps(deployment))

    admit("gateway")
    with pytest.raises(AssertionError, match="runAsUser=0"):
        admit("desktop")


def test_services_and_policies_select_the_pods_that_they_are_for(kubectl):
    desktops, gateways = ["desktop"] * 3, ["gateway"] * 2
    variables = named(kubectl, "deployment", "gateway")["template"]["spec"]["containers"][0]["env"]
    headless = named(kubectl, "service", next(it["value"] for it in variables if it["name"] == "DESKHAND_MACHINES"))
    assert (headless["clusterIP"], components(kubectl, headless["selector"])) == ("None", desktops)
    assert components(kubectl, named(kubectl, "service", "deskhand")["selector"]) == gateways

    policy = named(kubectl, "networkpolicy", "desktop")
    assert components(kubectl, policy["podSelector"]["matchLabels"]) == desktops
    sources = [source for rule in policy["ingress"] for source in rule["from"]]
    assert [components(kubectl, source["podSelector"]["matchLabels"]) for source in sources] == [gateways]


def test_the_limited_variant_is_admitted_with_what_its_packet_filter_needs(kubectl):
    kubectl("apply", "--validate=strict", "--kustomize", ROOT / "deploy/limited")

    def is_limited(pod):
        (container,) = pod["spec"]["containers"]
        is_enforced = {"name": "DESKHAND_ENFORCE_HOSTS", "value": "true"} in container["env"]
        return is_enforced and "NET_ADMIN" in container["securityContext"]["capabilities"]["add"]

    eventually_equal(lambda: any(map(is_limited, items(kubectl, "pods", {COMPONENT: "desktop"}))), True, limit=90)
