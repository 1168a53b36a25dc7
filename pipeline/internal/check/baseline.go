package check

import (
	"context"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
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
func (c *Checker) BeginBaseline(ctx context.Context) {
	if c.baseline != nil || c.early != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	early, base := &earlyBaseline{cancel: cancel, done: make(chan struct{})}, c.run.Base
	c.early, early.inParts = early, c.isLarge()
	mayRunInParts := c.mayRunInParts()
	go func() {
		defer close(early.done)
		defer cancel()
		err := c.prepare(ctx, base)
		if err == nil {
			err = c.fetching(ctx, func() (_ suite.Result, err error) {
				if early.inParts {
					early.result, err = c.suite.Lint(ctx, base, suite.Scope{All: true})
				} else {
					early.result, err = c.suite.Run(ctx, base, suite.Scope{All: true})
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
func (c *Checker) fetching(ctx context.Context, check func() (suite.Result, error)) error {
	for {
		result, failure := check()
		downloads, failed := c.suite.Lacking(result, failure), len(c.unfetched)
		for _, download := range downloads {
			if err := c.fetch(ctx, download); err != nil {
				return err
			}
		}
		if len(c.unfetched)-failed < len(downloads) {
			continue
		}
		if failure != nil && len(c.unfetched) > 0 {
			return fmt.Errorf("%w\n%s", failure, strings.Join(c.unfetched, "\n"))
		}
		return failure
	}
}

func (c *Checker) fetch(ctx context.Context, download suite.Download) error {
	if err := c.scratch.Sync(c.run.Base); err != nil {
		return err
	}
	switch failure, err := c.suite.Fetch(ctx, download); {
	case err != nil:
		return err
	case failure != "":
		c.unfetched = append(c.unfetched, failure)
	default:
		c.fetched = true
		if err := c.scratch.Keep(); err != nil {
			return err
		}
	}
	return c.scratch.Sync(c.run.Base)
}

// planInParts adds to the baseline of a large suite the tests that bear on the request.
func (c *Checker) planInParts(ctx context.Context) error {
	linted, part := *c.baseline, c.planningPart()
	return c.fetching(ctx, func() (suite.Result, error) {
		*c.baseline, c.parts = linted, &parts{}
		err := c.chooseInTime(ctx, part, nil, plannedShare)
		return *c.baseline, err
	})
}

// tellOfCheckout gives notice of what the scratch folder has more, or less, than the user may think.
func (c *Checker) tellOfCheckout() {
	if c.fetched {
		c.run.Emit(event.Notice{Text: "Dependencies that the base declares were missing here, and were fetched for the checks."})
	}
	if absent := c.scratch.Absent(); len(absent) > 0 {
		c.run.Notice("The checks ran without these submodules or LFS files, which this clone has not fetched: %s. Get them with `git submodule update --init --recursive` or `git lfs pull`.",
			text.Line(strings.Join(absent, ", "), 300))
	}
}

// Baseline waits for the checks on the base commit, which run once. Of a large suite, only some tests run.
func (c *Checker) Baseline(ctx context.Context) (*record.Baseline, error) {
	if c.baseline == nil {
		c.BeginBaseline(ctx)
		c.run.Emit(event.Working{What: "running the tests on the base"})
		early := c.early
		defer context.AfterFunc(ctx, early.cancel)()
		<-early.done
		if c.early = nil; early.err != nil {
			return nil, early.err
		}
		if c.baseline = &early.result; early.inParts {
			if err := c.planInParts(ctx); err != nil {
				c.baseline = nil
				return nil, err
			}
		}
		c.tellOfCheckout()
	}
	summary := &record.Baseline{Commands: c.commands(c.baseline.Steps)}
	for _, test := range c.baseline.Tests {
		switch test.Status {
		case "passed":
			summary.Passed++
		case "failed":
			summary.Failing = append(summary.Failing, c.run.Scrub(test.ID))
		}
	}
	summary.Detail = c.run.Scrub(suite.Explain(*c.baseline, nil, nil, errorBytes))
	return summary, nil
}
