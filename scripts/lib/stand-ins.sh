# shellcheck shell=bash
# Local stand-ins for the Dockerfile's base images, for a machine that reaches packages but no image registry.

debian_base=$(sed -n 's/^ARG DEBIAN_IMAGE=//p' docker/Dockerfile)
debian_stand_in=deskhand-stand-in/debian:13

has_image() {
  docker image inspect "$1" >/dev/null 2>&1
}

pull_debian_base() {
  has_image "$debian_base" || timeout 120 docker pull "$debian_base"
}

make_debian_stand_in() {
  has_image "$debian_stand_in" && return
  need_packages debootstrap debian-archive-keyring
  local root
  root=$(mktemp -d)
  as_root debootstrap --variant=minbase trixie "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
  as_root chmod 755 "$root"
  as_root tar -C "$root" --exclude='./var/cache/apt/archives/*.deb' --exclude='./var/lib/apt/lists/*_*' \
    --exclude='./dev/*' -c . |
    docker import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$debian_stand_in"
  as_root rm -rf --one-file-system "$root"
}

rust_stand_in() {
  echo "deskhand-stand-in/rust:$(rustc --version | cut -d' ' -f2)"
}

# Debian with this machine's Rust toolchain and CA certificates.
make_rust_stand_in() {
  has_image "$(rust_stand_in)" && return
  local context sysroot
  context=$(mktemp -d)
  sysroot=$(rustc --print sysroot)
  mkdir -p "$context/rust/bin"
  cp "$sysroot"/bin/{cargo,rustc} "$context/rust/bin"
  cp -a "$sysroot/lib" "$context/rust"
  cp /etc/ssl/certs/ca-certificates.crt "$context"
  cat >"$context/Dockerfile" <<EOF
FROM $debian_stand_in
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev && apt-get clean
COPY rust /usr/local
COPY ca-certificates.crt /etc/ssl/certs/
EOF
  docker build --network host --tag "$(rust_stand_in)" "$context"
  rm -rf "$context"
}
