package fakegithub

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// findRun also finds a run by its job, which has the same id.
func (s *Server) findRun(id int64) *Run {
	if i := slices.IndexFunc(s.runs, func(run *Run) bool { return run.ID == id }); i >= 0 {
		return s.runs[i]
	}
	return nil
}

func (s *Server) listRuns(c *call) answer {
	commit := c.URL.Query().Get("head_sha")
	var runs []*Run
	for _, run := range slices.Backward(s.runs) {
		if commit == "" || commit == run.Commit {
			runs = append(runs, run)
		}
	}
	return answer{http.StatusOK, object{"total_count": len(runs), "workflow_runs": page(s, c, runs, s.runJSON)}}
}

func (s *Server) listJobs(c *call) answer {
	run := s.findRun(c.id("run_id"))
	if run == nil {
		return notFound
	}
	return answer{http.StatusOK, object{"total_count": 1, "jobs": page(s, c, []*Run{run}, s.jobJSON)}}
}

func (s *Server) getLog(c *call) answer {
	run := s.findRun(c.id("job_id"))
	if run == nil {
		return notFound
	} else if run.LogExpired {
		return refusal(http.StatusGone, "Gone")
	}
	c.header.Set("Location", fmt.Sprintf("%s/logs/%d?sig=fakeSignature", s.logsURL, run.ID))
	return answer{status: http.StatusFound}
}

// serveLog is the storage service, which refuses a request that brings a token.
func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	defer s.lock()()
	id, _ := strconv.ParseInt(strings.TrimPrefix(r.URL.Path, "/logs/"), 10, 64)
	run := s.findRun(id)
	switch {
	case r.Header.Get("Authorization") != "":
		s.t.Errorf("fakegithub: a token was sent to the server of the logs")
		http.Error(w, "InvalidAuthenticationInfo", http.StatusUnauthorized)
	case run == nil:
		http.NotFound(w, r)
	default:
		fmt.Fprint(w, "\uFEFF")
		for line := range strings.Lines(run.Log) {
			fmt.Fprint(w, run.Finished.Format("2006-01-02T15:04:05.0000000Z "), line)
		}
	}
}

func (s *Server) runJSON(run *Run) object {
	url := s.api("/actions/runs/%d", run.ID)
	trigger, pulls := "push", []object{}
	for _, issue := range s.issues {
		if issue.Pull != nil && issue.Open && issue.Head == run.Branch && issue.Fork == run.Fork {
			if trigger = "pull_request"; !run.Fork { // GitHub names no pull request for a fork
				repo := object{"id": idOf(s.Repo), "url": s.api(""), "name": s.name()}
				pulls = append(pulls, object{
					"id": issue.Number, "number": issue.Number, "url": s.api("/pulls/%d", issue.Number),
					"head": object{"ref": issue.Head, "sha": issue.HeadCommit, "repo": repo},
					"base": object{"ref": issue.Base, "sha": issue.BaseCommit, "repo": repo},
				})
			}
		}
	}
	o := object{
		"id": run.ID, "node_id": nodeID("WFR", run.ID), "name": run.Name, "display_title": run.Name, "path": ".github/workflows/ci.yml",
		"workflow_id": idOf(run.Name), "run_number": 1, "run_attempt": 1, "event": trigger, "status": "completed", "conclusion": run.Conclusion,
		"head_branch": run.Branch, "head_sha": run.Commit, "head_commit": nil, "pull_requests": pulls,
		"repository": s.minimalRepoJSON(false), "head_repository": s.minimalRepoJSON(run.Fork),
		"url": url, "html_url": s.web("/actions/runs/%d", run.ID), "created_at": run.Finished, "updated_at": run.Finished,
	}
	links(o, url, "jobs logs check_suite cancel rerun artifacts workflow")
	return o
}

func (s *Server) jobJSON(run *Run) object {
	step := func(number int, name, conclusion string) object {
		return object{"number": number, "name": name, "status": "completed", "conclusion": conclusion}
	}
	o := object{
		"id": run.ID, "node_id": nodeID("CR", run.ID), "run_id": run.ID, "name": run.Job, "workflow_name": run.Name,
		"head_sha": run.Commit, "head_branch": run.Branch, "status": "completed", "conclusion": run.Conclusion, "labels": []string{"ubuntu-latest"},
		"steps": []object{step(1, "Set up job", "success"), step(2, "Run tests", run.Conclusion)},
		"url":   s.api("/actions/jobs/%d", run.ID), "html_url": s.web("/actions/runs/%d/job/%[1]d", run.ID),
	}
	links(o, s.api(""), "run check_run")
	fill(o, run.Finished, "created_at started_at completed_at")
	nulls(o, "runner_id runner_name runner_group_id runner_group_name")
	return o
}
