package implement

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/syntax"
)

const alreadyFailed = "that is the code of an earlier attempt, which failed: write it another way"

// refusal is a reply that changes nothing and goes back to the model with the reason.
type refusal struct{ cause, reason string }

func (r *refusal) Error() string { return r.reason }

// draft is one attempt's code while it is being written. tree grows with each reply that is applied.
type draft struct {
	*job
	strategy  string
	escalated bool
	subject   *subject
	draw      draw
	// restarted says that the model began a reply anew instead of continuing it.
	restarted bool
	// failed is the last attempt that was checked; refused is the last attempt, if its reply was not used.
	failed, refused *audit.Attempt
	tree            *gitops.Snapshot
	forms           []string
	lesson          string
	// fixes is what the fix commands did, and fixed the tree that they left.
	fixes []audit.Fix
	fixed string
}

// newDraft chooses how to try next: repair while the error changes, then start afresh, then escalate.
func (j *job) newDraft() (d *draft, err error) {
	d = &draft{job: j, strategy: audit.First, tree: j.from, subject: j.findSubject(), draw: draw{number: 1}}
	committed, limits := j.committed(), j.run.Settings.Limits
	tried := func(strategy string) bool {
		return slices.ContainsFunc(j.result.Attempts, func(a *audit.Attempt) bool { return a.Strategy == strategy })
	}
	stalled := false
	if n := len(committed); n > 0 {
		d.strategy, d.failed = audit.Repair, committed[n-1]
		stalled = n > 1 && committed[n-2].Error == d.failed.Error
		// One function is cheap to draw again, so its repair goes on only while fewer tests fail.
		if s := d.subject; s != nil && s.alone && limits.Candidates > 1 && tried(audit.Repair) && (d.failed.Tests != nil || j.copies()) {
			stalled = stalled || d.failed.Strategy != audit.Repair || compare(d.failed, committed[n-2]) >= 0
		}
	}
	if last := j.result.Last(); last != nil && last.Status == audit.StatusRefused {
		d.refused = last
		endless := last.Cause == audit.CauseCutOff && d.subject != nil && d.subject.alone
		stalled = stalled || d.failed != nil && (last.Cause == audit.CauseNoChange || endless || last.Strategy != audit.Repair)
	}
	lastChance := len(committed) == limits.Corrections || j.refusalsInARow() > 0 && j.refusalsInARow() == limits.Retries-1
	switch canEscalate := j.run.Settings.Models.Escalation != "" && !tried(audit.Escalate); {
	case canEscalate && (lastChance || stalled && tried(audit.Fresh)):
		d.strategy = audit.Escalate
	case stalled:
		d.strategy = audit.Fresh
	case d.strategy == audit.Repair:
		d.tree, err = j.head()
	}
	d.escalated = d.strategy == audit.Escalate || tried(audit.Escalate)
	return d, err
}

// question is a call of this attempt. part tells its calls apart where there are several.
func (d *draft) question(part, what string) ask.Question {
	key := fmt.Sprintf("coder/%s/attempt%d/candidate%d/%s", d.task.ID, len(d.result.Attempts)+1, d.draw.number, part)
	if d.draw.number > 1 {
		what += fmt.Sprintf(" (candidate %d)", d.draw.number)
	}
	return ask.Question{
		Key: strings.TrimSuffix(key, "/"), What: d.task.ID + ": " + what, Role: settings.RoleCoder, Escalate: d.escalated,
		Draw: d.draw.seed, Hotter: d.draw.hotter,
	}
}

// write gets the attempt's code. It returns a *refusal if the model's replies cannot be used.
func (d *draft) write(ctx context.Context) (err error) {
	switch long := d.longFiles(); {
	case len(long) > 0:
		err = d.writeLong(ctx, long)
	case d.draw.line > 0:
		err = d.writeLine(ctx)
	default:
		err = d.writeFiles(ctx, "", d.handwritten(d.filesToChange()))
	}
	if err == nil {
		err = d.fix(ctx)
	}
	if err != nil {
		return err
	}
	switch {
	case d.failedBefore(d.tree.Hash()):
		return &refusal{audit.CauseNoChange, alreadyFailed}
	case d.tree.Hash() == d.from.Hash():
		return &refusal{audit.CauseNoChange, "that leaves the files as they were before the task: make the change"}
	}
	return nil
}

