package web

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/web/live"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

const mostWarnings = 5

// listing is the runs of one repository or of all, newest first.
type listing struct {
	View, Repo string
	Repos      []string
	Rows       []row
	Warnings   []string
	folders    map[string]string
}

// row is one run. Only those that are shown get a Status and Links.
type row struct {
	*record.Digest
	situation
	Repo    string
	Status  status
	Links   []forgeLink
	outline *record.Record
}

// findRepo takes a name in any letter case, as forges do.
func findRepo(folders map[string]string, asked string) (name string, err error) {
	for name := range folders {
		if strings.EqualFold(name, asked) {
			return name, nil
		}
	}
	return "", fmt.Errorf("there is no repository %.100q here", asked)
}

func (s *site) list(view, only string) (l *listing, err error) {
	l = &listing{View: view, folders: s.Repos()}
	l.Repos = slices.Sorted(maps.Keys(l.folders))
	if only != "" {
		if l.Repo, err = findRepo(l.folders, only); err != nil {
			return nil, err
		}
	}
	for _, name := range l.Repos {
		if l.Repo != "" && name != l.Repo {
			continue
		}
		// A service may not have made the clone yet.
		if err := l.add(name, s.cache(l.folders[name]), s.Queue != nil); err != nil && (s.Queue == nil || !errors.Is(err, fs.ErrNotExist)) {
			l.Warnings = append(l.Warnings, name+": "+err.Error())
		}
	}
	if more := len(l.Warnings) - mostWarnings; more > 0 {
		l.Warnings = append(l.Warnings[:mostWarnings], fmt.Sprintf("And %d more.", more))
	}
	slices.SortStableFunc(l.Rows, func(a, b row) int { return b.StartedAt.Compare(a.StartedAt) })
	return l, nil
}

func (s *site) cache(folder string) *record.DigestCache {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.caches[folder] == nil {
		s.caches[folder] = &record.DigestCache{}
	}
	return s.caches[folder]
}

func (l *listing) add(name string, cache *record.DigestCache, served bool) error {
	repo, err := gitops.Open(l.folders[name])
	if err != nil {
		return err
	}
	defer repo.Close()
	runs, unreadable, err := cache.All(repo)
	for _, err := range unreadable {
		l.Warnings = append(l.Warnings, name+": "+err.Error())
	}
	anchors := map[string]bool{}
	for _, run := range runs {
		r := row{Digest: run, Repo: name, outline: run.Outline(), situation: situation{served: served}}
		if run.Outcome == record.Running {
			r.Live = live.Read(repo, run.RunID)
		}
		if f := run.Forge; f != nil && f.Anchor != "" {
			r.replaced, anchors[f.Anchor] = anchors[f.Anchor], true
		}
		l.Rows = append(l.Rows, r)
	}
	return err
}

// attach gives each run the job of its issue.
func (l *listing) attach(jobs []job) {
	for i, r := range l.Rows {
		if !r.replaced {
			l.Rows[i].job = jobFor(jobs, r.Repo, r.outline.Forge)
		}
	}
}

func (r row) Title() string { return cmp.Or(string(r.Request.Title), "Run "+r.RunID) }

// Model is the one that wrote last.
func (r row) Model() string {
	if len(r.Calls) == 0 {
		return ""
	}
	return r.Calls[len(r.Calls)-1].Model
}

// Tasks gives the status of each task.
func (r row) Tasks() (statuses []record.Status) {
	plans := r.Revisions
	if n := len(r.Planning); n > 0 {
		plans = append([]record.DigestPlan{r.Planning[n-1].Plan}, plans...)
	}
	for _, plan := range plans {
		for _, task := range plan.Tasks {
			status := waiting
			if i := slices.IndexFunc(r.Results, func(result record.DigestResult) bool { return result.TaskID == task.ID }); i >= 0 {
				status = r.Results[i].Status
			}
			statuses = append(statuses, taskStatus(task.ID, status, r.Live))
		}
	}
	return statuses
}
