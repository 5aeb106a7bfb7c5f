# Scales the desktops by the leases that are held or waiting. See docs/kubernetes.md.
# Needs KEDA, a Prometheus with the job in prometheus.yaml, and the Secret deskhand-metrics with the key token.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - gateways.yaml
  - scaled-object.yaml
patches:
  # Each apply would otherwise undo the autoscaler's work.
  - target: {kind: Deployment, name: desktop}
    patch: |
      - {op: remove, path: /spec/replicas}
  # Only the gateways get this token, so no desktop shows its screen to it.
  - target: {kind: Deployment, name: gateway}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: DESKHAND_READ_TOKEN, valueFrom: {secretKeyRef: {name: deskhand-metrics, key: token}}}
