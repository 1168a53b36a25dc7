package implement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/policy"
	"github.com/pullwright/pullwright/pipeline/internal/prompt"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// This file resolves the conflicts of an update's merge.

// unresolvable says why a merge's conflicts stay.
type unresolvable string

func (u unresolvable) Error() string { return string(u) }

const errNoModel unresolvable = "that takes a model"

// sorted is a merge's conflicts, by what resolves them.
type sorted struct {
	written, locks []gitops.Conflict
	generated      []string
}

// resolve returns the merged tree. ours is all that merges, with the branch's side of each conflict.
func (u *updater) resolve(ctx context.Context, ours *gitops.Snapshot, conflicts []gitops.Conflict) (*gitops.Snapshot, error) {
	tree, err := u.resolveAll(ctx, ours, conflicts)
	if why, ok := errors.AsType[unresolvable](err); ok {
		refused := u.conflict(u.rewrite.NewBase, pathsOf(conflicts))
		refused.Why, refused.NeedsModel = u.run.Scrub(string(why)), why == errNoModel
		return nil, refused
	}
	return tree, err
}

func (u *updater) resolveAll(ctx context.Context, ours *gitops.Snapshot, conflicts []gitops.Conflict) (*gitops.Snapshot, error) {
	theirs, err := u.run.Repo.Snapshot(u.rewrite.NewBase)
	if err != nil {
		return nil, err
	}
	files, err := u.sort(theirs, conflicts)
	if err != nil {
		return nil, err
	} else if len(files.written) > 0 && !u.asker.Connected() {
		return nil, errNoModel
	}
	old, err := u.oldResult(ctx)
	if err != nil {
		return nil, err
	} else if !old.Holds() {
		return nil, unresolvable("the branch fails its checks as it is, so they could not show that a merge is right")
	}
	if err := u.enterBase(ctx); err != nil {
		return nil, err
	}
	// What a program writes starts from the base's side.
	tree, err := withFilesOf(ours, theirs, append(pathsOf(files.locks), files.generated...))
	for _, lock := range files.locks {
		if err == nil && libraries.IsChecksums(lock.Path) {
			tree, err = tree.With([]repofs.Change{{Path: lock.Path, Data: lock.Text(bothSides)}})
		}
	}
	if err == nil && len(files.written) > 0 {
		tree, err = u.askModel(ctx, tree, files.written, old)
	}
	if err == nil {
		tree, err = u.regenerate(ctx, tree, theirs, files)
	}
	if err != nil {
		return nil, err
	}
	return tree, u.noteResolved(ours, tree, files.written)
}

// sort refuses what neither the model nor a program may resolve.
func (u *updater) sort(theirs *gitops.Snapshot, conflicts []gitops.Conflict) (files sorted, err error) {
	for _, c := range conflicts {
		generator := slices.Contains(u.run.FixedFiles(), c.Path)
		for _, fix := range u.run.Settings.Fix {
			generator = generator || run.Covers(fix.Paths, c.Path)
		}
		isLock, canLock := libraries.IsLock(c.Path)
		generated := isLock || u.run.CheckHandwritten(theirs, c.Path) != nil
		switch {
		case len(c.Hunks) == 0 && (!generated || !generator):
			return files, unresolvable(c.Path + " was deleted or moved on one side, or is not text")
		case u.run.CheckProtected(theirs, c.Path) != nil:
			return files, unresolvable(c.Path + " is protected")
		case generated && generator:
			files.generated = append(files.generated, c.Path)
		case canLock:
			files.locks = append(files.locks, c)
		case generated:
			return files, unresolvable(c.Path + " is written by a program, and no `fix` command has it among its paths")
		default:
			files.written = append(files.written, c)
		}
	}
	return files, nil
}

// bothSides joins the lines of a sorted list, without those that either side took out.
func bothSides(h gitops.Hunk) string {
	ours, theirs, old := slices.Collect(strings.Lines(h.Ours)), slices.Collect(strings.Lines(h.Theirs)), slices.Collect(strings.Lines(h.Ancestor))
	return strings.Join(slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(slices.Concat(ours, theirs)))), func(line string) bool {
		return slices.Contains(old, line) && (!slices.Contains(ours, line) || !slices.Contains(theirs, line))
	}), "")
}

