package check

import (
	"context"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// earlyBaseline is the base's checks, running beside the run. Until done is closed they own the scratch folder
// and the suite. They touch neither the record nor the events, so how long they take changes nothing there.
type earlyBaseline struct {
	cancel context.CancelFunc
	done   chan struct{}
	result suite.Result
	err    error
}

// BeginBaseline starts to set the scratch folder up and to run every check on the base commit, unless that has
// begun. Baseline reports how it went.
func (b *Bench) BeginBaseline(ctx context.Context) {
	if b.baseline != nil || b.early != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	early, base := &earlyBaseline{cancel: cancel, done: make(chan struct{})}, b.run.Base
	b.early = early
	go func() {
		defer close(early.done)
		defer cancel()
		err := b.scratch.Sync(base)
		if err == nil {
			err = b.suite.Prepare(ctx, base)
		}
		if err == nil {
			err = b.scratch.Keep()
		}
		if err == nil {
			early.result, err = b.suite.Run(ctx, base, suite.Scope{All: true})
		}
		early.err = err
	}()
}

// Baseline waits for the checks on the base commit, which run once.
func (b *Bench) Baseline(ctx context.Context) (*audit.Baseline, error) {
	if b.baseline == nil {
		b.BeginBaseline(ctx)
		b.run.Emit(event.Working{What: "running the tests on the base"})
		early := b.early
		defer context.AfterFunc(ctx, early.cancel)()
		<-early.done
		if b.early = nil; early.err != nil {
			return nil, early.err
		}
		b.baseline = &early.result
	}
	summary := &audit.Baseline{Commands: b.commands(b.baseline.Steps)}
	for _, test := range b.baseline.Tests {
		switch test.Status {
		case "passed":
			summary.Passed++
		case "failed":
			summary.Failing = append(summary.Failing, b.run.Scrub(test.ID))
		}
	}
	summary.Detail = b.run.Scrub(suite.Explain(*b.baseline, nil, nil, errorBytes))
	return summary, nil
}
