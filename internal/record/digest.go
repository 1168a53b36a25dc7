package record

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
)

// Digest is the little of a record that lists and statistics need. Reading it opens no reply or diff, so thousands
// take a moment. Long texts lie in files of their own, and it holds only short ones.
type Digest struct {
	SchemaVersion int              `json:"schema_version"`
	RunID         string           `json:"run_id"`
	Outcome       Outcome          `json:"outcome"`
	Verdict       Verdict          `json:"verdict"`
	PlanOnly      bool             `json:"plan_only"`
	StartedAt     time.Time        `json:"started_at"`
	Seconds       float64          `json:"seconds"`
	Planning      []DigestPlanning `json:"planning"`
	Revisions     []DigestPlan     `json:"revisions"`
	Results       []DigestResult   `json:"results"`
	Calls         []DigestCall     `json:"calls"`

	// Commit is the one that holds the record.
	Commit string `json:"-"`

	Head    string `json:"head"`
	Tests   string `json:"tests"`
	Request struct {
		Title ShortText `json:"title"`
		Issue int       `json:"issue"`
	} `json:"request"`
	Forge *struct {
		Repository  string `json:"repository"`
		Anchor      string `json:"anchor"`
		Issue       int    `json:"issue"`
		PullRequest int    `json:"pull_request"`
		Stopped     bool   `json:"stopped"`
		Delivered   string `json:"delivered"`
	} `json:"forge"`
	Final *struct {
		Fixed []ShortText `json:"fixed"`
		Added []ShortText `json:"added"`
	} `json:"final"`
}

// ShortText is a string of any length. It is "" if it lies in a file of its own.
type ShortText string

// UnmarshalJSON implements json.Unmarshaler.
func (t *ShortText) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// Outline is a record with only what the verdict and the delivery follow from.
func (r *Digest) Outline() *Record {
	record := &Record{
		RunID: r.RunID, Outcome: r.Outcome, Verdict: r.Verdict, PlanOnly: r.PlanOnly, Tests: r.Tests, Head: r.Head,
		Planning: slices.Repeat([]*Planning{{}}, max(len(r.Planning), 1)), Revisions: slices.Repeat([]*Revision{{}}, len(r.Revisions)),
	}
	if f := r.Forge; f != nil {
		record.Forge = &Forge{Repository: f.Repository, Anchor: f.Anchor, Issue: f.Issue, PullRequest: f.PullRequest, Stopped: f.Stopped, Delivered: f.Delivered}
	}
	if r.Final != nil {
		record.Final = &TestRun{Fixed: make([]string, len(r.Final.Fixed)), Added: make([]string, len(r.Final.Added))}
	}
	if record.Verdict == "" { // it has not finished, or was stored before records had one
		record.Decide()
	}
	return record
}

// DigestPlanning is one pass of stage 1.
type DigestPlanning struct {
	Breaker struct {
		TripReason string `json:"trip_reason"`
	} `json:"breaker"`
	Plan DigestPlan `json:"plan"`
}

// DigestPlan is the tasks of a plan or a revision.
type DigestPlan struct {
	Tasks []struct {
		ID     string   `json:"task_id"`
		Skills []string `json:"recommended_skills"`
	} `json:"tasks"`
}

// DigestResult is what became of a task.
type DigestResult struct {
	TaskID   string          `json:"task_id"`
	Status   Status          `json:"status"`
	Attempts []DigestAttempt `json:"attempts"`
}

// DigestAttempt is one try at a task.
type DigestAttempt struct {
	Step    string   `json:"step"`
	Model   string   `json:"model"`
	Commit  string   `json:"commit"`
	Known   []string `json:"known_issues"`
	Seconds float64  `json:"seconds"`
}

// DigestCall is one model call.
type DigestCall struct {
	Key     string  `json:"key"`
	Model   string  `json:"model"`
	Tokens  Tokens  `json:"tokens"`
	Seconds float64 `json:"seconds"`
}

// Digests returns the repository's runs, newest first, and an error for each record that cannot be read.
func Digests(repo *gitops.Repo) (runs []*Digest, unreadable []error, err error) {
	return new(DigestCache).All(repo)
}

// DigestCache remembers one repository's runs, to read only those that have changed. It is safe for concurrent use.
type DigestCache struct {
	mu   sync.Mutex
	runs map[string]*Digest
}

// All is like Digests. The runs are shared, and must not be changed.
func (c *DigestCache) All(repo *gitops.Repo) (runs []*Digest, unreadable []error, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	commits, err := repo.RunCommits()
	if err != nil {
		return nil, nil, err
	}
	ids, workers := slices.Sorted(maps.Keys(commits)), runtime.GOMAXPROCS(0)
	runs, unreadable = make([]*Digest, len(ids)), make([]error, len(ids))
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(ids); i += workers {
				if runs[i] = c.runs[ids[i]]; runs[i] != nil && runs[i].Commit == commits[ids[i]] {
					continue
				}
				if runs[i], unreadable[i] = readDigest(repo, ids[i], commits[ids[i]]); unreadable[i] != nil {
					unreadable[i] = fmt.Errorf("cannot read the record of run %s: %w", ids[i], unreadable[i])
				}
			}
		})
	}
	group.Wait()
	runs = slices.DeleteFunc(runs, func(r *Digest) bool { return r == nil })
	c.runs = make(map[string]*Digest, len(runs))
	for _, run := range runs {
		c.runs[run.RunID] = run
	}
	slices.SortFunc(runs, func(a, b *Digest) int {
		return cmp.Or(b.StartedAt.Compare(a.StartedAt), strings.Compare(a.RunID, b.RunID))
	})
	return runs, slices.DeleteFunc(unreadable, func(err error) bool { return err == nil }), nil
}

func readDigest(repo *gitops.Repo, id, commit string) (*Digest, error) {
	files, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	data, err := files.Read(mainFile)
	if err != nil {
		return nil, err
	}
	run := &Digest{}
	switch err := json.Unmarshal(data, run); {
	case run.SchemaVersion > SchemaVersion:
		return nil, fmt.Errorf("its schema_version is %d and this Pullwright reads %d; update Pullwright", run.SchemaVersion, SchemaVersion)
	case err != nil:
		return nil, err
	case run.RunID != id:
		return nil, fmt.Errorf("it belongs to the run %q", run.RunID)
	}
	if run.Request.Title == "" { // it is long, which is rare
		if whole, err := decode(repo, files); err == nil {
			run.Request.Title = ShortText(whole.Request.Title)
		}
	}
	run.Commit, run.Verdict = commit, run.Outline().Verdict
	return run, nil
}
