package check

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// This file has what a merge's resolution needs beyond a task's checks.

// NotPassing returns those of some tests that did not pass on a tree which Verify has just accepted. In a suite that ran
// in part, one without a result does not count.
func (c *Checker) NotPassing(tree *gitops.Snapshot, ids []string) []string {
	passed := map[string]bool{}
	for _, test := range c.judged[tree.Hash()].trial.Head.Tests {
		passed[c.run.Scrub(test.ID)] = test.Status == "passed"
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		passes, ran := passed[id]
		return passes || !ran && (c.parts != nil || len(passed) == 0)
	})
}

// Relock writes a lock file for the manifests of a tree, and returns it with the command. That runs in a folder of its
// own, which holds the base's files with those manifests, and so none of the run's code.
func Relock(ctx context.Context, r *run.Run, tree *gitops.Snapshot, lock string, network bool) (change repofs.Change, command string, err error) {
	r.Emit(event.Working{What: "writing " + lock + " again"})
	changed, err := r.Base.Differing(tree)
	if err != nil {
		return change, "", err
	}
	var manifests []repofs.Change
	for _, file := range changed {
		if data, err := tree.Read(file); libraries.FeedsLock(path.Base(file)) {
			manifests = append(manifests, repofs.Change{Path: file, Data: data, Delete: err != nil})
		}
	}
	if tree, err = r.Base.With(manifests); err != nil {
		return change, "", err
	}
	c, err := Open(r)
	if err != nil {
		return change, "", err
	}
	if err = c.scratch.Sync(tree); err == nil {
		change, command, err = libraries.Relock(ctx, c.box, c.scratch.Dir(), tree, lock, network)
	}
	return change, command, errors.Join(err, c.Close())
}
