# A server on the project's own network, which logs what reaches it.
services:
  witness:
    image: ${IMAGE}
    entrypoint:
      - sh
      - -c
      - socat -u UDP-RECV:53 STDOUT & exec socat -u TCP-LISTEN:8000,fork,reuseaddr STDOUT
    stop_signal: SIGKILL
    healthcheck:
      test: [CMD, sh, -c, "echo | socat -u STDIN TCP:127.0.0.1:8000"]
