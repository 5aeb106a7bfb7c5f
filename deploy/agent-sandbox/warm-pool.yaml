apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxWarmPool
metadata:
  name: deskhand
spec:
  replicas: 3
  sandboxTemplateRef:
    name: deskhand
