package implement

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// fix lets the repository's formatters and generators finish the draft. They run again after any later edit,
// such as a handler's or a known fix.
func (d *draft) fix(ctx context.Context) error {
	if len(d.run.Settings.Fix) == 0 || d.tree.Hash() == d.fixed {
		return nil
	}
	changed, err := d.from.Differing(d.tree)
	if err != nil || len(changed) == 0 {
		return err
	}
	own, err := d.ownFiles(d.tree)
	if err != nil {
		return err
	}
	tree, fixes, err := d.checker.Fix(ctx, d.tree, append(own, changed...))
	if err != nil {
		return err
	}
	for i := range min(len(fixes), len(d.fixes)) {
		fixes[i].Changed = unique(append(fixes[i].Changed, d.fixes[i].Changed...))
	}
	d.tree, d.fixes, d.fixed = tree, fixes, tree.Hash()
	return nil
}

// ownFiles are those that differ from the base in tree, and that an attempt changed rather than only a person.
func (b *Builder) ownFiles(tree *gitops.Snapshot) ([]string, error) {
	touched := map[string]bool{}
	for _, result := range b.run.Record.Results {
		for _, attempt := range result.Attempts {
			for _, file := range attempt.Files {
				touched[file.Path] = true
			}
		}
	}
	changed, err := b.run.Base.Differing(tree)
	return slices.DeleteFunc(changed, func(file string) bool { return !touched[file] }), err
}

// handwritten leaves generated files out of those that a prompt offers for change, unless there are no others.
func (d *draft) handwritten(files []string) []string {
	kept := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return d.run.CheckHandwritten(d.run.Base, file) != nil })
	if len(kept) == 0 {
		return slices.Clone(files)
	}
	return kept
}

// rootCause keeps the model from mending the form of an edit that no form would make acceptable.
func (d *draft) rootCause(badEdit error) error {
	file, _, _ := strings.Cut(badEdit.Error(), ":")
	if d.exists(file) {
		return cmp.Or(d.run.CheckHandwritten(d.run.Base, file), badEdit)
	}
	return badEdit
}

// static is the checks before the tests. The fix commands come last: a syntax error stops them too, and
// is better told by its own check. What they changed, like a changelog entry, needs no place in the plan.
func (j *job) static(ctx context.Context, fixes []record.Fix, tree *gitops.Snapshot) ([]record.Check, error) {
	work := check.Work{Task: j.task, From: j.from, To: tree, Finished: j.finishes()}
	changed, err := j.from.Differing(tree)
	if err != nil {
		return nil, err
	}
	entries := slices.DeleteFunc(changed, func(file string) bool { return !j.run.Record.Changelog.Holds(file) })
	for _, file := range slices.Concat(j.run.FixedFiles(), run.FixedBy(fixes), entries) {
		before, _ := j.from.Stat(file)
		if after, _ := tree.Stat(file); before != after && !slices.Contains(work.Task.Files, file) {
			work.Task.Files = append(slices.Clip(work.Task.Files), file)
		}
	}
	checks, err := check.Static(ctx, j.run, work)
	if err != nil || check.Failure(checks) != nil {
		return checks, err
	}
	for _, c := range check.FixChecks(j.run, fixes) {
		// A generator may need what a later task is to write. The task that finishes the plan runs it again.
		if c.Status == record.StatusFailed && len(j.later()) > 0 && (!mentions(c.Detail, j.task.Files) || len(suite.MissingNames(c.Detail)) > 0) {
			c.Status = record.StatusDeferred
		}
		checks = append(checks, c)
	}
	return checks, nil
}
