package implement

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/policy"
	"github.com/pullwright/pullwright/pipeline/internal/prompt"
	"github.com/pullwright/pullwright/pipeline/internal/syntax"
)

// refusal is a reply that changes nothing and goes back to the model with the reason.
type refusal struct{ cause, reason string }

func (r *refusal) Error() string { return r.reason }

// refusedFor reports whether an error is a refusal with one of the causes.
func refusedFor(err error, causes ...string) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(causes, refused.cause)
}

// draft is one candidate of an attempt while it is being written. tree grows with each reply that is applied.
type draft struct {
	*job
	move policy.Move
	draw policy.Draw
	// past are the attempts before this one. failed is the last that was checked, and refused the last, if it was not used.
	past            []*record.Attempt
	failed, refused *record.Attempt
	subject         *subject
	// recalling is set while recorded replies are gone through again, and guessing for a call that is made ahead.
	// Neither changes the record.
	recalling, guessing bool

	talk   conversation
	calls  int
	tree   *gitops.Snapshot
	forms  []string
	looks  []record.Look
	lesson string
	// answered is what the model has said to a reviewer's comment.
	answered string
	// fixes is what the fix commands did, and fixed the tree that they left.
	fixes []record.Fix
	fixed string
}

// newDraft starts the attempt that follows past. talk is the conversation that past ended in, or nil.
func (j *job) newDraft(past []*record.Attempt, move policy.Move, talk *conversation) (d *draft, err error) {
	d = &draft{job: j, move: move, draw: move.Draws[0], past: past, failed: lastCommitted(past), tree: j.from}
	if move.Function {
		d.subject = j.findSubject(past)
	}
	if d.failed != nil && !move.Redraw {
		d.tree, err = j.run.Repo.Snapshot(d.failed.Commit)
	}
	if j.review != "" {
		d.failed = nil
	}
	for _, attempt := range past {
		d.talk.number, d.refused = max(d.talk.number, attempt.Conversation), nil
		if attempt.Status == record.StatusRefused {
			d.refused = attempt
		}
	}
	if move.Continues && talk != nil {
		if d.talk = *talk; d.refused == nil {
			d.talk.lookTurns = 0
		}
	}
	return d, err
}

// nextDraft starts the task's next attempt, on the branch as it is now.
func (j *job) nextDraft(ctx context.Context, move policy.Move) (d *draft, err error) {
	head, err := j.head()
	if err != nil {
		return nil, err
	}
	if move.Continues && j.talk == nil {
		if j.talk, err = j.recall(ctx); err != nil {
			return nil, err
		}
	}
	if d, err = j.newDraft(j.result.Attempts, move, j.talk); err == nil && !move.Redraw && d.tree.Hash() != head.Hash() {
		d.tree, d.talk.opening = head, "" // people have added commits, which the conversation knows nothing of
	}
	return d, err
}

// write gets the draft's code from the model. It returns a *refusal if the replies cannot be used.
func (d *draft) write(ctx context.Context) error {
	if d.move.Sections {
		return d.writeSections(ctx)
	}
	what, target := "writing the code", edit.Target{}
	if d.failed != nil || d.review != "" {
		what = "correcting the code"
	}
	if d.fromHead() {
		what, target.Only = "writing "+d.subject.Name, []string{d.subject.Name}
	}
	err := d.request(ctx, what, nil, target)
	if d.task.Kind == record.KindMerge && d.failed == nil && refusedFor(err, record.CauseNoChange) && d.keepsOurSide() {
		return nil
	} else if err != nil {
		return err
	}
	missing := d.leftOut()
	if len(missing) == 0 {
		return nil
	}
	err = d.requestPart(ctx, "writing "+text.Line(strings.Join(missing, ", "), 60), prompt.Missing(missing), edit.Target{Files: missing})
	if d.task.Kind == record.KindMerge && !refusedFor(err, record.CauseNoChange) { // a conflict that it passes over would lose the other side
		return err
	}
	if _, refused := errors.AsType[*refusal](err); refused { // what it has written stands, and the checks say whether that is enough
		return nil
	}
	return err
}

// leftOut returns the planned files that the task's first code has not changed. Files that code guessed are no plan.
func (d *draft) leftOut() []string {
	if plan := d.run.Record.Stage1().Plan; d.failed != nil || d.review != "" || d.task.Kind == "" && plan.Fallback || d.task.Kind == record.KindRevision && d.task.Approach == "" {
		return nil
	}
	return slices.DeleteFunc(d.handwritten(d.task.Files), func(file string) bool {
		before, _ := d.from.Stat(file)
		now, _ := d.tree.Stat(file)
		return before != now || d.run.CheckPath(d.run.Base, file) != nil
	})
}

