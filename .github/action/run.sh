#!/usr/bin/env bash
# Runs `pullwright action` with the Action's inputs, and turns its outcome into the job's result.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# give VARIABLE VALUE. An empty input leaves what the job's `env` has set.
give() {
  if [[ -n $2 ]]; then export "$1=$2"; fi
}

list() {
  printf '%s\n' "$1" | tr , '\n' | sed 's/^[[:space:]]*//; s/[[:space:]]*$//; /^$/d' | paste -s -d , -
}

# Ubuntu 24.04 denies user namespaces. The sandbox holds without them, but then has no terminals, /dev/shm or UDP.
# The setting is the whole machine's, so it changes only on one that GitHub throws away after the job.
allow_namespaces() {
  local setting=apparmor_restrict_unprivileged_userns
  [[ ${RUNNER_ENVIRONMENT:-} == github-hosted && -z ${ACT:-} ]] || return 0
  [[ $(cat /proc/sys/kernel/$setting 2>/dev/null) == 1 ]] || return 0
  sudo -n sysctl -q -w kernel.$setting=0 || echo "Namespaces stay denied, so the sandbox works without them."
}

# The time that runs may take. A tenth of the job's, and at most 20 minutes, is left for the steps before the Action
# and for saving.
stop_after() {
  local minutes=${INPUT_TIMEOUT_MINUTES:-360} limit
  [[ $minutes =~ ^[1-9][0-9]{0,5}$ ]] || fail "The input timeout-minutes is not a whole number. Give it the job's timeout-minutes."
  limit=$((minutes * 60))
  command+=("--stop-after=$((limit - (limit < 12000 ? limit / 10 : 1200) - $(date +%s) + $(<"$temp/started")))s")
}

command=("$program" action "--label=${INPUT_LABEL:-pullwright}")
if [[ -n ${INPUT_SPEC:-} ]]; then command+=("--spec=$INPUT_SPEC"); fi
if [[ ${1:-} == --check ]]; then exec "${command[@]}" --check; fi

stop_after
# Nothing is downloaded to someone's own server unasked.
if [[ -n ${OWN_OLLAMA:-} ]]; then command+=(--pull); fi
give OLLAMA_HOST "${OWN_OLLAMA:-${INPUT_OLLAMA_HOST:-}}"
give PULLWRIGHT_MODEL "${INPUT_MODEL:-}"
give PULLWRIGHT_TEST "${INPUT_TEST:-}"
give PULLWRIGHT_EFFORT "${INPUT_EFFORT:-}"
give PULLWRIGHT_SANDBOX_READ "$(list "${INPUT_ALLOW_READ:-}")"
give PULLWRIGHT_SANDBOX_ENV "$(list "${INPUT_ALLOW_ENV:-}")"
give PULLWRIGHT_SANDBOX_SERVICES "$(list "${INPUT_ALLOW_SERVICE:-}")"
# The repository's checks get the repository's Go, not one that was installed for our build.
give PATH "${JOB_PATH:-}"
allow_namespaces

# The runner signals only this shell when a job is cancelled. Pass the first signal on, so that the run is saved.
cancelled=false
"${command[@]}" &
pid=$!
trap 'trap "" INT TERM; cancelled=true; kill -TERM $pid' INT TERM
status=0
wait $pid || status=$?
if $cancelled; then
  wait $pid || true
  exit 130
fi

case $status in
3) echo "::notice title=Pullwright::The run waits for a person. The job summary says why." ;;
130) echo "::notice title=Pullwright::The run was stopped. Its work so far is saved." ;;
4) fail "A task did not pass its checks. The report is in the job summary." ;;
*) exit $status ;;
esac
