# shellcheck shell=bash disable=SC2034
# What the Action's scripts share. They keep to Bash 3.2, which macOS has.
set -euo pipefail

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
temp=$RUNNER_TEMP/pullwright
program=$temp/bin/pullwright
# A self-hosted runner keeps its tool cache between jobs.
kept=$RUNNER_TOOL_CACHE/pullwright

# fail MESSAGE. The runner reads commands in what we print, so the message must hold no user's text.
fail() {
  echo "::error title=Pullwright::$1"
  exit 1
}

# output NAME VALUE sets an output of the step.
output() {
  [[ $2 != *[$'\n\r']* ]] || fail "The value of $1 holds a line break. Remove it."
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)

digest() { "${sha256[@]}" | cut -c1-64; }
