package pipeline

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/locate"
	"github.com/pullwright/pullwright/pipeline/internal/project"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// Locate ranks the files of a commit for a request, best first, with no model.
func Locate(ctx context.Context, repo *gitops.Repo, commit, request string, limit int) ([]record.Located, error) {
	tree, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	matches, err := locate.Rank(ctx, tree, request, run.CacheDir(repo, "locate"), limit)
	located := []record.Located{}
	for _, m := range matches {
		located = append(located, record.Located{Path: m.Path, Score: math.Round(m.Score*1000) / 1000, Reasons: m.Reasons})
	}
	return located, err
}

// survey finds out what code can about the branch as it is, unless the record has that.
func (s *session) survey(ctx context.Context) error {
	r := s.run
	if r.Record.Context != nil {
		return nil
	}
	r.NoteUnread()
	r.Emit(event.Working{What: "reading the repository"})
	tree, err := r.Repo.Snapshot(r.Record.Tip())
	if err != nil {
		return err
	}
	info, err := project.Describe(tree)
	if err != nil {
		return err
	}
	found := &record.Context{Project: info.Text()}
	if found.Located, err = Locate(ctx, r.Repo, r.Record.Tip(), latestRequest(r), r.Settings.Limits.LocatedFiles); err != nil {
		return err
	}
	for _, command := range check.Commands(tree, r.Settings) {
		found.Commands = append(found.Commands, r.Scrub(command))
	}
	r.Record.Context = found
	return nil
}

// latestRequest is what people ask for now: in a revision, only its own words.
func latestRequest(r *run.Run) string {
	var said []string
	for _, task := range r.Record.CurrentTasks() {
		if task.Kind == record.KindRevision {
			said = append(said, task.Description)
		}
	}
	return cmp.Or(strings.Join(said, "\n\n"), r.Words())
}

// baseline records how the base's tests do, for the planner and the report.
func (s *session) baseline(ctx context.Context) error {
	if s.run.Record.Baseline != nil {
		return nil
	}
	baseline, err := s.checker.Baseline(ctx)
	if err == nil && !s.run.Record.PlanOnly && !s.run.Replaying {
		err = s.checker.CheckEnvironment(ctx)
	}
	if err != nil {
		return err
	}
	s.run.Record.Baseline = baseline
	if len(s.checker.Denied()) > 0 { // the details name local paths, which a record may not hold
		s.run.Notice("The sandbox may be why checks fail on the base: `pullwright doctor --checks` says what it denied.")
	}
	return s.run.Save("Baseline")
}

// Rehearse opens the sandbox and, with checks, runs set-up and every check on a commit. It needs no model and
// saves nothing. The record has Sandbox and Baseline, and Notices of what the sandbox lacks or probably denied.
func Rehearse(ctx context.Context, job Job, commit string, checks bool) (rec *record.Record, err error) {
	rec = &record.Record{Base: commit}
	s, err := open(job, rec, "")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.checker.Close()) }()
	if !checks {
		return rec, nil
	}
	rec.Baseline, err = s.checker.Baseline(ctx)
	rec.Notices = append(rec.Notices, s.checker.Denied()...)
	return rec, err
}
