# Needs the Secret deskhand-tokens, with the keys token and lease-token. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: deskhand
resources:
  - namespace.yaml
  - desktop.yaml
  - gateway.yaml
  - network-policy.yaml
