"""etcd, kube-apiserver and kube-controller-manager on loopback, with no node."""

import contextlib
import json
import os
import secrets
import subprocess

import pytest

from harness.contract import ROOT
from harness.ports import free_ports
from harness.waiting import eventually, eventually_equal
from kubernetes.objects import components, items


@pytest.fixture(scope="session")
def kubectl(tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex(16)
    store, peers, port = free_ports(3)
    config, key = folder / "kubeconfig", folder / "accounts.key"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "apiserver.crt")}
    contents = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "deskhand"}}],
    }
    config.write_text(json.dumps(contents))

    def kubectl(*arguments, input=None):
        command = ["kubectl", f"--kubeconfig={config}", f"--cache-dir={folder}/cache", "--warnings-as-errors"]
        done = subprocess.run([*command, *arguments], input=input, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with contextlib.ExitStack() as stack:

        def start(program, **flags):
            command = [program, *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items())]
            log = stack.enter_context((folder / f"{program}.log").open("w"))
            process = stack.enter_context(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
            stack.callback(process.kill)

        environment = {"PATH": os.environ["PATH"]}
        store_url, peer_url = f"http://127.0.0.1:{store}", f"http://127.0.0.1:{peers}"
        start(
            "etcd",
            data_dir=folder / "etcd",
            listen_client_urls=store_url,
            advertise_client_urls=store_url,
            listen_peer_urls=peer_url,
            initial_advertise_peer_urls=peer_url,
            initial_cluster=f"default={peer_url}",
        )
        start(
            "kube-apiserver",
            etcd_servers=store_url,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            endpoint_reconciler_type="none",
            secure_port=port,
            cert_dir=folder,
            token_auth_file=folder / "tokens.csv",
            authorization_mode="RBAC",
            service_cluster_ip_range="10.96.0.0/24",
            service_account_issuer="https://127.0.0.1",
            service_account_key_file=key,
            service_account_signing_key_file=key,
        )
        eventually(lambda: kubectl("get", "--raw=/readyz") == "ok", limit=120)
        controllers = "deployment,endpointslice,replicaset,serviceaccount"
        start("kube-controller-manager", kubeconfig=config, controllers=controllers, leader_elect=False, secure_port=0)
        yield kubectl


@pytest.fixture(scope="module")
def base(kubectl):
    """deploy/base with its five pods, which are removed after each file's tests."""
    kubectl("apply", "--validate=strict", "--kustomize", ROOT / "deploy/base")
    eventually_equal(lambda: components(kubectl), ["desktop"] * 3 + ["gateway"] * 2, limit=90)
    yield

    def remove():
        kubectl("delete", "deployments,replicasets", "--all")
        kubectl("delete", "pods", "--all", "--grace-period=0", "--force")
        return not items(kubectl, "deployments,replicasets,pods")

    eventually(remove)
