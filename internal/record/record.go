// Package record defines a run's record, and is the only code that reads or writes a stored one.
// Its JSON form is a promise: fields are added, never changed. docs/record.md describes it for users.
package record

import (
	"cmp"
	"slices"
	"time"

	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/settings"
)

// SchemaVersion is the version of the record that this build writes.
const SchemaVersion = 1

// Procedure is the version of the steps that turn a model's replies into commits. Raise it when the same replies would
// give other commits: a run that began under another is replayed by checking its commits.
const Procedure = 2

// Outcome is how a run stands.
type Outcome string

// The outcomes.
const (
	Running     Outcome = "running"
	Passed      Outcome = "passed"
	Failed      Outcome = "failed"
	NeedsInput  Outcome = "needs_input"
	Interrupted Outcome = "interrupted"
	Errored     Outcome = "error"
)

// The values of Record.Tests.
const (
	TestsPassed = "passed"
	TestsFailed = "failed"
	TestsNone   = "none"
)

// Record is all that is known of a run. The run advances from it, and the report is a function of it.
type Record struct {
	SchemaVersion int     `json:"schema_version"`
	RunID         string  `json:"run_id"`
	Outcome       Outcome `json:"outcome"`
	Verdict       Verdict `json:"verdict"`
	Tests         string  `json:"tests"`
	Branch        string  `json:"branch"`
	Base          string  `json:"base"`
	Head          string  `json:"head"`

	Procedure int               `json:"procedure,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	PlanOnly  bool              `json:"plan_only,omitempty"`
	BaseName  string            `json:"base_name,omitempty"`
	StartedAt time.Time         `json:"started_at"`
	UpdatedAt time.Time         `json:"updated_at"`
	Seconds   float64           `json:"seconds"`
	Tokens    Tokens            `json:"tokens"`
	Request   Request           `json:"request"`
	Settings  settings.Settings `json:"settings"`
	Tools     map[string]string `json:"tools,omitempty"`
	Sandbox   *Sandbox          `json:"sandbox,omitempty"`
	Notices   []string          `json:"notices,omitempty"`

	Context   *Context    `json:"context,omitempty"`
	Baseline  *Baseline   `json:"baseline,omitempty"`
	Planning  []*Planning `json:"planning"`
	Revisions []*Revision `json:"revisions,omitempty"`
	// Adopted are commits that people added to the branch, and that the run went on from.
	Adopted []string  `json:"adopted,omitempty"`
	Forge   *Forge    `json:"forge,omitempty"`
	Results []*Result `json:"results,omitempty"`
	Final   *TestRun  `json:"final,omitempty"`
	Files   []File    `json:"files,omitempty"`
	Review  *Review   `json:"review,omitempty"`

	Shortlists []Shortlist `json:"shortlists,omitempty"`
	// Rewrites are the squashes and updates, in order. Conventional is set if subjects follow Conventional Commits.
	Rewrites     []*Rewrite `json:"rewrites,omitempty"`
	Conventional bool       `json:"conventional_commits,omitempty"`
	// Style is how the repository words subjects that are not conventional.
	Style convention.Style `json:"commit_style,omitzero"`
	// Changelog is nil unless the history shows that changes carry an entry.
	Changelog *Changelog `json:"changelog,omitempty"`
	// Libraries are the rules that the request adds to those of Settings.
	Libraries []LibraryRule `json:"libraries,omitempty"`

	ModelChanges []ModelChange `json:"model_changes,omitempty"`
	Profiles     []Profile     `json:"profiles,omitempty"`
	Calls        []Call        `json:"calls,omitempty"`
	Faults       []Fault       `json:"environment_faults,omitempty"`
	Lookups      []*Lookup     `json:"lookups,omitempty"`

	// Snapshot is the commit of uncommitted work that the run started from, if it did. Such a run is never published.
	Snapshot string `json:"snapshot,omitempty"`

	// Step is what a process is doing for the run right now. Only a viewer that has seen the process sets it.
	Step string `json:"-"`
}

// Request is the user's own words. Branch is the name that they asked for, if any.
type Request struct {
	Title  string `json:"title"`
	Text   string `json:"text"`
	Branch string `json:"branch,omitempty"`
	Issue  int    `json:"issue,omitempty"`
}

// Sandbox is what confined the checks.
type Sandbox struct {
	Mechanism string   `json:"mechanism"`
	InForce   []string `json:"in_force,omitempty"`
	Gaps      []string `json:"gaps,omitempty"`
}

// Context is what code found out about the repository before any model call.
type Context struct {
	Project  string    `json:"project"`
	Commands []string  `json:"commands,omitempty"`
	Located  []Located `json:"located,omitempty"`
}

// Paths lists the located files, best first.
func (c *Context) Paths() (paths []string) {
	for _, file := range c.Located {
		paths = append(paths, file.Path)
	}
	return paths
}

// Located is a file that the request is probably about.
type Located struct {
	Path    string   `json:"path"`
	Score   float64  `json:"score"`
	Reasons []string `json:"reasons,omitempty"`
}

// ModelChange is a switch to the escalation model.
type ModelChange struct {
	Where  string    `json:"where"`
	From   string    `json:"from"`
	To     string    `json:"to"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at,omitzero"`
}

