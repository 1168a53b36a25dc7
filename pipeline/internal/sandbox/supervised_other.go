//go:build !linux && !darwin

package sandbox

import (
	"context"
	"errors"

	"github.com/pullwright/pullwright/internal/proc"
)

// candidates is empty: this system offers nothing, and Status reports every gap.
func candidates() []means { return nil }

func supervised(context.Context, proc.Cmd, job) (proc.Result, error) {
	return proc.Result{}, errors.ErrUnsupported
}
