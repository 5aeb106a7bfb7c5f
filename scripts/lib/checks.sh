# shellcheck shell=bash
# Runs checks to the end, so that one run shows everything that is wrong.

failed_checks=()
last_words=()

check() {
  local started=$SECONDS output
  output=$(mktemp)
  echo "== $*"
  if ! "$@" 2>&1 | tee "$output"; then
    failed_checks+=("$*")
    last_words+=("$(tail --lines=100 "$output" | cut --characters=-300)")
  fi
  rm "$output"
  echo "== $* took $((SECONDS - started)) s"
}

# Repeats how each failed check ended, because a log that is cut short keeps only its end.
report_checks() {
  local index
  [ ${#failed_checks[@]} -gt 0 ] || return 0
  for index in "${!failed_checks[@]}"; do
    printf '== The end of %s\n%s\n' "${failed_checks[index]}" "${last_words[index]}" >&2
  done
  printf 'Failed: %s\n' "${failed_checks[@]}" >&2
  return 1
}
