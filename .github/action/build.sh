#!/usr/bin/env bash
# Builds Pullwright from the Action's own folder, whatever the job has set for its own Go code.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

cd "$source_dir"
unset GOOS GOARCH GOEXPERIMENT GOROOT
CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-mod=readonly go build -buildvcs=false -o "$program" ./cmd/pullwright ||
  fail "Pullwright did not build. The runner must reach a Go module proxy. Go's own message is above."
