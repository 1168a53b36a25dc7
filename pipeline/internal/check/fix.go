package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

const (
	// fixRounds bounds both the rounds of all commands, and the tries of one that fails as it mends.
	fixRounds = 3
	// namedFiles is how many undeclared changes a record names.
	namedFiles = 8
)

// Fix runs the `fix` commands on a tree, in which own are the run's files, and returns it with their changes.
// One command may give another work, so they go round until the tree stays as it is, or one fails.
func (c *Checker) Fix(ctx context.Context, tree *gitops.Snapshot, own []string) (*gitops.Snapshot, []record.Fix, error) {
	commands := c.run.Settings.Fix
	if len(commands) == 0 {
		return tree, nil, nil
	}
	if err := c.ready(ctx); err != nil {
		return nil, nil, err
	}
	fixes, left := make([]record.Fix, len(commands)), make([]string, len(commands))
	for round, before := 0, ""; round < fixRounds && before != tree.Hash(); round++ {
		before = tree.Hash()
		for i, command := range commands {
			if left[i] == tree.Hash() {
				continue
			}
			var err error
			if tree, err = c.fixWith(ctx, tree, command, slices.Concat(own, run.FixedBy(fixes)), &fixes[i]); err != nil {
				return nil, nil, err
			}
			if left[i] = tree.Hash(); fixes[i].Status == record.StatusFailed {
				return tree, ran(fixes), nil
			}
		}
	}
	return tree, ran(fixes), nil
}

func ran(fixes []record.Fix) []record.Fix {
	return slices.DeleteFunc(fixes, func(fix record.Fix) bool { return fix.Status == "" })
}

// fixWith runs one command, and adds what it did to fix. Hooks fail when they have mended a file, so that earns another try.
func (c *Checker) fixWith(ctx context.Context, start *gitops.Snapshot, command settings.Fix, own []string, fix *record.Fix) (tree *gitops.Snapshot, err error) {
	takesFiles := suite.TakesFiles(command.Run)
	if takesFiles && len(plainFiles(start, own)) == 0 {
		return start, nil
	}
	declared := func(file string) bool {
		return (slices.Contains(own, file) || run.Covers(command.Paths, file)) && c.run.CheckProtected(start, file) == nil
	}
	tree, fix.Command = start, c.run.Scrub(command.Run)
	for range fixRounds {
		if fix.Output, err = c.runFix(ctx, tree, command.Run, own); err != nil {
			return nil, err
		}
		changes, others, err := c.scratch.Changes(tree, declared)
		if err == nil {
			tree, err = tree.With(changes)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot take the changes of the fix command `%s`: %w", command.Run, err)
		}
		if fix.Undeclared = others[:min(len(others), namedFiles)]; fix.Output == "" || len(changes) == 0 {
			break
		}
	}
	if fix.Status = record.StatusPassed; fix.Output != "" {
		if fix.Status, err = c.blame(ctx, command.Run, own); err != nil {
			return nil, err
		}
		if !takesFiles { // a generator that failed may have left half a file
			tree, fix.Undeclared = start, nil
		}
	}
	changed, err := start.Differing(tree)
	fix.Changed = slices.Compact(slices.Sorted(slices.Values(append(fix.Changed, changed...))))
	return tree, err
}

// blame is the status of a command that failed: no fault of the change, if it fails on the base too.
func (c *Checker) blame(ctx context.Context, command string, own []string) (record.Status, error) {
	if suite.TakesFiles(command) && len(plainFiles(c.run.Base, own)) == 0 {
		return record.StatusFailed, nil
	}
	if failure, err := c.runFix(ctx, c.run.Base, command, own); err != nil || failure == "" {
		return record.StatusFailed, err
	}
	return record.StatusSkipped, nil
}

// runFix returns how the command failed, or "".
func (c *Checker) runFix(ctx context.Context, tree *gitops.Snapshot, command string, own []string) (failure string, err error) {
	c.run.Emit(event.Working{What: "running " + text.Line(command, 60)})
	if err := c.scratch.Sync(tree); err != nil {
		return "", err
	}
	step, err := c.suite.Fix(ctx, tree, command, plainFiles(tree, own))
	switch {
	case err != nil:
		return "", err
	case step.Skipped != "":
		return "", fmt.Errorf("the fix command `%s` cannot run, as %s where the sandbox can see it: install it, grant its folder with --allow-read, "+
			"or change `fix`; then resume", command, step.Skipped)
	case step.TimedOut:
		failure = "timed out"
	case step.ExitCode != 0:
		failure = fmt.Sprint("exited ", step.ExitCode)
	default:
		return "", nil
	}
	return text.Shorten(c.run.Scrub(strings.TrimSpace(fmt.Sprintf("`%s` %s\n%s", command, failure, step.Output))), errorBytes), nil
}

func plainFiles(tree *gitops.Snapshot, files []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(files))), func(file string) bool {
		entry, _ := tree.Stat(file)
		return entry.Mode != repofs.Regular && entry.Mode != repofs.Executable
	})
}

// FixChecks is what the commands' endings mean as checks. It tells of changes that were left out, too.
func FixChecks(r *run.Run, fixes []record.Fix) (checks []record.Check) {
	for _, fix := range fixes {
		check := record.Check{Name: "fix commands", Status: fix.Status, Detail: fix.Output}
		if fix.Status == record.StatusSkipped {
			check.Detail = "it fails on the base too: " + fix.Output
		}
		if len(fix.Undeclared) > 0 {
			r.Notice("The fix command `%s` changed files that were not committed, as they are protected or outside its `paths`: %s.", fix.Command, strings.Join(fix.Undeclared, ", "))
		}
		checks = append(checks, check)
	}
	return checks
}
