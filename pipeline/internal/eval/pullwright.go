package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// pullwright does a run, and keeps its report, prompts and record. A run that ends in an error has lost, as a user's would.
func (w work) pullwright(ctx context.Context, start func(context.Context, Attempt) (*audit.Record, error)) (answer, error) {
	record, err := start(ctx, w.Attempt)
	if record == nil {
		return answer{verdict: string(audit.Errored)}, os.WriteFile(filepath.Join(w.dir, reportFile), []byte(err.Error()+"\n"), 0o644)
	}
	data, err := json.MarshalIndent(record, "", " ")
	if err != nil {
		return answer{}, err
	}
	local := run.Dir(w.Repo, record.RunID)
	if err := errors.Join(os.CopyFS(w.dir, os.DirFS(local)), os.WriteFile(filepath.Join(w.dir, "record.json"), data, 0o644)); err != nil {
		return answer{}, err
	}
	tree, err := w.Repo.Snapshot(record.Tip())
	return answer{tree, cmp.Or(string(record.Verdict), string(record.Outcome))}, err
}