// askModel is a task's loop for a task that is in no plan. Its attempts are commits that no branch has.
func (u *updater) askModel(ctx context.Context, start *gitops.Snapshot, conflicts []gitops.Conflict, old *record.TestRun) (*gitops.Snapshot, error) {
	base := u.baseName(u.rewrite.NewBase)
	task := record.Task{
		ID: fmt.Sprint("merge", len(u.run.Record.Rewrites)+1), Kind: record.KindMerge, Title: "Resolve the conflicts with " + base,
		Description: prompt.Conflicts(base, conflicts), Files: pathsOf(conflicts),
	}
	alone := *u.Builder
	alone.tasks = []record.Task{task}
	j := &job{Builder: &alone, task: task, result: &record.Result{TaskID: task.ID}, from: start}
	profile, err := u.asker.Profile(ctx, j.question(1, 1, 1))
	if err != nil {
		return nil, err
	} else if text.Tokens(task.Description) > profile.Window/3 {
		return nil, unresolvable("the conflicts are too long for the model's context")
	}
	for {
		move, err := j.nextMove(ctx, j.result.Attempts)
		if err != nil {
			return nil, err
		} else if move.Action != policy.Ask {
			return nil, gaveUp(move, j.result.Last())
		}
		d, err := j.newDraft(j.result.Attempts, move, j.talk)
		if err != nil {
			return nil, err
		}
		best, err := d.choose(ctx, record.Attempt{Number: len(j.result.Attempts) + 1, Strategy: move.Strategy, Model: j.asker.Model(d.question(""))})
		if err != nil {
			return nil, err
		}
		attempt := best.attempt
		j.talk, j.result.Attempts = &best.talk, append(j.result.Attempts, attempt)
		if attempt.Status == record.StatusPassed {
			if attempt.Error, err = u.lostTests(ctx, start, best.tree, conflicts, old); err != nil || attempt.Error == "" {
				u.rewrite.Explanation = text.Line(u.run.Scrub(explanation(best.talk.reply)), 600)
				return best.tree, err
			}
			attempt.Status = record.StatusFailed
		}
		if best.tree != nil {
			attempt.Tree = best.tree.Hash()
			if attempt.Commit, err = u.store(ctx, best.tree, task.Title+"\n", u.before.Head); err != nil {
				return nil, err
			}
		}
	}
}

func gaveUp(move policy.Move, last *record.Attempt) error {
	if move.Action == policy.Stop {
		return unresolvable("the model cannot do it: " + move.Reason)
	}
	return unresolvable(strings.TrimSuffix(move.Reason+": "+text.Line(last.Error, 400), ": "))
}

// keepsOurSide reports whether a reply that changes nothing means to: it says DONE, or repeats the code.
func (d *draft) keepsOurSide() bool { return saysDone(d.talk.reply) || readReply(d.talk.reply).fenced }

// explanation is a reply without its code.
func explanation(reply string) (said string) {
	fenced := false
	for line := range strings.Lines(reply) {
		if fenceLine.MatchString(line) {
			fenced = !fenced
		} else if !fenced && len(strings.Fields(line)) > 3 {
			said += line
		}
	}
	return said
}

var importLine = lazy.MustCompile(`^\s*(?:import|from|use|using|require|#include)\b|\brequire\(`)

// lostTests says how a resolution that passes the checks still fails to keep the tests of both sides, if it does.
func (u *updater) lostTests(ctx context.Context, start, tree *gitops.Snapshot, conflicts []gitops.Conflict, old *record.TestRun) (string, error) {
	changed, err := start.Differing(tree)
	if err != nil {
		return "", err
	}
	for _, file := range changed {
		if lang.IsTest(file) && !slices.Contains(pathsOf(conflicts), file) {
			return file + " has no conflict, and its tests must pass as they were. Undo your edits to it, and mend the code.", nil
		}
	}
	for _, c := range conflicts {
		if !lang.IsTest(c.Path) {
			continue
		}
		data, _ := tree.Read(c.Path) // a file that is gone lacks every line
		now := squeezed(string(data))
		for _, side := range []func(gitops.Hunk) string{func(h gitops.Hunk) string { return h.Ours }, func(h gitops.Hunk) string { return h.Theirs }} {
			for line := range strings.Lines(string(c.Text(side))) {
				replaced := slices.ContainsFunc(c.Hunks, func(h gitops.Hunk) bool { return strings.Contains(h.Ancestor, line) })
				if !replaced && !importLine.MatchString(line) && !strings.Contains(now, squeezed(line)) {
					return fmt.Sprintf("%s must keep the tests of both sides, and lacks the line: %s", c.Path, text.Line(line, 200)), nil
				}
			}
		}
	}
	final, failure, err := u.checker.Verify(ctx, tree)
	if err != nil || !final.Holds() {
		return failure, err
	}
	if lost := u.checker.NotPassing(tree, slices.Concat(old.Added, old.Fixed)); len(lost) > 0 {
		return "These tests passed on this branch, and must still run and pass: " + text.Line(strings.Join(lost, ", "), 600), nil
	}
	return "", nil
}

