# Only gateways reach a desktop. A desktop reaches DNS and public addresses: no other desktop, and nothing private.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: desktop
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: desktop}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
      ports:
        - {protocol: TCP, port: 8722}
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - {protocol: TCP, port: 8722}
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: desktop}
      ports:
        - {protocol: TCP, port: 8722}
