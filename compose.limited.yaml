# A desktop that can reach only the hosts that you list, whatever runs on it:
#   DESKHAND_ALLOW_HOSTS=web,*.shop.test docker compose -f compose.yaml -f compose.limited.yaml up
services:
  deskhand:
    environment:
      DESKHAND_ENFORCE_HOSTS: "true"
    # It sets up the packet filter, and is then dropped.
    cap_add: [NET_ADMIN]
