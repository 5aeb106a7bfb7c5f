apiVersion: v1
kind: Namespace
metadata:
  name: deskhand
  labels:
    # Not restricted: a desktop's service is root, so that the desktop can be another user.
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/warn: baseline
