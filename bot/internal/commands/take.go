package commands

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// Patch is a run's record, and its net change as a unified diff.
type Patch struct {
	*record.Record
	Patch string `json:"patch"`
}

// Diff returns the net change of a run, the latest if id is "".
func Diff(opts Options, id string) (*Patch, error) {
	repo, rec, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	var patch strings.Builder
	if rec.Head != "" {
		base, err := repo.Snapshot(rec.Base)
		if err != nil {
			return nil, err
		}
		head, err := repo.Snapshot(rec.Head)
		if err != nil {
			return nil, err
		}
		diffs, err := base.Diff(head)
		if err != nil {
			return nil, err
		}
		for _, diff := range diffs {
			patch.WriteString(diff.Patch)
		}
	}
	if patch.Len() == 0 {
		opts.Emit(event.Notice{Text: "There is no diff: " + unchanged(rec) + "."})
	} else {
		caution(repo, rec, opts)
	}
	return &Patch{rec, patch.String()}, nil
}

func unchanged(rec *record.Record) string {
	if rec.Finished() {
		return fmt.Sprintf("run %[1]s changed no file; `pullwright report %[1]s` says why", rec.RunID)
	}
	return fmt.Sprintf("run %[1]s has changed no file yet; go on with `pullwright resume %[1]s`", rec.RunID)
}

// caution says where the change is not what its taker may think: unchecked, or less than the branch.
func caution(repo *gitops.Repo, rec *record.Record, opts Options) {
	switch {
	case rec.Outcome == record.Failed:
		opts.Emit(event.Notice{Text: fmt.Sprintf("Run %s failed: its change does not pass the checks.", rec.RunID)})
	case !rec.Finished():
		opts.Emit(event.Notice{Text: fmt.Sprintf("Run %s has not finished: its change may be partial.", rec.RunID)})
	}
	if tip, err := runBranchTip(repo, rec); err == nil && tip != "" && tip != rec.Head {
		opts.Emit(event.Notice{Text: fmt.Sprintf("The branch %s has moved since the run. This is the run's change, up to %s.", rec.Branch, record.Short(rec.Head))})
	}
}

// Applied is a run's record, and the files that Apply wrote or else those that kept it from writing any.
type Applied struct {
	*record.Record
	Applied   []gitops.AppliedFile   `json:"applied"`
	Conflicts []gitops.ApplyConflict `json:"conflicts"`
}

// Apply merges the net change of a run, the latest if id is "", into the user's files. It commits and stages nothing.
func Apply(ctx context.Context, opts Options, id string) (*Applied, error) {
	repo, rec, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	taken := loadTaken(repo, rec)
	if rec.Head == "" || len(rec.Files)+len(rec.Adopted)+len(taken.Heads) == 0 {
		return nil, fmt.Errorf("there is nothing to apply: %s", unchanged(rec))
	}
	caution(repo, rec, opts)
	files, conflicts, err := repo.Apply(ctx, rec.Base, rec.Head, taken.Heads...)
	if err != nil {
		return nil, err
	}
	if len(conflicts) == 0 {
		if err := taken.add(repo, rec); err != nil {
			opts.Emit(event.Notice{Text: fmt.Sprintf("What was applied could not be noted (%v), so applying a revision may conflict with it.", err)})
		}
	}
	return &Applied{rec, append([]gitops.AppliedFile{}, files...), append([]gitops.ApplyConflict{}, conflicts...)}, nil
}

const takenVersion = 1

// takenHeads are the heads of a run that have been applied on this machine, newest first. With them, a revision
// replaces the earlier version instead of conflicting with it.
type takenHeads struct {
	SchemaVersion int      `json:"schema_version"`
	Base          string   `json:"base"`
	Heads         []string `json:"heads"`
}

func takenPath(repo *gitops.Repo, id string) string {
	return filepath.Join(filepath.Dir(pipeline.ReportPath(repo, id)), "applied.json")
}

// loadTaken passes over a file that it cannot use. Every file is then merged from the base.
func loadTaken(repo *gitops.Repo, rec *record.Record) takenHeads {
	var taken takenHeads
	data, _ := os.ReadFile(takenPath(repo, rec.RunID))
	if json.Unmarshal(data, &taken) != nil || taken.SchemaVersion != takenVersion || taken.Base != rec.Base {
		return takenHeads{SchemaVersion: takenVersion, Base: rec.Base}
	}
	return taken
}

func (t takenHeads) add(repo *gitops.Repo, rec *record.Record) error {
	t.Heads = append([]string{rec.Head}, slices.DeleteFunc(t.Heads, func(head string) bool { return head == rec.Head })...)
	data, err := json.MarshalIndent(t, "", " ")
	if err != nil {
		return err
	}
	path := takenPath(repo, rec.RunID)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
