package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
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
func (b *Bench) Fix(ctx context.Context, tree *gitops.Snapshot, own []string) (*gitops.Snapshot, []audit.Fix, error) {
	commands := b.run.Settings.Fix
	if len(commands) == 0 {
		return tree, nil, nil
	}
	if err := b.ready(ctx); err != nil {
		return nil, nil, err
	}
	fixes, left := make([]audit.Fix, len(commands)), make([]string, len(commands))
	for round, before := 0, ""; round < fixRounds && before != tree.Hash(); round++ {
		before = tree.Hash()
		for i, command := range commands {
			if left[i] == tree.Hash() {
				continue
			}
			var err error
			if tree, err = b.fixWith(ctx, tree, command, slices.Concat(own, run.FixedBy(fixes)), &fixes[i]); err != nil {
				return nil, nil, err
			}
			if left[i] = tree.Hash(); fixes[i].Status == audit.StatusFailed {
				return tree, ran(fixes), nil
			}
		}
	}
	return tree, ran(fixes), nil
}

func ran(fixes []audit.Fix) []audit.Fix {
	return slices.DeleteFunc(fixes, func(fix audit.Fix) bool { return fix.Status == "" })
}

// fixWith runs one command, and adds what it did to fix. Hooks fail when they have mended a file, so that earns another try.
func (b *Bench) fixWith(ctx context.Context, start *gitops.Snapshot, command settings.Fix, own []string, fix *audit.Fix) (tree *gitops.Snapshot, err error) {
	takesFiles := suite.TakesFiles(command.Run)
	if takesFiles && len(plainFiles(start, own)) == 0 {
		return start, nil
	}
	declared := func(file string) bool {
		return (slices.Contains(own, file) || run.Covers(command.Paths, file)) && b.run.CheckProtected(start, file) == nil
	}
	tree, fix.Command = start, b.run.Scrub(command.Run)
	for range fixRounds {
		if fix.Output, err = b.runFix(ctx, tree, command.Run, own); err != nil {
			return nil, err
		}
		changes, others, err := b.scratch.Changes(tree, declared)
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
	if fix.Status = audit.StatusPassed; fix.Output != "" {
		if fix.Status, err = b.blame(ctx, command.Run, own); err != nil {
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
func (b *Bench) blame(ctx context.Context, command string, own []string) (audit.Status, error) {
	if suite.TakesFiles(command) && len(plainFiles(b.run.Base, own)) == 0 {
		return audit.StatusFailed, nil
	}
	if failure, err := b.runFix(ctx, b.run.Base, command, own); err != nil || failure == "" {
		return audit.StatusFailed, err
	}
	return audit.StatusSkipped, nil
}

// runFix returns how the command failed, or "".
func (b *Bench) runFix(ctx context.Context, tree *gitops.Snapshot, command string, own []string) (failure string, err error) {
	b.run.Emit(event.Working{What: "running " + text.Line(command, 60)})
	if err := b.scratch.Sync(tree); err != nil {
		return "", err
	}
	step, err := b.suite.Fix(ctx, tree, command, plainFiles(tree, own))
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
	return text.Shorten(b.run.Scrub(strings.TrimSpace(fmt.Sprintf("`%s` %s\n%s", command, failure, step.Output))), errorBytes), nil
}

func plainFiles(tree *gitops.Snapshot, files []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(files))), func(file string) bool {
		entry, _ := tree.Stat(file)
		return entry.Mode != repofs.Regular && entry.Mode != repofs.Executable
	})
}

// FixChecks is what the commands' endings mean as checks. It tells of changes that were left out, too.
func FixChecks(r *run.Run, fixes []audit.Fix) (checks []audit.Check) {
	for _, fix := range fixes {
		check := audit.Check{Name: "fix commands", Status: fix.Status, Detail: fix.Output}
		if fix.Status == audit.StatusSkipped {
			check.Detail = "it fails on the base too: " + fix.Output
		}
		if len(fix.Undeclared) > 0 {
			r.Notice("The fix command `%s` changed files that were not committed, as they are protected or outside its `paths`: %s.", fix.Command, strings.Join(fix.Undeclared, ", "))
		}
		checks = append(checks, check)
	}
	return checks
}
