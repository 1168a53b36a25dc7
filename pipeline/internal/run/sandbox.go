package run

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

// OpenSandbox confines the run's commands to a scratch folder. Where this machine cannot confine them wholly, no
// command runs unless the user says so: with --sandbox off, or when asked.
func (r *Run) OpenSandbox(scratch string) (*sandbox.Box, error) {
	grants, cache := r.Settings.Sandbox, CacheDir(r.Repo, "tools")
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, err
	}
	hidden := []string{r.Repo.GitDir()}
	for _, path := range []string{r.Repo.Root(), Author(r.Settings).SigningKey} {
		if path != "" {
			hidden = append(hidden, path)
		}
	}
	box, err := sandbox.New(sandbox.Policy{
		Off: grants.Mode == settings.Off, Scratch: scratch, Cache: cache, Hidden: hidden,
		ReadOnly: grants.Read, Env: grants.Env, Services: grants.Services, Timeout: r.Settings.Timeouts.Check,
		MemoryMB: grants.MemoryMB, Processes: grants.Processes, OutputBytes: grants.OutputBytes,
	})
	if err != nil {
		return nil, err
	}
	status := box.Status()
	r.Record.Sandbox = &record.Sandbox{Mechanism: status.Mechanism, InForce: status.InForce, Gaps: status.Gaps}
	if err := r.acceptGaps(status); err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return box, nil
}

func (r *Run) acceptGaps(status sandbox.Status) error {
	gaps, mode := strings.Join(status.Gaps, ", "), r.Settings.Sandbox.Mode
	question := "The sandbox cannot confine " + gaps + " here, so code that a model wrote could reach yours. Run it anyway?"
	switch {
	case gaps == "":
	case mode == settings.Off:
		r.Notice("The sandbox is off: the repository's and the model's code ran with your rights.")
	case mode == settings.Auto && (r.gapsAccepted || r.Confirm != nil && r.Confirm(question)):
		r.gapsAccepted = true
		r.Notice("The sandbox could not confine %s, and the user let the code run all the same.", gaps)
	default:
		return fmt.Errorf("the sandbox cannot confine %s here, so no code was run: %s. To run it with your own rights, pass --sandbox off", gaps, status.Fix)
	}
	return nil
}
