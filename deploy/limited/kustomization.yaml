# ../base, with desktops that can reach only the listed hosts, whatever runs on them. See docs/network.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - target: {kind: Deployment, name: desktop}
    patch: |
      # Put your hosts here. With an empty value, only a lease's allowHosts limits its desktop.
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: DESKHAND_ALLOW_HOSTS, value: localhost}}
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: DESKHAND_ENFORCE_HOSTS, value: "true"}}
      # It sets up the packet filter in the pod's own network namespace, and is then dropped.
      - {op: add, path: /spec/template/spec/containers/0/securityContext/capabilities/add/-, value: NET_ADMIN}
  # The baseline standard forbids NET_ADMIN.
  - target: {kind: Namespace, name: deskhand}
    patch: |
      - {op: replace, path: /metadata/labels/pod-security.kubernetes.io~1enforce, value: privileged}
      - {op: replace, path: /metadata/labels/pod-security.kubernetes.io~1warn, value: privileged}
