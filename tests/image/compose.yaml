# Laid over the real compose.yaml: a sibling web application, and a token as a mounted secret.
services:
  deskhand:
    secrets: [read_token]
  site:
    image: ${IMAGE}
    entrypoint: [python3, /sibling.py]
    volumes: ["./tests/image/sibling.py:/sibling.py:ro"]
    stop_signal: SIGKILL
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8000/posts"]

secrets:
  read_token:
    file: ${READ_TOKEN_SOURCE}
