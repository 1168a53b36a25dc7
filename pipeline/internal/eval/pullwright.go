package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/pullwright/pullwright/internal/record"
)

// pullwright does a run, and keeps its report, prompts and record. A run that ends in an error has lost, as a user's would.
func (w work) pullwright(ctx context.Context, start func(context.Context, Attempt) (*record.Record, error)) (answer, error) {
	rec, err := start(ctx, w.Attempt)
	if rec == nil {
		return answer{verdict: string(record.Errored)}, os.WriteFile(filepath.Join(w.dir, reportFile), []byte(err.Error()+"\n"), 0o644)
	}
	data, err := json.MarshalIndent(rec, "", " ")
	if err != nil {
		return answer{}, err
	}
	local := record.Dir(w.Repo, rec.RunID)
	if err := errors.Join(os.CopyFS(w.dir, os.DirFS(local)), os.WriteFile(filepath.Join(w.dir, "record.json"), data, 0o644)); err != nil {
		return answer{}, err
	}
	tree, err := w.Repo.Snapshot(rec.Tip())
	return answer{tree, cmp.Or(string(rec.Verdict), string(rec.Outcome))}, err
}
