"""deploy/archive and deploy/autoscaling, each added to a kustomization as the manual says."""

import json
import os

import pytest
import yaml

from harness.contract import ROOT
from harness.waiting import eventually_equal
from kubernetes.objects import components, rendered
from kubernetes.prometheus import scraping, stand_in

GATEWAYS = ["gateway"] * 2
(JOB,) = yaml.safe_load((ROOT / "deploy/autoscaling/prometheus.yaml").read_text())["scrape_configs"]


@pytest.fixture
def admitted(kubectl, base, tmp_path):
    """Gives the specs of a kustomization, once the API server has taken all but KEDA's object."""

    def build(resource, *names):
        paths = [os.path.relpath(ROOT / "deploy" / name, tmp_path) for name in [resource, *names]]
        (tmp_path / "kustomization.yaml").write_text(json.dumps({"resources": paths[:1], "components": paths[1:]}))
        objects = rendered(kubectl, tmp_path)
        namespaces = {it["metadata"].get("namespace") for it in objects.values() if it["kind"] != "Namespace"}
        assert namespaces == {"deskhand"}
        known = yaml.safe_dump_all(it for it in objects.values() if it["kind"] != "ScaledObject")
        kubectl("apply", "--validate=strict", "--dry-run=server", "--filename=-", input=known)
        return {key: it.get("spec") for key, it in objects.items()}

    return build


def container(specs, name):
    return specs["Deployment", name]["template"]["spec"]["containers"][0]


def test_the_archive_gives_both_its_secret_and_gateways_a_way_to_public_addresses_only(kubectl, admitted):
    specs = admitted("base", "archive", "autoscaling")
    for name in ["desktop", "gateway"]:
        assert container(specs, name)["envFrom"] == [{"secretRef": {"name": "deskhand-archive"}}]
    policy = specs["NetworkPolicy", "archive"]
    assert components(kubectl, policy["podSelector"]["matchLabels"]) == GATEWAYS
    public = specs["NetworkPolicy", "desktop"]["egress"][-1]
    assert policy["egress"] == [public | {"ports": [{"protocol": "TCP", "port": 443}]}]


def test_prometheus_finds_every_gateway_and_its_token_is_for_no_desktop(kubectl, admitted):
    specs = admitted("base", "autoscaling")
    (name,) = JOB["dns_sd_configs"][0]["names"]
    service = specs["Service", name.removesuffix(".deskhand.svc.cluster.local")]
    assert (service["clusterIP"], components(kubectl, service["selector"])) == ("None", GATEWAYS)
    holders = [it for it in ["desktop", "gateway"] if "deskhand-metrics" in json.dumps(container(specs, it))]
    assert holders == ["gateway"]


def test_the_autoscalers_query_counts_each_lease_once(admitted, tmp_path):
    specs = admitted("base", "autoscaling")
    scaler = specs["ScaledObject", "desktop"]
    assert "replicas" not in specs["Deployment", scaler["scaleTargetRef"]["name"]]
    machines = {'deskhand_gateway_machines{state="leased"}': 3, 'deskhand_gateway_machines{state="unready"}': 20}
    with (
        stand_in(machines | {"deskhand_gateway_leases_waiting": 2}) as one,
        stand_in(machines | {"deskhand_gateway_leases_waiting": 5}) as other,
        scraping(JOB, [one, other], tmp_path) as evaluate,
    ):
        eventually_equal(lambda: evaluate(scaler["triggers"][0]["metadata"]["query"]), [2 + 5 + 3])
