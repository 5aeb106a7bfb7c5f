# A desktop with no network but its own loopback:
#   docker compose -f compose.yaml -f compose.isolated.yaml up
# The API comes in through a Unix socket, which carries connections one way only and which the desktop never sees.

x-forwarder: &forwarder
  image: ${IMAGE:-deskhand}
  entrypoint: [tini, --, socat, -b262144]
  volumes: ["api-socket:/socket"]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  deskhand:
    network_mode: service:inside
    ports: !reset []

  # Owns the loopback, so that deskhand can restart without it. It listens on no port.
  inside:
    <<: *forwarder
    network_mode: none
    command: ["UNIX-LISTEN:/socket/api,fork,unlink-early,backlog=128", "TCP:127.0.0.1:8722,nodelay"]

  outside:
    <<: *forwarder
    command: ["TCP-LISTEN:8722,fork,reuseaddr,nodelay,backlog=128", "UNIX-CONNECT:/socket/api"]
    ports:
      - "127.0.0.1:${PORT:-8722}:8722"

volumes:
  api-socket:
