apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 70
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
      containers:
        - name: gateway
          image: deskhand
          imagePullPolicy: IfNotPresent
          args: [gateway]
          ports:
            - {name: http, containerPort: 8722}
          env:
            - {name: DESKHAND_MACHINES, value: desktops}
            - {name: DESKHAND_DRAIN_MS, value: "60000"}
            # Not under /run/secrets, which the image closes to all but root.
            - {name: DESKHAND_TOKEN_FILE, value: /etc/deskhand/tokens/token}
            - {name: DESKHAND_LEASE_TOKEN_FILE, value: /etc/deskhand/tokens/lease-token}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests: {cpu: 250m, memory: 64Mi}
            limits: {memory: 512Mi}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          # New connections keep coming until every node has heard that the pod is going.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/deskhand/tokens, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: deskhand-tokens, defaultMode: 0444}
---
apiVersion: v1
kind: Service
metadata:
  name: deskhand
spec:
  selector: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
  # Any gateway will do, but the one that made a lease needn't search for its token.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 8722, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: gateway}