func (d *draft) writeFiles(ctx context.Context, part string, files []string) error {
	if d.hidesBody() {
		o, what := d.subjectOrder(), "writing "+d.subject.Name
		if !d.subject.Stub {
			d.forms, what = append(d.forms, audit.FormRewrite), what+" anew"
		}
		return d.ask(ctx, d.question(part, what), o, edit.Target{Only: []string{o.focus}})
	}
	what := "writing the code"
	if d.failed != nil {
		what = "correcting the code"
	}
	o := order{files: files, instruction: edit.Instructions, begin: d.fileToBegin(files)}
	// A small model may repeat long instructions instead of following them. The other forms are explained
	// where the form is open, and once a reply was refused or code may have to be removed.
	plain := o.begin != "" && d.refused == nil && (d.failed == nil || d.failed.Tests != nil)
	switch {
	case plain && !d.exists(o.begin):
		o.instruction = "For each file, write its path on a line, then its code in one fenced block. Write no examples or explanation."
	case plain:
		o.oneBlock = len(files) == 1
		o.instruction = "Write the file's path on a line, then one fenced block with only the definitions that change, each complete. Write no examples or explanation."
	}
	return d.ask(ctx, d.question(part, what), o, edit.Target{})
}

// ask makes one call and applies its reply to the draft's tree, whole or not at all.
func (d *draft) ask(ctx context.Context, q ask.Question, o order, target edit.Target) error {
	call, err := d.call(ctx, &q, o, &target)
	if err != nil {
		return err
	}
	return d.apply(call, target)
}

// call completes q and target for an order, and gets the reply.
func (d *draft) call(ctx context.Context, q *ask.Question, o order, target *edit.Target) (audit.Call, error) {
	target.Tree, target.Files = d.tree, o.files
	target.Request = strings.Join([]string{d.run.Asked(), d.task.Title, d.task.Description}, "\n\n")
	if err := d.prompt(ctx, q, o, target); err != nil {
		return audit.Call{}, err
	}
	return d.asker.Text(ctx, *q)
}

func (d *draft) apply(call audit.Call, target edit.Target) error {
	if fault := ask.Incomplete(call.Ending); fault != nil {
		return &refusal{audit.CauseCutOff, fault.Error() + ": send less, only the code that is needed"}
	}
	applied, err := edit.Apply(call.Reply, target)
	if errors.Is(err, edit.ErrNoChange) {
		return &refusal{audit.CauseNoChange, err.Error()}
	}
	if err == nil {
		err = d.permit(applied)
	}
	if err != nil {
		return &refusal{audit.CauseBadEdit, d.rootCause(err).Error()}
	}
	for i, change := range applied.Changes {
		applied.Changes[i] = syntax.Format(d.tree, change)
	}
	tree, err := d.tree.With(applied.Changes)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && !strings.HasPrefix(pathErr.Path, d.run.Repo.GitDir()) {
		return &refusal{audit.CauseBadEdit, err.Error()}
	} else if err != nil {
		return err
	}
	d.tree, d.forms = tree, slices.Compact(slices.Sorted(slices.Values(append(d.forms, applied.Forms...))))
	return nil
}

// permit refuses forbidden paths, and edits that would get a test to pass by weakening it.
func (d *draft) permit(applied edit.Result) error {
	for _, change := range applied.Changes {
		if err := d.run.CheckPath(d.run.Base, change.Path); err != nil {
			return err
		}
		if d.task.Kind == audit.KindTest && !slices.Contains(d.task.Files, change.Path) {
			return fmt.Errorf("this task writes only the test %s: leave %s to the next task", d.task.Files[0], change.Path)
		}
		if change.Delete && slices.Contains(d.generatedTests(), change.Path) {
			return fmt.Errorf("%s tests the request: mend it if it is wrong, but do not delete it", change.Path)
		}
		if err := d.permitTests(change); err != nil {
			return err
		}
	}
	return nil
}
