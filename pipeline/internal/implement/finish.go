package implement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// Finish ends a run, and says why it failed or is incomplete, if so.
func (b *Builder) Finish(ctx context.Context) (failure string, err error) {
	if failure, err = b.Verify(ctx); err != nil {
		return "", err
	}
	err = b.squash(ctx, failure == "")
	return cmp.Or(failure, strings.Join(b.run.Record.Review.Unmet(), " ")), err
}

// Verify has the whole suite and the proof on the branch's head, and says why the checks fail, if they do.
func (b *Builder) Verify(ctx context.Context) (failure string, err error) {
	rec := b.run.Record
	if rec.Head != "" {
		if err := b.verify(ctx); err != nil {
			return "", err
		}
	}
	var reasons []string
	for _, result := range rec.CurrentResults() {
		if result.Status == record.StatusFailed && !b.mendedByPeople(result) {
			reasons = append(reasons, fmt.Sprintf("Task %s did not pass: %s.", result.TaskID, strings.TrimRight(result.Reason, ".")))
		}
	}
	if len(reasons) == 0 && (rec.Final == nil || !rec.Final.Holds()) {
		reasons = append(reasons, "The tasks passed, but the whole suite does not.")
	}
	return strings.Join(reasons, " "), nil
}

// mendedByPeople reports whether a failed task's work is on the branch, and passes with what people have added since.
func (b *Builder) mendedByPeople(result *record.Result) bool {
	rec := b.run.Record
	made := lastCommitted(result.Attempts)
	if made == nil || made.Step == record.StepRevert || len(rec.Adopted) == 0 || rec.Final == nil || !rec.Final.Holds() ||
		slices.ContainsFunc(rec.CurrentResults(), func(r *record.Result) bool { return r.Status == record.StatusSkipped }) {
		return false
	}
	return slices.ContainsFunc(rec.OnBranch([]string{made.Commit}), func(commit string) bool {
		after, _ := b.run.Repo.IsAncestor(commit, rec.Adopted[len(rec.Adopted)-1])
		return after
	})
}

func (b *Builder) verify(ctx context.Context) error {
	rec := b.run.Record
	head, err := b.head()
	if err != nil {
		return err
	}
	// A run that an earlier version verified, and did not finish, has no proof yet.
	if known := rec.Final; known != nil && known.Tree == head.Hash() && (known.Proof != nil || !known.Holds()) {
		return nil
	}
	final := b.failedWhole(head.Hash())
	if final == nil {
		if final, _, err = b.checker.Verify(ctx, head); err != nil {
			return err
		}
	}
	rec.Final, rec.Tests = final, final.Result
	for _, l := range lang.All() {
		for _, tool := range l.Tools {
			if !slices.ContainsFunc(rec.Files, func(f record.File) bool { return lang.Of(f.Path).Family == l.Name }) {
				continue
			}
			if version, found := tool.Version(ctx); found {
				rec.Tools[tool.Program] = version
			}
		}
	}
	return b.run.Save("Verify")
}

// failedWhole is the result of the plan's last task, if that has just failed the whole suite on this tree.
func (b *Builder) failedWhole(tree string) *record.TestRun {
	rec := b.run.Record
	if len(b.tasks) == 0 || len(rec.Adopted)+len(rec.Rewrites) > 0 {
		return nil
	}
	if result := rec.Result(b.tasks[len(b.tasks)-1].ID); result != nil {
		if last := lastCommitted(result.Attempts); last != nil && last.Tree == tree && last.Tests != nil && last.Tests.Whole && !last.Tests.Holds() {
			return last.Tests
		}
	}
	return nil
}
