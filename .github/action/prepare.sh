#!/usr/bin/env bash
# Decides what the later steps do, and where the caches are.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# The one line of the config that is needed before the program runs: it names the model's cache.
configured_model() {
  [[ -f .pullwright.yml ]] || return 0
  local line
  line=$(LC_ALL=C sed -n $'1s/^\xef\xbb\xbf//; s/^model *://p' .pullwright.yml)
  printf '%s' "${line%%#*}" | tr -d " \t\r\"'"
}

# Go 1.21 and later fetch the toolchain that go.mod asks for.
has_go() {
  local version
  version=$(cd / && GOTOOLCHAIN=local go env GOVERSION 2>/dev/null) || return 1
  [[ $version =~ ^go1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 21))
}

# A ref does not identify the source: it can move, and a local Action has none.
source_digest() {
  cd "$source_dir"
  find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 "${sha256[@]}" | digest
}

system=$(uname -s)
[[ $system == Linux || $system == Darwin ]] || fail "The sandbox needs Linux or macOS. Change runs-on."
[[ -e .git ]] || fail "There is no Git checkout. Run actions/checkout first, on a runner that has Git."

mkdir -p "$temp"
[[ -f $temp/started ]] || date +%s >"$temp/started"

model=${INPUT_MODEL:-${PULLWRIGHT_MODEL:-}}
if [[ -z ${INPUT_OLLAMA_HOST:-${OLLAMA_HOST:-}} ]]; then
  model=${model:-$(configured_model)}
  model=${model:-qwen3.5:4b}
  [[ $model =~ ^[A-Za-z0-9_][A-Za-z0-9_./:-]*$ ]] ||
    fail "The model's name is not one that Ollama has. Set the input model, or model in .pullwright.yml, to one such as qwen3.5:4b."
  id=$(printf '%s' "$model" | digest)
  output own-ollama true
  output models "$kept/models/$id"
  output models-key "pullwright-model-$id"
  if [[ -n $(find "$kept/models/$id/manifests" -type f 2>/dev/null) ]]; then output has-model true; fi
fi
output model "$model"

if [[ $GITHUB_EVENT_NAME == workflow_dispatch && -z ${INPUT_SPEC:-} ]]; then
  output caches-only true
  echo "No spec file was given, so this job only fills the caches." | tee -a "$GITHUB_STEP_SUMMARY"
fi

key=pullwright-program-$system-$(uname -m)-$(source_digest)
output program "$(dirname "$program")"
output program-key "$key"
output go-mod "$source_dir/go.mod"
output path "$PATH"
if has_go; then output has-go true; fi
