package pipeline

import (
	"os"
	"path/filepath"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/report"
)

// Report renders a record as Markdown. It depends on nothing else.
func Report(rec *record.Record) string { return report.Markdown(rec) }

// ReportPath is where a run's report is saved. Its folder holds the run's other local files.
func ReportPath(repo *gitops.Repo, id string) string {
	return filepath.Join(record.Dir(repo, id), "report.md")
}

func writeReport(repo *gitops.Repo, rec *record.Record) error {
	if err := os.MkdirAll(record.Dir(repo, rec.RunID), 0o755); err != nil {
		return err
	}
	return os.WriteFile(ReportPath(repo, rec.RunID), []byte(Report(rec)), 0o644)
}

// ReportWithin is the report in at most limit code points, without its least important parts if need be.
// whole is a Markdown sentence that then says where the whole report is.
func ReportWithin(rec *record.Record, limit int, whole string) string {
	return report.Within(rec, limit, whole)
}

// Plain makes untrusted text one line of Markdown that has no mark-up, mentions nobody and closes no issue.
func Plain(s string) string { return report.Plain(s) }
