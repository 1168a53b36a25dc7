#!/usr/bin/env bash
# Looks after the runner's own Ollama: ollama.sh install | start | pull | stop
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# To move on, take the sums from sha256sum.txt of the new release.
version=0.40.4
sum_amd64=15f31e9576d15a481e099b4145dba6e9f8c1f295927d6b8895300ae30ed3740a
sum_arm64=1a314ac530d2c23bf6d2aaaf4a4aba8cc0b2a4ee8bc8fae3f3aa88bff7f7177b

installed=$kept/ollama-$version
ollama=$installed/bin/ollama
log=$temp/ollama.log
pid_file=$temp/ollama.pid

install() {
  [[ ! -x $ollama ]] || return 0
  local arch sum tool unpacked archive=$temp/ollama.tar.zst
  case $(uname -sm) in
  "Linux x86_64") arch=amd64 sum=$sum_amd64 ;;
  "Linux aarch64") arch=arm64 sum=$sum_arm64 ;;
  *) fail "Ollama is installed only on Linux, amd64 or arm64. Start one yourself, and set the input ollama-host." ;;
  esac
  for tool in curl tar zstd; do
    command -v $tool >/dev/null || fail "Installing Ollama needs $tool. Add it to the runner, or set the input ollama-host."
  done
  curl --fail --silent --show-error --location --proto =https --retry 3 --output "$archive" \
    "https://github.com/ollama/ollama/releases/download/v$version/ollama-linux-$arch.tar.zst" ||
    fail "Ollama $version could not be downloaded. Run the job again, or set the input ollama-host."
  [[ $(digest <"$archive") == "$sum" ]] ||
    fail "The download of Ollama $version has the wrong checksum, and was not unpacked. Run the job again, or set the input ollama-host."
  # A job that ends halfway must not leave what the next one takes for a whole installation.
  unpacked=$(mktemp -d "$installed.XXXXXX")
  zstd --decompress --stdout "$archive" | tar -x --no-same-owner -C "$unpacked"
  rm -rf "$archive" "$installed"
  mv "$unpacked" "$installed"
}

# Port 0 gives a free port, so a server that is already on the machine is neither used nor disturbed.
# The prompt cache would grow to 8 GiB outside Ollama's accounting, and a private repository's runner has 8 GB.
start() {
  local pid host deadline=$((SECONDS + 120))
  : >"$log"
  HOME=$temp OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 LLAMA_ARG_CACHE_RAM=${LLAMA_ARG_CACHE_RAM:-1024} \
    nohup "$ollama" serve </dev/null >>"$log" 2>&1 &
  pid=$!
  echo $pid >"$pid_file"
  while kill -0 $pid 2>/dev/null && ((SECONDS < deadline)); do
    host=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9][0-9]*\).*/\1/p' "$log")
    if [[ -n $host ]] && curl --fail --silent --noproxy '*' --max-time 30 --output /dev/null "http://$host/api/version"; then
      output host "$host"
      return
    fi
    sleep 0.2
  done
  tail -n 40 "$log"
  fail "Ollama did not start. The end of its log is above."
}

pull() {
  ! "$ollama" show "$MODEL" >/dev/null 2>&1 || return 0
  echo "Pulling $MODEL"
  if ! "$ollama" pull "$MODEL" >"$temp/pull.log" 2>&1; then # its progress bars would fill the job's log
    tail -n 1 "$temp/pull.log"
    fail "Ollama could not pull the model. Check its name at https://ollama.com/library, and the runner's free disk."
  fi
  output pulled true
}

stop() {
  [[ -f $pid_file ]] || return 0
  kill "$(<"$pid_file")" 2>/dev/null || {
    tail -n 40 "$log"
    echo "::warning title=Pullwright::Ollama ended early. If the runner is short of memory, choose a smaller model."
  }
  rm "$pid_file"
}

mkdir -p "$temp" "$kept"
case ${1:-} in
install | start | pull | stop) "$1" ;;
*) fail "Usage: ollama.sh install | start | pull | stop" ;;
esac
