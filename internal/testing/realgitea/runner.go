package realgitea

import (
	"net/http"
	"strings"
	"time"
)

// Workflow is a file for .gitea/workflows, with one job named test.
const Workflow = "on: pull_request\njobs:\n  test:\n    runs-on: any\n    steps:\n      - name: Test\n        run: make test\n"

// FailJob stands in for a runner of Gitea Actions: it waits for a job, and reports it as failed with this log.
func (r *Repo) FailJob(log string) {
	var runner struct{ Runner struct{ UUID, Token string } }
	call := func(method string, body, result any) {
		r.t.Helper()
		r.Server.Send(r.t, "POST /api/actions/runner.v1.RunnerService/"+method, body, result, func(req *http.Request) {
			req.Header.Set("X-Runner-Uuid", runner.Runner.UUID)
			req.Header.Set("X-Runner-Token", runner.Runner.Token)
		})
	}
	var registration struct{ Token string }
	r.API(Maintainer, "POST /actions/runners/registration-token", nil, &registration)
	call("Register", Object{"name": "test", "token": registration.Token, "labels": []string{"any"}}, &runner)
	var fetched struct{ Task struct{ ID string } }
	Await(r.t, Patience, "a CI job", func() bool {
		call("FetchTask", Object{}, &fetched)
		return fetched.Task.ID != ""
	})
	now := time.Now().UTC()
	var rows []Object
	for line := range strings.Lines(log) {
		rows = append(rows, Object{"time": now, "content": strings.TrimSuffix(line, "\n")})
	}
	call("UpdateLog", Object{"taskId": fetched.Task.ID, "rows": rows, "noMore": true}, nil)
	step := Object{"result": "RESULT_FAILURE", "startedAt": now, "stoppedAt": now, "logLength": len(rows)}
	call("UpdateTask", Object{"state": Object{"id": fetched.Task.ID, "result": "RESULT_FAILURE", "stoppedAt": now, "steps": []Object{step}}}, nil)
}
