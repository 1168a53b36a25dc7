// Package digest reads the little that lists and statistics need from each record. It opens no reply or diff,
// and so takes thousands of runs in a moment.
package digest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
)

// Run has a record's field names. Long texts lie in files of their own, so it may hold only short ones.
type Run struct {
	SchemaVersion int           `json:"schema_version"`
	RunID         string        `json:"run_id"`
	Outcome       audit.Outcome `json:"outcome"`
	Verdict       audit.Verdict `json:"verdict"`
	PlanOnly      bool          `json:"plan_only"`
	StartedAt     time.Time     `json:"started_at"`
	Seconds       float64       `json:"seconds"`
	Planning      []Planning    `json:"planning"`
	Revisions     []Plan        `json:"revisions"`
	Results       []Result      `json:"results"`
	Calls         []Call        `json:"calls"`

	Tests   string `json:"tests"`
	Request struct {
		Title Text `json:"title"`
		Issue int  `json:"issue"`
	} `json:"request"`
	Forge struct {
		Issue       int `json:"issue"`
		PullRequest int `json:"pull_request"`
	} `json:"forge"`
	Final *struct {
		Fixed []Text `json:"fixed"`
		Added []Text `json:"added"`
	} `json:"final"`
}

// Text is a string of any length. It is "" if it lies in a file of its own.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// Headline is the verdict's words, or else how the run stands.
func (r *Run) Headline() string {
	headline, _ := r.record().Summary()
	return headline
}

// record holds what the verdict follows from.
func (r *Run) record() *audit.Record {
	record := &audit.Record{Outcome: r.Outcome, Verdict: r.Verdict, PlanOnly: r.PlanOnly, Tests: r.Tests, Planning: []*audit.Planning{{}}}
	if r.Final != nil {
		record.Final = &audit.TestRun{Fixed: make([]string, len(r.Final.Fixed)), Added: make([]string, len(r.Final.Added))}
	}
	if record.Verdict == "" { // it has not finished, or was stored before records had one
		record.Decide()
	}
	return record
}

// Planning is one pass of stage 1.
type Planning struct {
	Breaker struct {
		TripReason string `json:"trip_reason"`
	} `json:"breaker"`
	Plan Plan `json:"plan"`
}

// Plan is the tasks of a plan or a revision.
type Plan struct {
	Tasks []struct {
		ID     string   `json:"task_id"`
		Skills []string `json:"recommended_skills"`
	} `json:"tasks"`
}

// Result is what became of a task.
type Result struct {
	TaskID   string       `json:"task_id"`
	Status   audit.Status `json:"status"`
	Attempts []Attempt    `json:"attempts"`
}

// Attempt is one try at a task.
type Attempt struct {
	Step    string   `json:"step"`
	Model   string   `json:"model"`
	Commit  string   `json:"commit"`
	Known   []string `json:"known_issues"`
	Seconds float64  `json:"seconds"`
}

// Call is one model call.
type Call struct {
	Key     string       `json:"key"`
	Model   string       `json:"model"`
	Tokens  audit.Tokens `json:"tokens"`
	Seconds float64      `json:"seconds"`
}

// All returns the repository's runs, newest first, and an error for each record that cannot be read.
func All(repo *gitops.Repo) (runs []*Run, unreadable []error, err error) {
	return new(Cache).All(repo)
}

// Cache remembers one repository's runs, to read only those that have changed. It is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	commits map[string]string
	runs    map[string]*Run
}

// All is like the function All. The runs are shared, and must not be changed.
func (c *Cache) All(repo *gitops.Repo) (runs []*Run, unreadable []error, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	commits, err := repo.RunCommits()
	if err != nil {
		return nil, nil, err
	}
	ids, workers := slices.Sorted(maps.Keys(commits)), runtime.GOMAXPROCS(0)
	runs, unreadable = make([]*Run, len(ids)), make([]error, len(ids))
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(ids); i += workers {
				if runs[i] = c.runs[ids[i]]; runs[i] != nil && c.commits[ids[i]] == commits[ids[i]] {
					continue
				}
				if runs[i], unreadable[i] = read(repo, ids[i], commits[ids[i]]); unreadable[i] != nil {
					unreadable[i] = fmt.Errorf("cannot read the record of run %s: %w", ids[i], unreadable[i])
				}
			}
		})
	}
	group.Wait()
	runs = slices.DeleteFunc(runs, func(r *Run) bool { return r == nil })
	c.commits, c.runs = commits, make(map[string]*Run, len(runs))
	for _, run := range runs {
		c.runs[run.RunID] = run
	}
	slices.SortFunc(runs, func(a, b *Run) int {
		return cmp.Or(b.StartedAt.Compare(a.StartedAt), strings.Compare(a.RunID, b.RunID))
	})
	return runs, slices.DeleteFunc(unreadable, func(err error) bool { return err == nil }), nil
}

func read(repo *gitops.Repo, id, commit string) (*Run, error) {
	files, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	data, err := files.Read("run.json")
	if err != nil {
		return nil, err
	}
	run := &Run{}
	switch err := json.Unmarshal(data, run); {
	case run.SchemaVersion > audit.SchemaVersion:
		return nil, fmt.Errorf("its schema_version is %d and this Pullwright reads %d; update Pullwright", run.SchemaVersion, audit.SchemaVersion)
	case err != nil:
		return nil, err
	case run.RunID != id:
		return nil, fmt.Errorf("it belongs to the run %q", run.RunID)
	}
	run.Verdict = run.record().Verdict
	return run, nil
}
