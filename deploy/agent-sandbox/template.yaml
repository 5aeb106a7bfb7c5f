apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxTemplate
metadata:
  name: deskhand
spec:
  # A router that is given only a sandbox's name looks it up in DNS, where it is only if it has a Service.
  service: true
  networkPolicy:
    ingress:
      # The Python router, and the Go one. Keep only the namespace that yours runs in.
      - from:
          - namespaceSelector: &router-namespaces
              matchExpressions:
                - {key: kubernetes.io/metadata.name, operator: In, values: [agent-sandbox-system, default, deskhand]}
            podSelector:
              matchLabels: {app: sandbox-router}
          - namespaceSelector: *router-namespaces
            podSelector:
              matchLabels: {app.kubernetes.io/name: sandbox-router}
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
  podTemplate:
    metadata:
      # Not "desktop": a gateway must not lease out what a claim owns.
      labels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: sandbox}
    # The pod of ../base/desktop.yaml, but it waits for no lease: whoever deletes a claim is done with it.
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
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
