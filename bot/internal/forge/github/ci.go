package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// maxLog is how much of a log's end is kept.
const maxLog = 1 << 20

var timeStamp = regexp.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// SetStatus implements forge.Forge. Only a context's latest status shows, so it is safe to repeat.
func (c *Client) SetStatus(ctx context.Context, commit string, status forge.Status) error {
	_, err := call(ctx, c, action{"post the verdict as a commit status", "statuses: write"}, func() (*gh.RepoStatus, *gh.Response, error) {
		return c.api().Repositories.CreateStatus(ctx, c.owner, c.name, commit, &gh.RepoStatus{
			State: new(status.State()), Context: new(forge.StatusContext), Description: &status.Description, TargetURL: &status.URL,
		})
	})
	return err
}

// CIRuns implements forge.Forge. It knows the runs of GitHub Actions.
func (c *Client) CIRuns(ctx context.Context, commit string) ([]forge.CIRun, error) {
	if commit == "" { // GitHub would list every run
		return nil, nil
	}
	all, err := list(ctx, c, action{"list the CI runs", "actions: read"}, func(page gh.ListOptions) ([]*gh.WorkflowRun, *gh.Response, error) {
		runs, response, err := c.api().Actions.ListRepositoryWorkflowRuns(ctx, c.owner, c.name, &gh.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: page})
		return cmp.Or(runs, &gh.WorkflowRuns{}).WorkflowRuns, response, err
	})
	runs := each(all, toRun)
	slices.SortFunc(runs, func(a, b forge.CIRun) int { return cmp.Compare(a.ID, b.ID) })
	return runs, err
}

// FailedJobs implements forge.Forge.
func (c *Client) FailedJobs(ctx context.Context, run int64) ([]forge.Job, error) {
	all, err := list(ctx, c, action{"list the jobs of a CI run", "actions: read"}, func(page gh.ListOptions) ([]*gh.WorkflowJob, *gh.Response, error) {
		jobs, response, err := c.api().Actions.ListWorkflowJobs(ctx, c.owner, c.name, run, &gh.ListWorkflowJobsOptions{Filter: "latest", ListOptions: page})
		return cmp.Or(jobs, &gh.Jobs{}).Jobs, response, err
	})
	var jobs []forge.Job
	for _, job := range all {
		if !isFailure(job.GetConclusion()) {
			continue
		}
		failed := forge.Job{ID: job.GetID(), Name: job.GetName(), URL: job.GetHTMLURL()}
		if i := slices.IndexFunc(job.Steps, func(step *gh.TaskStep) bool { return isFailure(step.GetConclusion()) }); i >= 0 {
			failed.Step = job.Steps[i].GetName()
		}
		if failed.Log, err = c.log(ctx, failed.ID); err != nil {
			return nil, err
		}
		jobs = append(jobs, failed)
	}
	return jobs, err
}

// log follows the redirect to a job's log. go-github's method for it hides why a request failed.
func (c *Client) log(ctx context.Context, job int64) (string, error) {
	log, err := call(ctx, c, action{"read the log of a CI job", "actions: read"}, func() (string, *gh.Response, error) {
		api := c.api()
		req, err := api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/actions/jobs/%d/logs", c.owner, c.name, job), nil)
		if err != nil {
			return "", nil, err
		}
		var end tail
		response, err := api.Do(ctx, req, &end)
		return end.String(), response, err
	})
	if errors.Is(err, forge.ErrNotFound) {
		return "", nil
	}
	return timeStamp.ReplaceAllString(strings.ReplaceAll(strings.ToValidUTF8(log, "\uFFFD"), "\r\n", "\n"), ""), err
}

// tail keeps the whole lines among the last maxLog bytes written to it.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	if len(t.data) > 2*maxLog {
		t.data = append(t.data[:0], t.data[len(t.data)-maxLog-1:]...)
	}
	t.data = append(t.data, p...)
	return len(p), nil
}

func (t *tail) String() string {
	if len(t.data) <= maxLog {
		return string(t.data)
	}
	end := t.data[len(t.data)-maxLog:]
	return string(end[bytes.IndexByte(end[:maxLog-1], '\n')+1:])
}
