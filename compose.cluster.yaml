# Many desktops behind one address: docker compose -f compose.cluster.yaml up --detach --wait --scale desktop=5
name: deskhand-cluster

x-shared: &shared
  DESKHAND_TOKEN: ${DESKHAND_TOKEN:?all machines and gateways need the same token, so set one}
  DESKHAND_LEASE_TOKEN: ${DESKHAND_LEASE_TOKEN:-}
  DESKHAND_DRIVE_TOKEN: ${DESKHAND_DRIVE_TOKEN:-}
  DESKHAND_READ_TOKEN: ${DESKHAND_READ_TOKEN:-}
  # Ended sessions and snapshots outlive the desktops there. For a bucket, set s3://BUCKET and the variables below.
  DESKHAND_ARCHIVE: ${DESKHAND_ARCHIVE:-/archive}
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_ENDPOINT_URL:
  AWS_REGION:

x-container: &container
  image: ${IMAGE:-deskhand}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  desktop:
    <<: *container
    build:
      context: .
      dockerfile: docker/Dockerfile
    scale: 3
    environment:
      <<: *shared
      DESKHAND_SCREEN: ${DESKHAND_SCREEN:-}
      DESKHAND_TARGETS: ${DESKHAND_TARGETS:-}
      DESKHAND_ALLOW_HOSTS: ${DESKHAND_ALLOW_HOSTS:-}
      # With true, that list and each lease's is a boundary, and no longer only a guard.
      DESKHAND_ENFORCE_HOSTS: ${DESKHAND_ENFORCE_HOSTS:-}
      # Each desktop keeps its journal and snapshots in a numbered folder of the volume.
      DESKHAND_SHARED_DATA: "true"
      # The desktops share a network, and must not reach each other.
      DESKHAND_FIREWALL: "true"
    volumes:
      - data:/data
      - archive:/archive
    shm_size: 1gb
    # To start the desktop as its own user, and to stop it. NET_ADMIN sets up the firewall, and is then dropped.
    cap_add: [SETUID, SETGID, KILL, NET_ADMIN]

  gateway:
    <<: *container
    pull_policy: never
    command: [gateway]
    depends_on: [desktop]
    ports:
      - "127.0.0.1:${PORT:-8722}:8722"
    environment:
      <<: *shared
      # Docker's DNS gives one address for each container of the service.
      DESKHAND_MACHINES: desktop
    volumes:
      - archive:/archive
    # The archive is open to the group root.
    user: "65534:0"
    read_only: true

volumes:
  archive:
  data:
