package implement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// NotUpdated is the error of an update that changed nothing.
type NotUpdated struct {
	Reason string
	// Conflicts are the files that both sides changed in ways that do not merge.
	Conflicts []string
	// Current is set if there was nothing to do.
	Current bool
}

func (n *NotUpdated) Error() string {
	const most = 20
	names := make([]string, min(len(n.Conflicts), most))
	for i := range names {
		names[i] = text.Line(n.Conflicts[i], 200)
	}
	if len(n.Conflicts) > most {
		names = append(names, fmt.Sprintf("and %d more", len(n.Conflicts)-most))
	}
	return strings.TrimSpace(n.Reason + " " + strings.Join(names, ", "))
}

// Sentence is the error as a sentence of its own.
func (n *NotUpdated) Sentence() string {
	said := n.Error() + "."
	return strings.ToUpper(said[:1]) + said[1:]
}

// Update brings the branch of a run that has ended onto another base, checks it there, and says why the run fails
// now, if it does. Nothing is saved or moved until the checks have ended.
func Update(ctx context.Context, r *run.Run, bench *check.Bench, onto string) (failure string, err error) {
	b := &Builder{run: r, bench: bench, tasks: r.Record.CurrentTasks()}
	rewrite, tip, err := b.carry(ctx, onto)
	if err != nil {
		return "", err
	}
	before, base := *r.Record, r.Base
	tip, fault, err := b.recheck(ctx, rewrite, tip)
	if err != nil {
		*r.Record, r.Base = before, base
		return "", errors.Join(err, bench.Reset())
	}
	if err := b.rewriteTo(rewrite, tip); err != nil {
		return "", err
	}
	if failure, err = b.Finish(ctx); fault != "" && b.noneFailed() {
		failure = "On the new base, the checks fail: " + text.Line(fault, 1000)
	}
	return failure, err
}

// carry makes the commits that put the branch on a new base, and returns the last.
func (b *Builder) carry(ctx context.Context, onto string) (rewrite *audit.Rewrite, tip string, err error) {
	record, repo := b.run.Record, b.run.Repo
	onto, merged, err := b.target(onto)
	if err != nil {
		return nil, "", err
	}
	for _, result := range record.Results {
		if err := b.revalidate(result); err != nil {
			return nil, "", err
		}
	}
	if err := repo.CheckMove(record.Branch); err != nil {
		return nil, "", err
	}
	b.run.Emit(event.Working{What: "updating the branch"})
	tail, below, err := b.ownTail()
	switch rewrite = b.newRewrite(audit.Merge, onto); {
	case err != nil:
	case merged: // a person did it, or the base took a part of the branch
		tip = record.Head
	case below == record.Base:
		rewrite.Kind = audit.Rebase
		tip, err = b.rebase(ctx, rewrite, tail)
	default:
		tip, err = b.merge(ctx, rewrite)
	}
	if err != nil {
		return nil, "", err
	}
	return rewrite, tip, b.checkAdds(onto, tip)
}

// target returns the new base, and whether the branch holds it already. If that leaves no work, not even
// people's commits to check, it says so as an error.
func (b *Builder) target(onto string) (base string, merged bool, err error) {
	record, repo := b.run.Record, b.run.Repo
	if record.Head == "" {
		return "", false, &NotUpdated{Reason: "this run made no commit, so there is no branch to update"}
	}
	if taken, _ := repo.IsAncestor(record.Head, onto); taken {
		return "", false, b.taken(onto)
	}
	if merged, err = repo.IsAncestor(onto, record.Head); err != nil {
		return "", false, err
	}
	switch behind, _ := repo.IsAncestor(onto, record.Base); {
	case !merged || !behind:
		return onto, merged, nil
	case record.Final == nil:
		return record.Base, true, nil
	}
	return "", false, &NotUpdated{Reason: "the branch is up to date with " + b.baseName(onto), Current: true}
}

func (b *Builder) taken(onto string) error {
	return &NotUpdated{Reason: "nothing was changed, as " + b.baseName(onto) + " has all of this change already", Current: true}
}

func (b *Builder) baseName(onto string) string {
	return text.Line(cmp.Or(b.run.Record.BaseName, audit.Short(onto)), 60)
}

func (b *Builder) conflict(onto string, files []string) error {
	return &NotUpdated{Reason: "nothing was changed, as the branch conflicts with " + b.baseName(onto) + " in", Conflicts: files}
}

// checkAdds refuses an update that would leave the branch with nothing of its own.
func (b *Builder) checkAdds(onto, tip string) error {
	base, err := b.run.Repo.Snapshot(onto)
	if err != nil {
		return err
	}
	tree, err := b.run.Repo.Snapshot(tip)
	if err == nil && tree.Hash() == base.Hash() {
		err = b.taken(onto)
	}
	return err
}

// rebase makes each commit again on the new base. If only an attempt on the way conflicts, and not what they
// all come to, they become one commit.
func (b *Builder) rebase(ctx context.Context, rewrite *audit.Rewrite, tail []gitops.Logged) (tip string, err error) {
	tip, parent := rewrite.NewBase, rewrite.OldBase
	for _, commit := range tail {
		tip, err = b.pick(ctx, rewrite, []gitops.Logged{commit}, parent, tip)
		if _, conflict := errors.AsType[*NotUpdated](err); conflict {
			rewrite.Commits, rewrite.Dropped = nil, nil
			return b.pick(ctx, rewrite, tail, rewrite.OldBase, rewrite.NewBase)
		} else if err != nil {
			return "", err
		}
		parent = commit.ID
	}
	return tip, nil
}

