# Its name has one address for each gateway. Each counts only the leases that wait at it, so Prometheus has to ask them all.
apiVersion: v1
kind: Service
metadata:
  name: gateways
  namespace: deskhand
spec:
  clusterIP: None
  # A gateway may be unready while no desktop answers, and leases still wait at it.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
  ports:
    - {name: http, port: 8722, targetPort: http}
