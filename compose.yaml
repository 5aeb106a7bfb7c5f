services:
  deskhand:
    image: ${IMAGE:-deskhand}
    build:
      context: .
      dockerfile: docker/Dockerfile
    ports:
      - "127.0.0.1:${PORT:-8722}:8722"
    environment:
      DESKHAND_TOKEN: ${DESKHAND_TOKEN:-}
      DESKHAND_TOKEN_FILE: ${DESKHAND_TOKEN_FILE:-}
      DESKHAND_DRIVE_TOKEN: ${DESKHAND_DRIVE_TOKEN:-}
      DESKHAND_DRIVE_TOKEN_FILE: ${DESKHAND_DRIVE_TOKEN_FILE:-}
      DESKHAND_READ_TOKEN: ${DESKHAND_READ_TOKEN:-}
      DESKHAND_READ_TOKEN_FILE: ${DESKHAND_READ_TOKEN_FILE:-}
      DESKHAND_LEASE_TOKEN: ${DESKHAND_LEASE_TOKEN:-}
      DESKHAND_LEASE_TOKEN_FILE: ${DESKHAND_LEASE_TOKEN_FILE:-}
      DESKHAND_NAME: ${DESKHAND_NAME:-}
      DESKHAND_SCREEN: ${DESKHAND_SCREEN:-}
      DESKHAND_TARGETS: ${DESKHAND_TARGETS:-}
      DESKHAND_ALLOW_HOSTS: ${DESKHAND_ALLOW_HOSTS:-}
      DESKHAND_ACCESS: ${DESKHAND_ACCESS:-}
      DESKHAND_ALLOW: ${DESKHAND_ALLOW:-}
      DESKHAND_ASK: ${DESKHAND_ASK:-}
      DESKHAND_DENY: ${DESKHAND_DENY:-}
      DESKHAND_CAPTCHA: ${DESKHAND_CAPTCHA:-}
    volumes:
      - data:/data
      - home:/home/desktop
    shm_size: 1gb
    cap_drop: [ALL]
    # To start the desktop as its own user, and to stop it.
    cap_add: [SETUID, SETGID, KILL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  data:
  home:
