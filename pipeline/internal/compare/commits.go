package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

// Commits holds a record against the commits that it names, and against its branch where this clone has that.
// The notes say what the record does not cover.
func Commits(repo *gitops.Repo, r *record.Record) (notes []string, difference *record.Difference) {
	for _, result := range r.Results {
		for _, a := range result.Attempts {
			if a.Commit == "" {
				continue
			}
			if tree := treeOf(repo, a.Commit); tree != a.Tree {
				step := fmt.Sprintf("%s, attempt %d: the tree of commit %s", result.TaskID, a.Number, record.Short(a.Commit))
				return nil, &record.Difference{Step: step, Recorded: a.Tree, Replayed: tree}
			}
		}
	}
	for _, rewrite := range r.Rewrites {
		if tree := treeOf(repo, rewrite.NewHead); tree != rewrite.Tree {
			return nil, &record.Difference{Step: "the tree after a " + rewrite.Kind, Recorded: rewrite.Tree, Replayed: tree}
		}
	}
	if r.Head == "" && len(r.Commits()) == 0 {
		return nil, nil
	}
	if !slices.Contains(append(r.Commits(), r.Adopted...), r.Head) {
		return nil, &record.Difference{Step: "the head", Recorded: cmp.Or(r.Head, "none"), Replayed: "no step made it"}
	}
	if len(r.Adopted) > 0 {
		notes = append(notes, "The run went on from commits by people. Those were tested, and not made again.")
	}
	branches := []string{"refs/heads/" + r.Branch, "refs/remotes/origin/" + r.Branch}
	if r.Forge != nil {
		branches = []string{"refs/remotes/origin/" + r.Forge.Branch, branches[0]}
	}
	for _, branch := range branches {
		at, _, err := repo.Resolve(branch)
		if err != nil || at == "" {
			continue
		}
		if at == r.Head {
			return notes, nil
		}
		if holds, _ := repo.IsAncestor(r.Head, at); holds {
			return append(notes, fmt.Sprintf("%s has commits after %s, which the record does not cover.", branch, record.Short(r.Head))), nil
		}
		if lags, _ := repo.IsAncestor(at, r.Head); lags && !r.Finished() {
			return notes, nil
		}
		return nil, &record.Difference{Step: "the branch " + branch, Recorded: r.Head, Replayed: at}
	}
	return append(notes, fmt.Sprintf("This clone has no branch %s: see that the one you review is at %s.", r.Branch, record.Short(r.Head))), nil
}

func treeOf(repo *gitops.Repo, commit string) string {
	tree, err := repo.Snapshot(commit)
	if err != nil {
		return "no such commit"
	}
	return tree.Hash()
}

// Heads compares the files that a run and its replay ended with.
func Heads(repo *gitops.Repo, recorded, again *record.Record) *record.Difference {
	if want, got := treeOf(repo, recorded.Head), treeOf(repo, again.Head); want != got {
		return &record.Difference{Step: "the head's tree", Recorded: want, Replayed: got}
	}
	return nil
}

// Diffs holds each attempt's recorded diff against its commit. same counts those that agree.
func Diffs(repo *gitops.Repo, r *record.Record) (same int, difference *record.Difference) {
	for _, result := range r.Results {
		for _, a := range result.Attempts {
			if a.Commit == "" {
				continue
			}
			if diff := diffOf(repo, a.Commit); diff != a.Diff {
				return same, &record.Difference{Step: fmt.Sprintf("%s, attempt %d: the diff", result.TaskID, a.Number), Recorded: a.Diff, Replayed: diff}
			}
			same++
		}
	}
	return same, nil
}

// diffOf is a commit's change as a record keeps it.
func diffOf(repo *gitops.Repo, id string) string {
	commit, err := repo.Logged(id)
	from, fromErr := repo.Snapshot(append(commit.Parents, "")[0])
	to, toErr := repo.Snapshot(id)
	if err := cmp.Or(err, fromErr, toErr); err != nil {
		return err.Error()
	}
	diffs, err := from.Diff(to)
	if err != nil {
		return err.Error()
	}
	patch := ""
	for _, diff := range diffs {
		patch += diff.Patch
	}
	return record.KeptDiff(patch)
}

// Final holds the recorded run of the whole suite against a new one, and against the outcome. Only the result counts,
// as another version may name and count tests in its own way.
func Final(r *record.Record, again *record.TestRun) *record.Difference {
	switch {
	case r.Final.Tree != again.Tree:
		return &record.Difference{Step: "the tested tree", Recorded: r.Final.Tree, Replayed: again.Tree}
	case breaks(r.Final) != breaks(again) || len(r.Final.StillFailing)+len(r.Final.FailingBefore) != len(again.StillFailing)+len(again.FailingBefore),
		r.Outcome == record.Passed && (breaks(again) || !r.Final.Holds()):
		return &record.Difference{Step: "the whole suite", Recorded: tests(r.Final), Replayed: tests(again)}
	}
	return nil
}

// breaks leaves out which old failures are required, and which edits to tests are refused: each version has its own rules.
func breaks(t *record.TestRun) bool { return len(t.NewlyFailing)+len(t.Missing)+len(t.Broken) > 0 }
