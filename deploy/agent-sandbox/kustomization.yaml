# Needs agent-sandbox with its extensions, and the Secret deskhand-tokens. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: deskhand
resources:
  - template.yaml
  - warm-pool.yaml