func squeezed(s string) string { return strings.Join(strings.Fields(s), "") }

// regenerate has the package managers write their lock files again, and the `fix` commands what they generate.
func (u *updater) regenerate(ctx context.Context, tree, theirs *gitops.Snapshot, files sorted) (*gitops.Snapshot, error) {
	for _, lock := range files.locks {
		by := "joining the checksums of both sides"
		if !libraries.IsChecksums(lock.Path) {
			trusted, err := u.manifestsTrusted(tree, theirs)
			if err != nil {
				return nil, err
			}
			change, command, err := check.Relock(ctx, u.run, tree, lock.Path, trusted)
			if err == nil {
				tree, err = tree.With([]repofs.Change{change})
			}
			if err != nil {
				return nil, cmp.Or(ctx.Err(), error(unresolvable(lock.Path+" could not be written again: "+text.Line(err.Error(), 600))))
			}
			by = "running " + command
		}
		u.rewrite.Conflicts = append(u.rewrite.Conflicts, record.Resolved{Path: lock.Path, By: by})
	}
	if len(files.generated) == 0 {
		return tree, nil
	}
	own, err := u.ownFiles(tree)
	if err != nil {
		return nil, err
	}
	tree, fixes, err := u.checker.Fix(ctx, tree, append(own, files.generated...))
	if i := slices.IndexFunc(fixes, func(fix record.Fix) bool { return fix.Status != record.StatusPassed }); i >= 0 {
		return nil, unresolvable("the generated files could not be written again: " + text.Line(fixes[i].Output, 600))
	}
	for _, file := range files.generated {
		u.rewrite.Conflicts = append(u.rewrite.Conflicts, record.Resolved{Path: file, By: "running the fix commands"})
	}
	return tree, err
}

// manifestsTrusted reports whether every line of the merged manifests is by a person or a package manager. Only then may a
// command that reads them have the network.
func (u *updater) manifestsTrusted(tree, theirs *gitops.Snapshot) (bool, error) {
	ours, err := u.run.Repo.Snapshot(u.before.Head)
	if err != nil {
		return false, err
	}
	changed, err := theirs.Differing(tree)
	for _, file := range slices.DeleteFunc(changed, func(file string) bool { return !libraries.FeedsLock(path.Base(file)) }) {
		now, _ := tree.Read(file) // a file that is absent has no lines
		known, _ := theirs.Read(file)
		if !u.modelWrote(file) {
			more, _ := ours.Read(file)
			known = slices.Concat(known, []byte("\n"), more)
		}
		lines := map[string]bool{}
		for line := range strings.Lines(string(known)) {
			lines[strings.TrimSuffix(squeezed(line), ",")] = true
		}
		for line := range strings.Lines(string(now)) {
			if !lines[strings.TrimSuffix(squeezed(line), ",")] {
				return false, nil
			}
		}
	}
	return true, err
}

func (u *updater) modelWrote(file string) bool {
	return slices.ContainsFunc(u.run.Record.Results, func(r *record.Result) bool {
		return slices.Contains(writtenBy(slices.DeleteFunc(slices.Clone(r.Attempts), func(a *record.Attempt) bool { return a.Model == "" })), file)
	})
}

// noteResolved records what the model made of each conflict, and of any other file.
func (u *updater) noteResolved(ours, tree *gitops.Snapshot, written []gitops.Conflict) error {
	diffs, err := ours.Diff(tree)
	for _, c := range written {
		resolved := record.Resolved{Path: c.Path, By: "the model, which kept only this branch's side"}
		if i := slices.IndexFunc(diffs, func(d gitops.FileDiff) bool { return d.Path == c.Path }); i >= 0 {
			resolved.By, resolved.Diff = "the model", text.Shorten(record.KeptDiff(diffs[i].Patch), 4000)
		}
		u.rewrite.Conflicts = append(u.rewrite.Conflicts, resolved)
	}
	for _, d := range diffs {
		if !slices.Contains(resolvedPaths(u.rewrite), d.Path) {
			u.rewrite.AlsoChanged = append(u.rewrite.AlsoChanged, d.Path)
		}
	}
	return err
}

func pathsOf(conflicts []gitops.Conflict) (paths []string) {
	for _, c := range conflicts {
		paths = append(paths, c.Path)
	}
	return paths
}

func resolvedPaths(rewrite *record.Rewrite) (paths []string) {
	for _, c := range rewrite.Conflicts {
		paths = append(paths, c.Path)
	}
	return paths
}
