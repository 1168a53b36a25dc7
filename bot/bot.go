// Package bot runs a Pullwright request from a Go program.
//
// Run is the project's Go API. Packages pipeline, gitops and skills are exported only so that this one can import them,
// and they may change in any release.
package bot

import (
	"cmp"
	"context"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/event"
)

// Request is a change to make. The settings are those that `pullwright run` would use.
type Request struct {
	// Repo is any folder inside the repository. The default is the current one.
	Repo string
	// Text says what to change. Its first line is the title.
	Text string
	// Set overrides settings by their keys, as --set does.
	Set map[string][]string
	// Progress, if set, is told each step and each notice, as a line of untrusted text.
	Progress func(line string)
}

// Result is how a run stands. `pullwright resume` and the other commands take its RunID.
type Result struct {
	RunID string
	// Outcome and Verdict have the values that docs/record.md lists. Verdict is "" unless the run has finished.
	Outcome, Verdict string
	// Summary says in a few sentences what the run showed, or why it stopped.
	Summary string
	// Branch is "" if nothing was committed.
	Branch     string
	ReportPath string
}

// Run plans and builds a request on a new branch, and changes none of the user's files. A change that fails its checks is
// a Result, not an error. With an error, a Result that has a RunID is a saved run that can be resumed.
func Run(ctx context.Context, req Request) (Result, error) {
	opts := commands.Options{Repo: cmp.Or(req.Repo, "."), Set: req.Set, Emit: req.tell}
	done, err := commands.Run(ctx, opts, commands.Request{Message: req.Text})
	if done == nil {
		return Result{}, err
	}
	r := done.Record
	headline, detail := r.Summary()
	result := Result{RunID: r.RunID, Outcome: string(r.Outcome), Verdict: string(r.Verdict), Summary: headline + ". " + detail, ReportPath: done.ReportPath}
	if r.Head != "" {
		result.Branch = r.Branch
	}
	return result, err
}

func (req Request) tell(e event.Event) {
	if req.Progress == nil {
		return
	}
	switch e := e.(type) {
	case event.Working:
		req.Progress(e.What)
	case event.Notice:
		req.Progress(e.Text)
	}
}
