# Lets gateways reach a bucket at a public address, as desktops already can.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: archive
  namespace: deskhand
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports:
        - {protocol: TCP, port: 443}
