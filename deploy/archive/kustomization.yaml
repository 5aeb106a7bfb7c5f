# Keeps ended sessions and snapshots in a bucket. Needs the Secret deskhand-archive. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network-policy.yaml
patches:
  - target: {kind: Deployment, name: desktop|gateway}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom, value: [{secretRef: {name: deskhand-archive}}]}
