# shellcheck shell=bash
# Shared by the scripts, which source it from the repository's root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/deskhand
venv=${VENV:-$PWD/.venv}
harbor_venv=$cache/harbor
# shellcheck disable=SC2034
target=${CARGO_TARGET_DIR:-$PWD/target}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  as_root apt-get update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

need_rust() {
  command -v cargo >/dev/null && return
  echo "Rust is missing. Install it from https://rustup.rs." >&2
  return 1
}

# Installs the packages that the named files list, one a line.
need_listed_packages() {
  local packages
  mapfile -t packages < <(cat "$@")
  need_packages "${packages[@]}"
}

# Brings the virtual environment up to date with the named requirements files. Python compiles the few
# modules that are used when it first imports them.
need_python() {
  need_packages python3-venv
  [ -x "$venv/bin/pip" ] || /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --no-compile "${@/#/--requirement=}"
}

# Prints the folder with the programs of a conda-forge package, given as NAME or NAME=VERSION.
conda_package() {
  local prefix=$cache/${1/=/-}
  if [ ! -d "$prefix/bin" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "${1%=*} is missing. Install it, or micromamba to fetch it." >&2
      return 1
    fi
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1" >&2 || return
  fi
  echo "$prefix/bin"
}

# Runs conda-forge's build of a program that is named as its package is.
from_conda() {
  local folder
  folder=$(conda_package "$1") && "$folder/${1%=*}" "${@:2}"
}

# Harbor needs Python 3.12, so it has an environment of its own. The tests find it in TEST_HARBOR.
need_harbor() {
  local folder
  if [ ! -x "$harbor_venv/bin/pip" ]; then
    folder=$(conda_package python=3.12) || return
    "$folder/python" -m venv "$harbor_venv"
  fi
  "$harbor_venv/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement tests/harbor_extra/requirements.txt
  export TEST_HARBOR=$harbor_venv/bin/harbor HARBOR_TELEMETRY=0 LITELLM_LOCAL_MODEL_COST_MAP=True
}

# Compose v2: Docker's plugin, or else conda-forge's build.
compose() {
  if docker compose version >/dev/null 2>&1; then docker compose "$@"; else from_conda docker-compose "$@"; fi
}