// Stage1 returns the latest pass of planning. A record always has one.
func (r *Record) Stage1() *Planning {
	return r.Planning[len(r.Planning)-1]
}

// Plans lists the passes whose plans were built, or are to be: those that stopped, then the latest.
func (r *Record) Plans() (passes []*Planning) {
	for i, pass := range r.Planning {
		if pass.Plan != nil && (pass.Stopped != "" || i == len(r.Planning)-1) {
			passes = append(passes, pass)
		}
	}
	return passes
}

// Design is that of a new program, or nil. It is in the first plan, and holds for all later work.
func (r *Record) Design() *Design {
	if plans := r.Plans(); len(plans) > 0 {
		return plans[0].Plan.Design
	}
	return nil
}

// Tasks lists the tasks of Plans, then those of each revision.
func (r *Record) Tasks() (tasks []Task) {
	for _, pass := range r.Plans() {
		tasks = append(tasks, pass.Plan.Tasks...)
	}
	for _, revision := range r.Revisions {
		tasks = append(tasks, revision.Tasks...)
	}
	return tasks
}

// CurrentTasks are the tasks that decide the outcome: those of the latest revision that has not ended
// without effect, or else the latest plan's.
func (r *Record) CurrentTasks() []Task {
	for _, round := range slices.Backward(r.Revisions) {
		if !round.NoEffect {
			return round.Tasks
		}
	}
	if plan := r.Stage1().Plan; plan != nil {
		return plan.Tasks
	}
	return nil
}

// Looks lists what the planner and the tasks asked to see.
func (r *Record) Looks() (looks []Look) {
	for _, pass := range r.Plans() {
		looks = append(looks, pass.Plan.Looks...)
	}
	for _, revision := range r.Revisions {
		looks = append(looks, revision.Looks...)
	}
	for _, result := range r.Results {
		for _, attempt := range result.Attempts {
			looks = append(looks, attempt.Looks...)
		}
	}
	return looks
}

// Building reports whether work on the latest plan has begun, so that it can no longer be amended.
func (r *Record) Building() bool { return len(r.Revisions) > 0 || len(r.CurrentResults()) > 0 }

// Tip is the commit that the run's next one goes on.
func (r *Record) Tip() string { return cmp.Or(r.Head, r.Base) }

// CurrentResults are the results of CurrentTasks, as far as they have begun.
func (r *Record) CurrentResults() (results []*Result) {
	for _, task := range r.CurrentTasks() {
		if result := r.Result(task.ID); result != nil {
			results = append(results, result)
		}
	}
	return results
}

// Result finds a task's result, or nil.
func (r *Record) Result(taskID string) *Result {
	for _, result := range r.Results {
		if result.TaskID == taskID {
			return result
		}
	}
	return nil
}

// Commits lists every commit that the run made: the attempts', oldest first, then those of Rewrites. See OnBranch.
func (r *Record) Commits() []string {
	var commits []string
	for _, result := range r.Results {
		commits = append(commits, result.Commits()...)
	}
	return append(commits, r.rewritten()...)
}

// Finished reports whether nothing is left for `resume` to do.
func (r *Record) Finished() bool {
	return r.Outcome == Failed || r.Outcome == Passed && !r.PlanOnly
}

// Short abbreviates a commit id.
func Short(commit string) string {
	return commit[:min(len(commit), 7)]
}
