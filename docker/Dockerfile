ARG RUST_IMAGE=rust:1.95-trixie
ARG DEBIAN_IMAGE=debian:13-slim

# The manifests with empty sources: the layer that compiles dependencies is then rebuilt only when they change.
FROM ${DEBIAN_IMAGE} AS manifests
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY service service
RUN mkdir /manifests && cp --parents Cargo.toml Cargo.lock service/*/Cargo.toml /manifests
WORKDIR /manifests
RUN for crate in service/*; do mkdir "$crate/src" && touch "$crate/src/lib.rs"; done \
 && rm service/main/src/lib.rs && echo 'fn main() {}' > service/main/src/main.rs

FROM ${RUST_IMAGE} AS build
COPY docker/build-packages.txt /
RUN apt-get update && xargs -a /build-packages.txt apt-get install -y --no-install-recommends
WORKDIR /src
COPY --from=manifests /manifests .
RUN cargo build --release --locked --package deskhand && rm -r service
COPY service service
RUN find service -name '*.rs' -exec touch {} + \
 && cargo build --release --locked --package deskhand \
 && mv target/release/deskhand target/release/deskhand-media / && rm -r target

# scripts/lib/image.sh takes this stage by itself, up to its last line.
FROM ${DEBIAN_IMAGE} AS runtime
COPY docker/dpkg-excludes /etc/dpkg/dpkg.cfg.d/deskhand
COPY docker/packages.txt docker/without-mesa /usr/share/deskhand/
# Debian 13's Adwaita has dropped icons that XFCE's menus use. Older releases have no legacy package, and need none.
# The package novnc would bring Node.js and Python, so only its scripts are taken.
RUN apt-get update && /usr/share/deskhand/without-mesa \
 && DEBIAN_FRONTEND=noninteractive xargs -a /usr/share/deskhand/packages.txt \
      apt-get install -y --no-install-recommends adwaita-icon-theme-legacy curl nftables privoxy procps tini \
      libavcodec61 libavformat61 libswscale8 \
 && apt-get download novnc && dpkg-deb --fsys-tarfile novnc_*.deb \
      | tar -x ./usr/share/novnc/core ./usr/share/novnc/vendor ./usr/share/doc/novnc/copyright && rm novnc_*.deb \
 && apt-get clean && rm -r /var/lib/apt/lists/*

# A layer keeps times in whole seconds. A cache that knows finer ones looks stale, and each program then scans all fonts.
RUN find /usr/share/fonts /usr/local/share/fonts -type d -printf '%p --date=@%Ts\n' | LC_ALL=C sort -r | xargs -L1 touch \
 && fc-cache --force --system-only

# /data is open so that any --user can start; the service closes it before the desktop starts.
# /archive is shared with gateways through its group, and closed to the desktop.
# /run/secrets is closed because mounted secrets are often readable by all.
RUN useradd --uid 1000 --user-group --shell /bin/bash --create-home desktop \
 && install -d -m 0777 /data \
 && install -d -m 0770 /archive \
 && install -d -m 0700 /run/secrets \
 && install -d -m 1777 /tmp/.X11-unix \
 && install -d /etc/deskhand/template /etc/deskhand/hooks \
 && find / -xdev -type f -perm /6000 -exec chmod ug-s {} +
# Harbor's fixed paths. They lead to where the desktop's user can write on a read-only root, and a reset empties.
RUN for name in logs tests solution installed-agent runtime; do ln -s "/tmp/harbor/$name" "/$name"; done
COPY LICENSE-* /usr/share/doc/deskhand/

ENV DESKHAND_LISTEN=0.0.0.0:8722 \
    DESKHAND_DATA=/data \
    DESKHAND_USER=desktop \
    DESKHAND_DEDICATED=true \
    DESKHAND_TEMP=/tmp \
    DESKHAND_TEMPLATE=/etc/deskhand/template \
    DESKHAND_HOOKS=/etc/deskhand/hooks \
    LANG=C.UTF-8
EXPOSE 8722
HEALTHCHECK --interval=2s --timeout=5s --start-period=60s --retries=10 \
  CMD curl -fsS --noproxy '*' -o /dev/null "http://127.0.0.1:${DESKHAND_LISTEN##*:}/readyz"
ENTRYPOINT ["tini", "-s", "--", "deskhand"]
CMD ["serve"]

# Last, so that a change to the code rebuilds only this layer.
COPY --from=build /deskhand /deskhand-media /usr/local/bin/
