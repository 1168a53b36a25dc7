package pipeline

import (
	"os"
	"path/filepath"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/report"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/store"
)

// Load reads a run's record from its ref.
func Load(repo *gitops.Repo, id string) (*audit.Record, error) {
	record, _, err := store.Load(repo, id)
	return record, err
}

// Report renders a record as Markdown. It depends on nothing else.
func Report(record *audit.Record) string { return report.Markdown(record) }

// ReportPath is where a run's report is saved. Its folder holds the run's other local files.
func ReportPath(repo *gitops.Repo, id string) string {
	return filepath.Join(run.Dir(repo, id), "report.md")
}

func writeReport(repo *gitops.Repo, record *audit.Record) error {
	if err := os.MkdirAll(run.Dir(repo, record.RunID), 0o755); err != nil {
		return err
	}
	return os.WriteFile(ReportPath(repo, record.RunID), []byte(Report(record)), 0o644)
}

// ReportWithin is the report in at most limit code points, without its least important parts if need be.
// whole is a Markdown sentence that then says where the whole report is.
func ReportWithin(record *audit.Record, limit int, whole string) string {
	return report.Within(record, limit, whole)
}

// Plain makes untrusted text one line of Markdown that has no mark-up, mentions nobody and closes no issue.
func Plain(s string) string { return report.Plain(s) }
