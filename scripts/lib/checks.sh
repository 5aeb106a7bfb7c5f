# shellcheck shell=bash
# Runs checks to the end, so that one run shows everything that is wrong.

failed_checks=()

check() {
  local started=$SECONDS
  echo "== $*"
  "$@" || failed_checks+=("$*")
  echo "== $* took $((SECONDS - started)) s"
}

report_checks() {
  [ ${#failed_checks[@]} -gt 0 ] || return 0
  printf 'Failed: %s\n' "${failed_checks[@]}" >&2
  return 1
}
