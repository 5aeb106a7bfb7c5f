ARG BASE_IMAGE=deskhand
FROM ${BASE_IMAGE}
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libreoffice-calc libreoffice-gtk3 libreoffice-writer python3 \
 && apt-get clean && rm -r /var/lib/apt/lists/*
COPY home/ /etc/deskhand/template/
COPY programs/ /opt/suite/
ENV PATH=/opt/suite:$PATH DESKHAND_LABELS=suite=example
# On a crowded host, LibreOffice's start outlasts the usual cap on a wait.
ENV DESKHAND_MAX_DURATION_MS=120000
