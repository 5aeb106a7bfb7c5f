# shellcheck shell=bash
# Long steps that say how they are getting on, and keep their own output in a log.

log=$(mktemp -t deskhand.XXXXXX)
# Without job control, a job ignores Ctrl+C. With it, each job is a process group that can be ended whole.
set -m
trap clean_up EXIT

# The log stays only after a failure.
clean_up() {
  local status=$? job
  for job in $(jobs -p); do kill -- "-$job" 2>/dev/null || true; done
  [ $status != 0 ] || rm "$log"
}

elapsed() {
  printf '%d:%02d' $((SECONDS / 60)) $((SECONDS % 60))
}

# Runs the command after the title $1. Every 30 seconds it repeats the command's latest line. A failure ends the script.
step() {
  local job next=$((SECONDS + 30))
  echo "[$(elapsed)] $1"
  "${@:2}" </dev/null >>"$log" 2>&1 &
  job=$!
  while kill -0 $job 2>/dev/null; do
    sleep 0.2
    if ((SECONDS >= next)); then
      next=$((SECONDS + 30))
      echo "[$(elapsed)]   $(sed $'s/\e\\[[0-9;]*m//g; s/^ *//' "$log" | grep . | tail -n 1 | cut -c 1-100)"
    fi
  done
  wait $job && return
  tail -n 30 "$log" >&2
  echo "[$(elapsed)] That step failed. The full output is in $log." >&2
  exit 1
}
