# shellcheck shell=bash

# Prints a Dockerfile for the image without deskhand's binaries, on the base image $1.
desktop_stage() {
  echo "FROM $1"
  sed '1,/^FROM .* AS runtime$/d; /^COPY --from=build /d' docker/Dockerfile
}
