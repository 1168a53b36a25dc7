package main

import (
	"testing"

	"github.com/pullwright/pullwright/internal/lazy"
)

// A faulty expression panics here, and not in the one run that needs it.
func TestEveryExpressionCompiles(t *testing.T) {
	if lazy.CompileAll() == 0 {
		t.Error("no expression is declared")
	}
}
