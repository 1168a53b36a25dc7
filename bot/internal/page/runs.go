package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/pullwright/pullwright/bot/internal/digest"
	"github.com/pullwright/pullwright/bot/internal/page/live"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

const (
	runsPerPage  = 50
	mostJobs     = 50
	mostWarnings = 5
	queueTimeout = 5 * time.Second
)

// listing is the runs of one repository or of all: those at work first, then the newest.
type listing struct {
	View, Repo string
	Repos      []string
	Rows       []row
	Warnings   []string
	folders    map[string]string
}

type row struct {
	*digest.Run
	Repo, Title string
	Live        *live.State
}

func errNoRepo(name string) error {
	return fmt.Errorf("there is no repository %.100q here", name)
}

func (s *site) list(view, only string) (*listing, error) {
	l := &listing{View: view, Repo: only, folders: s.Repos()}
	l.Repos = slices.Sorted(maps.Keys(l.folders))
	if only != "" && l.folders[only] == "" {
		return nil, errNoRepo(only)
	}
	for _, name := range l.Repos {
		if only != "" && name != only {
			continue
		}
		// A service clones a repository for its first job.
		if err := l.add(name, s.cache(l.folders[name])); err != nil && (s.Queue == nil || !errors.Is(err, fs.ErrNotExist)) {
			l.Warnings = append(l.Warnings, name+": "+err.Error())
		}
	}
	if more := len(l.Warnings) - mostWarnings; more > 0 {
		l.Warnings = append(l.Warnings[:mostWarnings], fmt.Sprintf("And %d more.", more))
	}
	idle := func(r row) int {
		if r.Live == nil {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(l.Rows, func(a, b row) int { return cmp.Or(idle(a)-idle(b), b.StartedAt.Compare(a.StartedAt)) })
	return l, nil
}

func (s *site) cache(folder string) *digest.Cache {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.caches[folder] == nil {
		s.caches[folder] = &digest.Cache{}
	}
	return s.caches[folder]
}

func (l *listing) add(name string, cache *digest.Cache) error {
	repo, err := gitops.Open(l.folders[name])
	if err != nil {
		return err
	}
	defer repo.Close()
	runs, unreadable, err := cache.All(repo)
	for _, err := range unreadable {
		l.Warnings = append(l.Warnings, name+": "+err.Error())
	}
	for _, run := range runs {
		r := row{Run: run, Repo: name, Title: string(run.Request.Title)}
		if run.Outcome == audit.Running {
			r.Live = live.Read(repo, run.RunID)
		}
		l.Rows = append(l.Rows, r)
	}
	return err
}

// longTitle reads a title that is too long for the digest.
func longTitle(folder, id string) string {
	repo, err := gitops.Open(folder)
	if err != nil {
		return ""
	}
	defer repo.Close()
	record, err := pipeline.Load(repo, id)
	if err != nil {
		return ""
	}
	return record.Request.Title
}

func (r row) State() string {
	if r.Live != nil {
		return "Running"
	}
	return r.Headline()
}

func (r row) Issue() int { return cmp.Or(r.Forge.Issue, r.Request.Issue) }

// Model is the one that wrote last.
func (r row) Model() string {
	if len(r.Calls) == 0 {
		return ""
	}
	return r.Calls[len(r.Calls)-1].Model
}

// Tasks gives the status of each task.
func (r row) Tasks() (statuses []audit.Status) {
	plans := r.Revisions
	if n := len(r.Planning); n > 0 {
		plans = append([]digest.Plan{r.Planning[n-1].Plan}, plans...)
	}
	for _, plan := range plans {
		for _, task := range plan.Tasks {
			status := waiting
			if i := slices.IndexFunc(r.Results, func(result digest.Result) bool { return result.TaskID == task.ID }); i >= 0 {
				status = r.Results[i].Status
			}
			statuses = append(statuses, taskStatus(task.ID, status, r.Live))
		}
	}
	return statuses
}

type runsView struct {
	*listing
	Total        int
	Newer, Older string
	HasQueue     bool
	Jobs         []Job
	MoreJobs     int
}

func (s *site) runs(w http.ResponseWriter, r *http.Request) {
	l, err := s.list("runs", r.FormValue("repo"))
	if err != nil {
		fail(w, http.StatusNotFound, err)
		return
	}
	v := &runsView{listing: l, Total: len(l.Rows)}
	last := max(v.Total-1, 0)/runsPerPage + 1
	page, _ := strconv.Atoi(r.FormValue("page")) // anything else is the first page
	if page = min(max(page, 1), last); page > 1 {
		v.Newer = strconv.Itoa(page - 1)
	}
	if page < last {
		v.Older = strconv.Itoa(page + 1)
	}
	l.Rows = l.Rows[(page-1)*runsPerPage : min(page*runsPerPage, v.Total)]
	for i, row := range l.Rows {
		if row.Title == "" {
			l.Rows[i].Title = cmp.Or(longTitle(l.folders[row.Repo], row.RunID), "Run "+row.RunID)
		}
	}
	if s.Queue != nil {
		v.addJobs(r.Context(), s.Queue)
	}
	render(w, r, "runs", v)
}

func (v *runsView) addJobs(ctx context.Context, queue func(context.Context) ([]Job, error)) {
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	jobs, err := queue(ctx)
	if err != nil {
		v.Warnings = append(v.Warnings, "The queue cannot be read: "+err.Error())
		return
	}
	v.HasQueue = true
	for _, job := range jobs {
		switch {
		case v.Repo != "" && job.Repo != v.Repo:
		case len(v.Jobs) < mostJobs:
			v.Jobs = append(v.Jobs, job)
		default:
			v.MoreJobs++
		}
	}
}