// requestPart asks again for one part of a draft, so that a bad reply does not cost the parts before it.
func (d *draft) requestPart(ctx context.Context, what, message string, target edit.Target) error {
	optional := !target.AllowStubs && len(target.Only) == 0
	for try := 1; ; try++ {
		err := d.request(ctx, what, func(int) string { return message }, target)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || try >= d.run.Settings.Limits.Retries || refused.cause == record.CauseCannot || optional && refusedFor(err, record.CauseNoChange, record.CauseNoCode) {
			return err
		}
		message = d.namedInRefusal(refused.reason, d.run.Settings.Limits.FileTokens/2) + prompt.Again(refused.reason, try+1)
	}
}

// apply applies a reply to the draft's tree, whole or not at all.
func (d *draft) apply(reply string, target edit.Target) error {
	reader := &d.talk.reader
	reader.Wrote(reply)
	if target.Tree, target.Shown = d.tree, reader.Shown(); target.Files == nil {
		target.Files = d.ownPaths()
	}
	target.Partial = slices.DeleteFunc(slices.Concat(target.Files, target.Shown), func(file string) bool { return reader.SawWhole(file) || !d.exists(file) })
	if d.failed != nil && d.failed.Tree == d.tree.Hash() {
		if failed := check.Failure(d.failed.Checks); failed != nil && failed.Name == check.LibraryRules {
			target.Rejected = func(file string, line int) bool {
				return strings.Contains("\n"+failed.Detail, fmt.Sprintf("\n%s:%d: ", file, line))
			}
		}
	}
	applied, err := edit.Apply(reply, target)
	if errors.Is(err, edit.ErrNoChange) {
		return &refusal{record.CauseNoChange, err.Error()}
	}
	if err == nil {
		d.talk.reader.Wrote(applied.Followed) // nothing of those lines is lost, seen or not
		err = errors.Join(d.permit(applied.Changes), d.checkSeen(applied.Changes))
	}
	if err != nil {
		return &refusal{record.CauseBadEdit, d.rootCause(err).Error()}
	}
	var created []string
	for _, change := range applied.Changes {
		if !d.exists(change.Path) {
			created = append(created, change.Path)
		}
	}
	if err := d.change(applied.Changes, applied.Forms...); err != nil {
		return err
	}
	reader.Wrote("", created...)
	return nil
}

// change formats permitted changes and puts them in the draft's tree. One that no tree can hold is a *refusal.
func (d *draft) change(changes []repofs.Change, forms ...string) error {
	for i, change := range changes {
		changes[i] = syntax.Format(d.tree, change)
	}
	tree, err := d.tree.With(changes)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && !strings.HasPrefix(pathErr.Path, d.run.Repo.GitDir()) {
		return &refusal{record.CauseBadEdit, err.Error()}
	} else if err != nil {
		return err
	}
	d.tree, d.forms = tree, slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.forms, forms))))
	return nil
}

// checkSeen refuses to replace code that the model has not seen. The refusal points at it, so the next message shows it.
func (d *draft) checkSeen(changes []repofs.Change) error {
	const mostPlaces, apart = 8, 10
	var places []string
	for _, change := range changes {
		if change.Delete {
			continue
		}
		last := -apart
		for _, line := range d.talk.reader.Unseen(change.Path, change.Data) {
			if line-last >= apart && len(places) < mostPlaces {
				places, last = append(places, fmt.Sprintf("%s:%d", change.Path, line)), line
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	return fmt.Errorf("it replaces code that you have not seen, at %s: keep what that code does, or use search and replace", strings.Join(places, ", "))
}

// permit refuses forbidden paths, and edits that would get a test to pass by weakening it.
func (j *job) permit(changes []repofs.Change) error {
	for _, change := range changes {
		if err := j.run.CheckPath(j.run.Base, change.Path); err != nil {
			return err
		}
		if j.task.Kind == record.KindTest && !slices.Contains(j.task.Files, change.Path) {
			return fmt.Errorf("this task writes only the test %s: leave %s to the next task", j.task.Files[0], change.Path)
		}
		if change.Delete && slices.Contains(j.generatedTests(), change.Path) {
			return fmt.Errorf("%s tests the request: mend it if it is wrong, but do not delete it", change.Path)
		}
	}
	return nil
}
