package bot

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline"
)

// Patch is a run's record, and its net change as a unified diff.
type Patch struct {
	*audit.Record
	Patch string `json:"patch"`
}

// Diff returns the net change of a run, the latest if id is "".
func Diff(opts Options, id string) (*Patch, error) {
	repo, record, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	var patch strings.Builder
	if record.Head != "" {
		base, err := repo.Snapshot(record.Base)
		if err != nil {
			return nil, err
		}
		head, err := repo.Snapshot(record.Head)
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
		opts.Emit(event.Notice{Text: "There is no diff: " + unchanged(record) + "."})
	} else {
		caution(repo, record, opts)
	}
	return &Patch{record, patch.String()}, nil
}

func unchanged(record *audit.Record) string {
	if record.Finished() {
		return fmt.Sprintf("run %[1]s changed no file; `pullwright report %[1]s` says why", record.RunID)
	}
	return fmt.Sprintf("run %[1]s has changed no file yet; go on with `pullwright resume %[1]s`", record.RunID)
}

// caution says where the change is not what its taker may think: unchecked, or less than the branch.
func caution(repo *gitops.Repo, record *audit.Record, opts Options) {
	switch {
	case record.Outcome == audit.Failed:
		opts.Emit(event.Notice{Text: fmt.Sprintf("Run %s failed: its change does not pass the checks.", record.RunID)})
	case !record.Finished():
		opts.Emit(event.Notice{Text: fmt.Sprintf("Run %s has not finished: its change may be partial.", record.RunID)})
	}
	if tip, err := runBranchTip(repo, record); err == nil && tip != "" && tip != record.Head {
		opts.Emit(event.Notice{Text: fmt.Sprintf("The branch %s has moved since the run. This is the run's change, up to %s.", record.Branch, audit.Short(record.Head))})
	}
}

// Applied is a run's record, and the files that Apply wrote or else those that kept it from writing any.
type Applied struct {
	*audit.Record
	Applied   []gitops.AppliedFile   `json:"applied"`
	Conflicts []gitops.ApplyConflict `json:"conflicts"`
}

// Apply merges the net change of a run, the latest if id is "", into the user's files. It commits and stages nothing.
func Apply(ctx context.Context, opts Options, id string) (*Applied, error) {
	repo, record, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	taken := loadTaken(repo, record)
	if record.Head == "" || len(record.Files)+len(record.Adopted)+len(taken.Heads) == 0 {
		return nil, fmt.Errorf("there is nothing to apply: %s", unchanged(record))
	}
	caution(repo, record, opts)
	files, conflicts, err := repo.Apply(ctx, record.Base, record.Head, taken.Heads...)
	if err != nil {
		return nil, err
	}
	if len(conflicts) == 0 {
		if err := taken.add(repo, record); err != nil {
			opts.Emit(event.Notice{Text: fmt.Sprintf("What was applied could not be noted (%v), so applying a revision may conflict with it.", err)})
		}
	}
	return &Applied{record, append([]gitops.AppliedFile{}, files...), append([]gitops.ApplyConflict{}, conflicts...)}, nil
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
func loadTaken(repo *gitops.Repo, record *audit.Record) takenHeads {
	var taken takenHeads
	data, _ := os.ReadFile(takenPath(repo, record.RunID))
	if json.Unmarshal(data, &taken) != nil || taken.SchemaVersion != takenVersion || taken.Base != record.Base {
		return takenHeads{SchemaVersion: takenVersion, Base: record.Base}
	}
	return taken
}

func (t takenHeads) add(repo *gitops.Repo, record *audit.Record) error {
	t.Heads = append([]string{record.Head}, slices.DeleteFunc(t.Heads, func(head string) bool { return head == record.Head })...)
	data, err := json.MarshalIndent(t, "", " ")
	if err != nil {
		return err
	}
	path := takenPath(repo, record.RunID)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