// pick makes the change of a group of commits, which starts on parent, as one commit on onto.
func (b *Builder) pick(ctx context.Context, rewrite *audit.Rewrite, group []gitops.Logged, parent, onto string) (string, error) {
	var trees [3]*gitops.Snapshot
	for i, commit := range []string{parent, group[len(group)-1].ID, onto} {
		var err error
		if trees[i], err = b.run.Repo.Snapshot(commit); err != nil {
			return "", err
		}
	}
	tree, conflicts, err := b.run.Repo.Carry(ctx, trees[0], trees[1], trees[2])
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", b.conflict(rewrite.NewBase, conflicts)
	}
	return b.replace(ctx, rewrite, group, onto, trees[2], tree, b.noneFailed())
}

// merge keeps every commit as it is, as some are people's.
func (b *Builder) merge(ctx context.Context, rewrite *audit.Rewrite) (string, error) {
	record, repo, onto := b.run.Record, b.run.Repo, rewrite.NewBase
	if record.Base != "" {
		if follows, err := repo.IsAncestor(record.Base, onto); err != nil {
			return "", err
		} else if !follows {
			return "", &NotUpdated{Reason: fmt.Sprintf("nothing was changed: %s no longer holds the commit %s that the branch is built on, and a merge would bring that back. "+
				"The branch has commits by people, so rebase it yourself", b.baseName(onto), audit.Short(record.Base))}
		}
	}
	tree, conflicts, err := repo.Combine(ctx, record.Head, onto)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", b.conflict(onto, conflicts)
	}
	into := record.Branch
	if record.Forge != nil {
		into = record.Forge.Branch
	}
	// Commit linters know Git's own wording, and leave it alone.
	subject := text.Inert(text.Line(fmt.Sprintf("Merge branch '%s' into %s", b.baseName(onto), into), 300))
	commit, err := b.store(ctx, tree, subject+"\n\nPullwright-Run: "+record.RunID+"\n", record.Head, onto)
	rewrite.Commits = append(rewrite.Commits, audit.Rewritten{Commit: commit})
	return commit, err
}

// recheck repeats the baseline, the fix commands and the checks for a tip on the new base, and puts the results in
// the record. It returns the tip, which the fix commands may have moved, and the first failure.
func (b *Builder) recheck(ctx context.Context, rewrite *audit.Rewrite, tip string) (newTip, fault string, err error) {
	r, record := b.run, b.run.Record
	if r.Base, err = r.Repo.Snapshot(rewrite.NewBase); err != nil {
		return "", "", err
	}
	if err := b.bench.Reset(); err != nil {
		return "", "", err
	}
	if record.Baseline, err = b.bench.Baseline(ctx); err != nil {
		return "", "", err
	}
	merged, err := r.Repo.Snapshot(tip)
	if err != nil {
		return "", "", err
	}
	tree, err := b.checkStatic(ctx, rewrite, merged)
	if err != nil {
		return "", "", err
	}
	final, fault, err := b.bench.Verify(ctx, tree)
	if err != nil {
		return "", "", err
	}
	if failed := check.Failure(rewrite.Checks); failed != nil {
		final.Broken, final.Result, fault = append(final.Broken, failed.Name), audit.TestsFailed, failed.Detail
	}
	record.Final, record.Tests, rewrite.Tests = final, final.Result, final.Result
	if tree.Hash() == merged.Hash() {
		return tip, fault, nil
	}
	last := record.Results[len(record.Results)-1].TaskID
	tip, err = b.store(ctx, tree, b.word(message{title: "Run the fix commands on the new base", tasks: []string{last}, step: audit.StepCorrection, passed: final.Holds()}), tip)
	rewrite.Commits = append(rewrite.Commits, audit.Rewritten{Commit: tip})
	return tip, fault, err
}

// checkStatic runs the fix commands, as two changes that merge may still leave a generated file stale, and
// then the checks of the changed files' contents.
func (b *Builder) checkStatic(ctx context.Context, rewrite *audit.Rewrite, merged *gitops.Snapshot) (tree *gitops.Snapshot, err error) {
	own, err := b.ownFiles(merged)
	if err != nil {
		return nil, err
	}
	if tree, rewrite.Fixes, err = b.bench.Fix(ctx, merged, own); err != nil {
		return nil, err
	}
	if b.run.Record.Files, _, err = b.describe(b.run.Base, tree); err != nil {
		return nil, err
	}
	checks, err := check.Static(ctx, b.run, check.Work{From: tree, To: tree, Finished: true})
	// These two compare a task's start and end, and here there is no task.
	checks = slices.DeleteFunc(checks, func(c audit.Check) bool {
		return c.Status == audit.StatusPassed && (c.Name == "library rules" || c.Name == "plan compliance")
	})
	rewrite.Checks = append(checks, check.FixChecks(b.run, rewrite.Fixes)...)
	return tree, err
}
