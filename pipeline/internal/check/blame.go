package check

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline/internal/proof"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// mostBaseChecks is how often one test is run on the base again, in one process.
const mostBaseChecks = 2

// blame is what is known of a test that a change has been blamed for.
type blame struct {
	times, baseChecks int
	// onBase explains how it fails on the base now, if it does.
	onBase string
}

// clearBlame takes off the newly failing tests those that fail on the base now, in the same way: the machine, the date or
// the dependencies may have changed since the baseline. It asks the base about a test that has nothing to do with the
// change, and about one that was blamed before, as when the model says that a failure is not its doing.
func (c *Checker) clearBlame(ctx context.Context, t *proof.Trial, one *suite.Comparison) error {
	const mostTests = 20 // a change that fails more is not failing by chance
	if len(one.NewlyFailing) == 0 || len(one.NewlyFailing) > mostTests || len(one.Broken) > 0 {
		return nil
	}
	if c.blamed == nil {
		c.blamed = map[string]*blame{}
	}
	var doubted []*blame
	var ids, files []string
	for _, result := range t.Head.Failing() {
		file := t.FileOnBase(result)
		if file == "" || !slices.Contains(one.NewlyFailing, result.ID) {
			continue
		}
		if c.blamed[result.ID] == nil {
			c.blamed[result.ID] = &blame{}
		}
		known := c.blamed[result.ID]
		if known.times++; known.onBase == "" && known.baseChecks < mostBaseChecks && (known.times > 1 || !t.BearsOn(result)) {
			doubted, ids, files = append(doubted, known), append(ids, result.ID), append(files, file)
		}
	}
	if len(doubted) > 0 {
		c.run.Emit(event.Working{What: "running the failing tests on the base"})
		if err := c.scratch.Sync(c.run.Base); err != nil {
			return err
		}
		onBase, err := c.suite.Run(ctx, c.run.Base, suite.Scope{Only: slices.Compact(slices.Sorted(slices.Values(files))), TestsOnly: true})
		if err != nil {
			return err
		}
		for i, known := range doubted {
			known.baseChecks, known.onBase = known.baseChecks+1, suite.Explain(onBase, ids[i:i+1], nil, errorBytes)
		}
	}
	one.NewlyFailing = slices.DeleteFunc(one.NewlyFailing, func(id string) bool {
		known := c.blamed[id]
		cleared := known != nil && known.onBase != "" && known.onBase == suite.Explain(t.Head, []string{id}, nil, errorBytes)
		if cleared {
			one.FailingBefore = append(one.FailingBefore, id)
		}
		return cleared
	})
	return nil
}
