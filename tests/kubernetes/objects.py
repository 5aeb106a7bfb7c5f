"""Reading the API server's objects, and Kustomize's."""

import json

import yaml

COMPONENT = "app.kubernetes.io/component"


def items(kubectl, kind, selector=None):
    labels = ",".join(f"{name}={value}" for name, value in (selector or {}).items())
    return json.loads(kubectl("get", kind, "--output=json", f"--selector={labels}"))["items"]


def components(kubectl, selector=None):
    return sorted(pod["metadata"]["labels"][COMPONENT] for pod in items(kubectl, "pods", selector))


def named(kubectl, kind, name):
    return json.loads(kubectl("get", kind, name, "--output=json"))["spec"]


def rendered(kubectl, folder):
    return {(it["kind"], it["metadata"]["name"]): it for it in yaml.safe_load_all(kubectl("kustomize", folder))}
