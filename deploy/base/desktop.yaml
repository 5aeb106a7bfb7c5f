apiVersion: apps/v1
kind: Deployment
metadata:
  name: desktop
spec:
  replicas: 3
  # An old desktop is told to go only once a new one is ready.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: desktop}
  template:
    metadata:
      labels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: desktop}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # DESKHAND_DRAIN_MS, and two minutes for the stop itself.
      terminationGracePeriodSeconds: 3720
      securityContext:
        # No fsGroup: it would open the tokens to a group.
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: desktop
          image: deskhand
          imagePullPolicy: IfNotPresent
          ports:
            - {name: http, containerPort: 8722}
          env:
            # How long a pod that is told to go waits for its lease to end.
            - {name: DESKHAND_DRAIN_MS, value: "3600000"}
            - {name: DESKHAND_TOKEN_FILE, value: /run/secrets/deskhand/token}
            - {name: DESKHAND_LEASE_TOKEN_FILE, value: /run/secrets/deskhand/lease-token}
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              # To start the desktop as its own user, and to stop it.
              add: [SETUID, SETGID, KILL]
          resources:
            requests: {cpu: 250m, memory: 768Mi, ephemeral-storage: 1Gi}
            limits: {memory: 2Gi, ephemeral-storage: 16Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          # A reset fails this for a moment, so only a longer failure counts.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - {name: tokens, mountPath: /run/secrets/deskhand, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: home, mountPath: /home/desktop}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: tokens
          secret: {secretName: deskhand-tokens, defaultMode: 0400}
        - {name: data, emptyDir: {}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
---
# Its name has one address for each desktop, which is how gateways find them.
apiVersion: v1
kind: Service
metadata:
  name: desktops
spec:
  clusterIP: None
  # Gateways judge readiness themselves. A desktop that is being reset, or is terminating, still has its lease and its journal.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: desktop}
  ports:
    - {name: http, port: 8722, targetPort: http}
