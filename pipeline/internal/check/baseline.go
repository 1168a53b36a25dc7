package check

import (
	"context"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// earlyBaseline is the base's checks, running beside the run. Until done is closed they own the scratch folder
// and the suite. They touch neither the record nor the events, so how long they take changes nothing there.
type earlyBaseline struct {
	cancel context.CancelFunc
	done   chan struct{}
	result suite.Result
	// inParts is set if result has no tests, as the suite is to run in parts.
	inParts bool
	err     error
}

// BeginBaseline starts to set the scratch folder up and to run every check on the base commit, unless that has
// begun. Baseline reports how it went.
func (b *Bench) BeginBaseline(ctx context.Context) {
	if b.baseline != nil || b.early != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	early, base := &earlyBaseline{cancel: cancel, done: make(chan struct{})}, b.run.Base
	b.early, early.inParts = early, b.isLarge()
	mayRunInParts := b.mayRunInParts()
	go func() {
		defer close(early.done)
		defer cancel()
		err := b.prepare(ctx, base)
		if err == nil {
			err = b.fetching(ctx, func() (_ suite.Result, err error) {
				if early.inParts {
					early.result, err = b.suite.Lint(ctx, base, suite.Scope{All: true})
				} else {
					early.result, err = b.suite.Run(ctx, base, suite.Scope{All: true})
				}
				return early.result, err
			})
		}
		if mayRunInParts && early.result.TimedOut() {
			early.result, early.inParts = early.result.WithoutTests(), true
		}
		early.err = err
	}()
}

// fetching calls check, which runs checks on the base, and calls it again after fetching what those lack. Fetching has the
// network, so this is only for before any generated code has run in the scratch folder.
func (b *Bench) fetching(ctx context.Context, check func() (suite.Result, error)) error {
	for {
		result, failure := check()
		downloads, failed := b.suite.Lacking(result, failure), len(b.unfetched)
		for _, download := range downloads {
			if err := b.fetch(ctx, download); err != nil {
				return err
			}
		}
		if len(b.unfetched)-failed < len(downloads) {
			continue
		}
		if failure != nil && len(b.unfetched) > 0 {
			return fmt.Errorf("%w\n%s", failure, strings.Join(b.unfetched, "\n"))
		}
		return failure
	}
}

func (b *Bench) fetch(ctx context.Context, download suite.Download) error {
	if err := b.scratch.Sync(b.run.Base); err != nil {
		return err
	}
	switch failure, err := b.suite.Fetch(ctx, download); {
	case err != nil:
		return err
	case failure != "":
		b.unfetched = append(b.unfetched, failure)
	default:
		b.fetched = true
		if err := b.scratch.Keep(); err != nil {
			return err
		}
	}
	return b.scratch.Sync(b.run.Base)
}

// planInParts adds to the baseline of a large suite the tests that bear on the request.
func (b *Bench) planInParts(ctx context.Context) error {
	linted, part := *b.baseline, b.planningPart()
	return b.fetching(ctx, func() (suite.Result, error) {
		*b.baseline, b.parts = linted, &parts{}
		err := b.chooseInTime(ctx, part, nil, plannedShare)
		return *b.baseline, err
	})
}

// tellOfCheckout gives notice of what the scratch folder has more, or less, than the user may think.
func (b *Bench) tellOfCheckout() {
	if b.fetched {
		b.run.Emit(event.Notice{Text: "Dependencies that the base declares were missing here, and were fetched for the checks."})
	}
	if absent := b.scratch.Absent(); len(absent) > 0 {
		b.run.Notice("The checks ran without these submodules or LFS files, which this clone has not fetched: %s. Get them with `git submodule update --init --recursive` or `git lfs pull`.",
			text.Line(strings.Join(absent, ", "), 300))
	}
}

// Baseline waits for the checks on the base commit, which run once. Of a large suite, only some tests run.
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
		if b.baseline = &early.result; early.inParts {
			if err := b.planInParts(ctx); err != nil {
				b.baseline = nil
				return nil, err
			}
		}
		b.tellOfCheckout()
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
