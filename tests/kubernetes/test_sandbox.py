"""deploy/agent-sandbox. Its policy is judged by the API server's own matching of labels."""

import json

import pytest

from harness.contract import ROOT
from harness.waiting import eventually
from kubernetes.objects import rendered

# The pods' labels in agent-sandbox's clients/python/agentic-sandbox-client/sandbox-router and sandbox-router/deploy.
LABELS = {
    "python-router": {"app": "sandbox-router"},
    "go-router": {"app.kubernetes.io/name": "sandbox-router", "app.kubernetes.io/component": "sandbox-router"},
    "other": {"app": "other", "app.kubernetes.io/name": "other"},
}
# Its releases have put the routers in either of the first two.
ROUTER_NAMESPACES = ["agent-sandbox-system", "default", "deskhand"]


@pytest.fixture(scope="module")
def template(kubectl):
    objects = rendered(kubectl, ROOT / "deploy/agent-sandbox")
    name = objects["SandboxWarmPool", "deskhand"]["spec"]["sandboxTemplateRef"]["name"]
    return objects["SandboxTemplate", name]["spec"]


def as_option(selector):
    terms = [f"{name}={value}" for name, value in selector.get("matchLabels", {}).items()]
    for it in selector.get("matchExpressions", []):
        terms.append(f"{it['key']} {it['operator'].lower()} ({','.join(it['values'])})")
    return f"--selector={','.join(terms)}"


def test_the_template_holds_the_bases_pod_without_its_wait_for_a_lease(kubectl, template):
    base = rendered(kubectl, ROOT / "deploy/base")
    pod = base["Deployment", "desktop"]["spec"]["template"]["spec"]
    del pod["terminationGracePeriodSeconds"]
    pod["containers"][0]["env"] = [it for it in pod["containers"][0]["env"] if it["name"] != "DESKHAND_DRAIN_MS"]
    assert template["podTemplate"]["spec"] == pod
    assert template["networkPolicy"]["egress"] == base["NetworkPolicy", "desktop"]["spec"]["egress"]


def test_a_sandbox_gets_the_service_that_routers_look_up(template):
    assert template["service"] is True


def test_the_policy_admits_both_routers_and_no_other_pod(kubectl, base, template):
    def create(kind, metadata, spec, *options, version="v1"):
        document = json.dumps({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec})
        return kubectl("create", "--validate=strict", "--filename=-", "--output=json", *options, input=document)

    def selected(kind, selector, *options):
        listed = json.loads(kubectl("get", kind, as_option(selector), "--output=json", *options))
        return [it["metadata"]["name"] for it in listed["items"]]

    for namespace in ["agent-sandbox-system", "elsewhere"]:
        kubectl("create", "namespace", namespace)
    for namespace in [*ROUTER_NAMESPACES, "elsewhere"]:
        eventually(lambda namespace=namespace: kubectl("get", "serviceaccount/default", f"--namespace={namespace}"))
        for name, labels in LABELS.items():
            metadata = {"name": name, "namespace": namespace, "labels": labels}
            create("Pod", metadata, {"containers": [{"name": "main", "image": "none"}]})

    # As agent-sandbox's controller makes it of the template.
    spec = {"podSelector": {}, "policyTypes": ["Ingress", "Egress"], **template["networkPolicy"]}
    policy = create("NetworkPolicy", {"name": "sandbox"}, spec, "--dry-run=server", version="networking.k8s.io/v1")
    admitted = {
        (namespace, pod, port["port"])
        for rule in json.loads(policy)["spec"]["ingress"]
        for source in rule["from"]
        for namespace in (
            selected("namespaces", source["namespaceSelector"]) if "namespaceSelector" in source else ["deskhand"]
        )
        for pod in selected("pods", source.get("podSelector", {}), f"--namespace={namespace}")
        for port in rule["ports"]
    }
    port = template["podTemplate"]["spec"]["containers"][0]["ports"][0]["containerPort"]
    assert admitted == {(it, router, port) for it in ROUTER_NAMESPACES for router in ["python-router", "go-router"]}
