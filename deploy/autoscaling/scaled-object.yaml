apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: desktop
  namespace: deskhand
spec:
  scaleTargetRef:
    name: desktop
  # Not 0: a gateway with no desktop and no archive is not ready, so no lease would get to wait.
  minReplicaCount: 1
  maxReplicaCount: 50
  triggers:
    - type: prometheus
      metadata:
        # Put your Prometheus here.
        serverAddress: http://prometheus.monitoring:9090
        # Each gateway has its own queue, and all of them see the same machines.
        query: >-
          sum(deskhand_gateway_leases_waiting{job="deskhand"})
          + max(deskhand_gateway_machines{job="deskhand", state="leased"})
        # Leases for each desktop, which keeps a fifth of them free.
        threshold: "0.8"
        # Missing metrics would otherwise count as no demand.
        ignoreNullValues: "false"
