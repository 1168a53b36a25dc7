package implement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/view"
)

// NotUpdated is the error of an update that changed nothing.
type NotUpdated struct {
	Reason string
	// Conflicts are the files that both sides changed in ways that do not merge.
	Conflicts []string
	// Why says what kept them from being resolved. NeedsModel is set if that was only the lack of a model.
	Why        string
	NeedsModel bool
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

// Updating says what an update is to do.
type Updating struct {
	Onto string
	// OnlyCheck tests the head as it is, against Onto, which it must hold.
	OnlyCheck bool
	// Stacked says that the old base need not be in the history of the new one.
	Stacked bool
}

// updater is one update in progress.
type updater struct {
	*Builder
	Updating
	rewrite *record.Rewrite
	// before is the record as it was, and beforeBase the files of its base.
	before     record.Record
	beforeBase *gitops.Snapshot
	entered    bool
}

// Update brings the branch of a run that has ended onto another base, checks it there, and says why the run fails
// now, if it does. Nothing is saved or moved until the checks have ended.
func Update(ctx context.Context, r *run.Run, asker *ask.Asker, checker *check.Checker, index *view.Index, what Updating) (failure string, err error) {
	b := &Builder{run: r, asker: asker, checker: checker, index: index, tasks: r.Record.CurrentTasks()}
	u := &updater{Builder: b, Updating: what, before: *r.Record, beforeBase: r.Base}
	r.Tentative = true
	tip, err := u.carry(ctx)
	fault := ""
	if err == nil {
		tip, fault, err = u.recheck(ctx, tip)
	}
	if r.Tentative = false; err != nil {
		*r.Record, r.Base = u.before, u.beforeBase
		return "", errors.Join(err, checker.Reset())
	}
	if err := b.rewriteTo(u.rewrite, tip); err != nil {
		return "", err
	}
	if what.OnlyCheck { // a squash would rewrite the head
		failure, err = b.Verify(ctx)
		failure = cmp.Or(failure, strings.Join(r.Record.Review.Unmet(), " "))
	} else {
		failure, err = b.Finish(ctx)
	}
	if fault != "" && (b.noneFailed() || what.OnlyCheck) {
		failure = fault
	}
	return failure, err
}

// carry makes the commits that put the branch on a new base, and returns the last.
func (u *updater) carry(ctx context.Context) (tip string, err error) {
	rec, repo := u.run.Record, u.run.Repo
	onto, merged, err := u.target(u.Onto)
	if err != nil {
		return "", err
	}
	for _, result := range rec.Results {
		if err := u.revalidate(result); err != nil {
			return "", err
		}
	}
	if err := repo.CheckMove(rec.Branch); err != nil {
		return "", err
	}
	u.run.Emit(event.Working{What: "updating the branch"})
	tail, below, err := u.ownTail()
	u.rewrite = u.newRewrite(record.Merge, onto)
	switch u.rewrite.Stacked = u.Stacked; {
	case err != nil:
	case merged: // a person did it, or the base took a part of the branch
		if tip = rec.Head; u.OnlyCheck || onto == rec.Base {
			u.rewrite.Kind = record.Recheck
		}
	case below == rec.Base:
		tip, err = u.rebase(ctx, u.rewrite, tail)
		if _, conflict := errors.AsType[*NotUpdated](err); conflict {
			u.rewrite.Commits, u.rewrite.Dropped = nil, nil
			tip, err = u.merge(ctx, true)
		} else {
			u.rewrite.Kind = record.Rebase
		}
	default:
		tip, err = u.merge(ctx, u.Stacked)
	}
	if err != nil {
		return "", err
	}
	return tip, u.checkAdds(onto, tip)
}

// target returns the new base, and whether the branch holds it already. If that leaves no work, not even
// people's commits to check, it says so as an error.
func (b *Builder) target(onto string) (base string, merged bool, err error) {
	rec, repo := b.run.Record, b.run.Repo
	if rec.Head == "" {
		return "", false, &NotUpdated{Reason: "this run made no commit, so there is no branch to update"}
	}
	if taken, _ := repo.IsAncestor(rec.Head, onto); taken {
		return "", false, b.taken(onto)
	}
	if merged, err = repo.IsAncestor(onto, rec.Head); err != nil {
		return "", false, err
	}
	switch behind, _ := repo.IsAncestor(onto, rec.Base); {
	case !merged || !behind:
		return onto, merged, nil
	case rec.Final == nil:
		return rec.Base, true, nil
	}
	return "", false, &NotUpdated{Reason: "the branch is up to date with " + b.baseName(onto), Current: true}
}

func (b *Builder) taken(onto string) error {
	return &NotUpdated{Reason: "nothing was changed, as " + b.baseName(onto) + " has all of this change already", Current: true}
}

func (b *Builder) baseName(onto string) string {
	return text.Line(cmp.Or(b.run.Record.BaseName, record.Short(onto)), 60)
}

func (b *Builder) conflict(onto string, files []string) *NotUpdated {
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
func (b *Builder) rebase(ctx context.Context, rewrite *record.Rewrite, tail []gitops.Logged) (tip string, err error) {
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
func (b *Builder) pick(ctx context.Context, rewrite *record.Rewrite, group []gitops.Logged, parent, onto string) (string, error) {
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

// merge keeps every commit as it is, as some are people's or some conflict. With anyBase, the new base may lack the old
// one, and the merge then takes only what the branch added to that.
func (u *updater) merge(ctx context.Context, anyBase bool) (string, error) {
	rec, repo, onto := u.run.Record, u.run.Repo, u.rewrite.NewBase
	ancestor, err := parting(repo, rec.Base, onto)
	if err != nil {
		return "", err
	} else if ancestor != "" && !anyBase {
		return "", &NotUpdated{Reason: fmt.Sprintf("nothing was changed: %s no longer holds the commit %s that the branch is built on, and a merge would bring that back. "+
			"The branch has commits by people, so rebase it yourself", u.baseName(onto), record.Short(rec.Base))}
	}
	tree, conflicts, err := repo.Merge(ctx, ancestor, rec.Head, onto)
	if err == nil && len(conflicts) > 0 {
		tree, err = u.resolve(ctx, tree, conflicts)
	}
	if err != nil {
		return "", err
	}
	into := rec.Branch
	if rec.Forge != nil {
		into = rec.Forge.Branch
	}
	// Commit linters know Git's own wording, and leave it alone.
	message := text.Inert(text.Line(fmt.Sprintf("Merge branch '%s' into %s", u.baseName(onto), into), 300)) + "\n\n"
	for _, c := range u.rewrite.Conflicts {
		message += text.Inert(text.Line("A conflict in "+c.Path+" was resolved by "+c.By+".", 300)) + "\n\n"
	}
	commit, err := u.store(ctx, tree, message+"Pullwright-Run: "+rec.RunID+"\n", rec.Head, onto)
	u.rewrite.Commits = append(u.rewrite.Commits, record.Rewritten{Commit: commit})
	return commit, err
}

// parting returns the old base if the new one does not hold it. Otherwise it is "", and Git finds where the two sides parted.
func parting(repo *gitops.Repo, base, onto string) (string, error) {
	if base == "" {
		return "", nil
	}
	if follows, err := repo.IsAncestor(base, onto); follows || err != nil {
		return "", err
	}
	return base, nil
}

// Conflicts reports whether a head that is built on base conflicts with another base.
func Conflicts(ctx context.Context, repo *gitops.Repo, base, head, onto string) (bool, error) {
	if holds, _ := repo.IsAncestor(onto, head); holds {
		return false, nil
	}
	ancestor, err := parting(repo, base, onto)
	if err != nil {
		return false, err
	}
	_, conflicts, err := repo.Merge(ctx, ancestor, head, onto)
	return len(conflicts) > 0, err
}

// enterBase repeats the baseline on the new base, unless that is done.
func (u *updater) enterBase(ctx context.Context) (err error) {
	if u.entered {
		return nil
	}
	if u.run.Base, err = u.run.Repo.Snapshot(u.rewrite.NewBase); err != nil {
		return err
	}
	if err := u.checker.Reset(); err != nil {
		return err
	}
	u.run.Record.Baseline, err = u.checker.Baseline(ctx)
	u.entered = true
	return err
}

// oldResult is how the head did on the old base. Where people's commits have not been tested, it tests them.
func (u *updater) oldResult(ctx context.Context) (*record.TestRun, error) {
	if u.before.Final != nil {
		return u.before.Final, nil
	}
	head, err := u.run.Repo.Snapshot(u.before.Head)
	if err != nil {
		return nil, err
	}
	base := u.run.Base
	u.run.Base, u.entered = u.beforeBase, false
	if err := u.checker.Reset(); err != nil {
		return nil, err
	}
	result, _, err := u.checker.Verify(ctx, head)
	u.run.Base = base
	return result, errors.Join(err, u.checker.Reset())
}

// recheck repeats the baseline, the fix commands and the checks for a tip on the new base, and puts the results in
// the record. It returns the tip, which the fix commands may have moved, and what fails.
func (u *updater) recheck(ctx context.Context, tip string) (newTip, fault string, err error) {
	rec, rewrite := u.run.Record, u.rewrite
	if err := u.enterBase(ctx); err != nil {
		return "", "", err
	}
	merged, err := u.run.Repo.Snapshot(tip)
	if err != nil {
		return "", "", err
	}
	tree, err := u.checkStatic(ctx, merged)
	if err != nil {
		return "", "", err
	}
	final, fault, err := u.checker.Verify(ctx, tree)
	if err != nil {
		return "", "", err
	}
	if failed := check.Failure(rewrite.Checks); failed != nil {
		final.Broken, final.Result, fault = append(final.Broken, failed.Name), record.TestsFailed, failed.Detail
	}
	rec.Final, rec.Tests, rewrite.Tests = final, final.Result, final.Result
	if fault != "" {
		fault, err = u.blame(ctx, fault)
	}
	if err != nil || tree.Hash() == merged.Hash() {
		return tip, fault, err
	}
	last := rec.Results[len(rec.Results)-1].TaskID
	tip, err = u.store(ctx, tree, u.word(message{title: "Run the fix commands on the new base", tasks: []string{last}, step: record.StepCorrection, passed: final.Holds()}), tip)
	rewrite.Commits = append(rewrite.Commits, record.Rewritten{Commit: tip})
	return tip, fault, err
}

// blame says whose failure it is: the new base's only if the head passed on the old one.
func (u *updater) blame(ctx context.Context, fault string) (string, error) {
	fault = text.Line(fault, 1000)
	if len(u.rewrite.Conflicts) > 0 {
		refused := u.conflict(u.rewrite.NewBase, resolvedPaths(u.rewrite))
		refused.Why = "the merge fails its checks: " + fault
		return "", refused
	}
	if u.rewrite.Kind == record.Recheck {
		return "At " + record.Short(u.before.Head) + ", the checks fail: " + fault, nil
	}
	old, err := u.oldResult(ctx)
	if err != nil || old.Holds() {
		return "On the new base, the checks fail: " + fault, err
	}
	return "The checks fail, as they did at " + record.Short(u.before.Head) + " before the update: " + fault, nil
}

// checkStatic runs the fix commands, as two changes that merge may still leave a generated file stale, and
// then the checks of the changed files' contents.
func (u *updater) checkStatic(ctx context.Context, tree *gitops.Snapshot) (*gitops.Snapshot, error) {
	own, err := u.ownFiles(tree)
	if err == nil && !u.OnlyCheck {
		tree, u.rewrite.Fixes, err = u.checker.Fix(ctx, tree, own)
	}
	if err != nil {
		return nil, err
	}
	if u.run.Record.Files, _, err = u.describe(u.run.Base, tree); err != nil {
		return nil, err
	}
	checks, err := check.Static(ctx, u.run, check.Work{From: tree, To: tree, Finished: true})
	// These two compare a task's start and end, and here there is no task.
	checks = slices.DeleteFunc(checks, func(c record.Check) bool {
		return c.Status == record.StatusPassed && (c.Name == "library rules" || c.Name == "plan compliance")
	})
	u.rewrite.Checks = append(checks, check.FixChecks(u.run, u.rewrite.Fixes)...)
	return tree, err
}
