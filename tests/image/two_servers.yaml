# Two web servers on the project's own network, which log what reaches them.
x-server: &server
  image: ${IMAGE}
  entrypoint:
    - sh
    - -c
    - |
      printf 'HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\nServed' >/tmp/page
      socat -u UDP-RECV:8000 STDOUT &
      exec socat TCP-LISTEN:8000,fork,reuseaddr 'SYSTEM:sed -u "/^.$$/q" >&2; cat /tmp/page'
  stop_signal: SIGKILL
  healthcheck:
    test: [CMD, curl, -fsS, "http://127.0.0.1:8000/"]

services:
  shop: *server
  other: *server
