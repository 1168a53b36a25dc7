package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestRelease(t *testing.T) {
	testscript.Run(t, scriptParams("testdata/release"))
}
