package gitea

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// maxLog is how much of a log's end is kept.
const maxLog = 1 << 20

var timeStamp = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// SetStatus implements forge.Forge. Only a context's latest status shows, so it is safe to repeat.
func (c *Client) SetStatus(ctx context.Context, commit string, status forge.Status) error {
	_, err := call(ctx, c, "post the verdict as a commit status", func() (*sdk.Status, *sdk.Response, error) {
		return c.api(ctx).CreateStatus(c.owner, c.name, commit, sdk.CreateStatusOption{
			State: sdk.StatusState(status.State()), Context: forge.StatusContext, Description: status.Description, TargetURL: status.URL,
		})
	})
	return err
}

// CIRuns implements forge.Forge. It knows the runs of Gitea Actions, which 1.25 lists only for owners.
func (c *Client) CIRuns(ctx context.Context, commit string) ([]forge.CIRun, error) {
	if commit == "" { // the server would list every run
		return nil, nil
	}
	all, err := list(ctx, c, "list the CI runs", func(r *sdk.ActionWorkflowRun) int64 { return r.ID }, func(page sdk.ListOptions) ([]*sdk.ActionWorkflowRun, *sdk.Response, error) {
		runs, response, err := c.api(ctx).ListRepoActionRuns(c.owner, c.name, sdk.ListRepoActionRunsOptions{ListOptions: page, HeadSHA: commit})
		return cmp.Or(runs, &sdk.ActionWorkflowRunsResponse{}).WorkflowRuns, response, err
	})
	runs := slices.DeleteFunc(each(all, toRun), func(run forge.CIRun) bool { return run.Commit != commit })
	slices.SortFunc(runs, func(a, b forge.CIRun) int { return cmp.Compare(a.ID, b.ID) })
	return runs, err
}

// FailedJobs implements forge.Forge. It names no step, as the server gives each the result of its job.
func (c *Client) FailedJobs(ctx context.Context, run int64) ([]forge.Job, error) {
	api := c.api(ctx)
	all, err := list(ctx, c, "list the jobs of a CI run", func(j *sdk.ActionWorkflowJob) int64 { return j.ID }, func(page sdk.ListOptions) ([]*sdk.ActionWorkflowJob, *sdk.Response, error) {
		jobs, response, err := api.ListRepoActionRunJobs(c.owner, c.name, run, sdk.ListRepoActionJobsOptions{ListOptions: page})
		return cmp.Or(jobs, &sdk.ActionWorkflowJobsResponse{}).Jobs, response, err
	})
	slices.SortFunc(all, func(a, b *sdk.ActionWorkflowJob) int { return cmp.Compare(a.ID, b.ID) })
	var jobs []forge.Job
	for _, job := range all {
		if job.Conclusion != "failure" {
			continue
		}
		log, err := call(ctx, c, "read the log of a CI job", func() ([]byte, *sdk.Response, error) { return api.GetRepoActionJobLogs(c.owner, c.name, job.ID) })
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			return nil, err
		}
		jobs = append(jobs, forge.Job{ID: job.ID, Name: job.Name, URL: job.HTMLURL, Log: logEnd(log)})
	}
	return jobs, err
}

// logEnd keeps the whole lines among a log's last bytes.
func logEnd(log []byte) string {
	if len(log) > maxLog {
		log = log[len(log)-maxLog:]
		log = log[bytes.IndexByte(log[:maxLog-1], '\n')+1:]
	}
	return timeStamp.ReplaceAllString(strings.ToValidUTF8(string(log), "\uFFFD"), "")
}
