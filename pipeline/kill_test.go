package pipeline

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/testing/fakeollama"
	"github.com/pullwright/pullwright/skills"
)

// stories draws a script: a critic that may object, and three tasks that may need corrections, be refused or fail.
var stories = rapid.Custom(func(t *rapid.T) string {
	script := rapid.SampledFrom([]string{"", "=== critic\n6 Say more.\n=== refiner\nWrite the three notes as asked\n=== refiner\nWrite each of the three notes\n"}).Draw(t, "critic")
	plan := "=== planner\n"
	for n, replies := range rapid.Permutation([]string{"bad worse", "bad good", "prose good", "good"}).Draw(t, "replies")[:3] {
		i := n + 1
		plan += fmt.Sprintf("t%[1]d | Write note %[1]d | n%[1]d.json\n", i)
		for reply := range strings.FieldsSeq(replies) {
			body := map[string]string{"good": "{}", "bad": "{", "worse": "{{"}[reply]
			if reply == "prose" {
				script += "=== coder\nI would rather not.\n"
			} else {
				script += fmt.Sprintf("=== coder\nn%d.json\n```json\n%s\n```\n", i, body)
			}
		}
	}
	return plan + script
})

// memory answers as a model with a fixed seed does: the same prompt gets the same reply. The script answers new ones.
type memory struct {
	model.Server
	replies map[string]model.Reply
	calls   int
}

func (m *memory) Chat(ctx context.Context, req model.Request, onText func(model.Piece)) (reply model.Reply, err error) {
	m.calls++
	key := fmt.Sprint(req)
	reply, known := m.replies[key]
	if !known {
		reply, err = m.Server.Chat(ctx, req, onText)
		m.replies[key] = reply
	}
	return reply, err
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// killedRun runs a story in a new repository, ends it without warning at its nth point, and resumes it. There is a point
// on each side of every save: before it the work is lost, and after it the branch has not moved yet.
func killedRun(t *testing.T, job Job, model *memory, n int) (history string, points int) {
	dir := t.TempDir()
	repo, err := gitops.Init(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	lostCall, id := 0, ""
	point := func(lost int) {
		if points++; points == n {
			lostCall = lost
			runtime.Goexit()
		}
	}
	job.Repo, job.Server, model.calls = repo, model, 0
	job.Publish = func(r *record.Record, _ string) error { id = r.RunID; point(0); return nil }
	job.Emit = func(e event.Event) {
		switch e.(type) {
		case event.Called:
			point(1)
		case event.Attempted, event.TaskEnded, event.Judged, event.Planned:
			point(0)
		}
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err = Start(t.Context(), job, Order{Request: record.Request{Title: "Notes", Text: "Write the notes n1.json, n2.json and n3.json."}})
	}()
	if <-ended; err != nil {
		t.Fatal(err)
	}
	rec, err := Resume(t.Context(), job, id, "")
	if err != nil {
		t.Fatalf("killed at point %d: %v", n, err)
	}
	if model.calls != len(rec.Calls)+lostCall {
		t.Errorf("killed at point %d: %d calls were made, and %d are recorded", n, model.calls, len(rec.Calls))
	}
	if onBranch := strings.Fields(git(t, dir, "rev-list", "--reverse", rec.Branch)); !slices.Equal(onBranch, rec.Commits()) {
		t.Errorf("killed at point %d: the branch has %v, and the record %v", n, onBranch, rec.Commits())
	}
	if said := git(t, dir, "fsck", "--strict", "--no-dangling"); strings.Contains(said, "error") || strings.Contains(said, "missing") {
		t.Errorf("killed at point %d: %s", n, said)
	}
	if _, err := os.Stat(filepath.Join(dir, ".git", "pullwright", "runs", id, "report.md")); err != nil {
		t.Errorf("killed at point %d: %v", n, err)
	}
	return string(rec.Outcome) + "\n" + git(t, dir, "log", "--format=%T %s %(trailers:key=Pullwright-Step,key=Pullwright-Checks,separator=%x20)", rec.Branch), points
}

func TestKilledAnywhere(t *testing.T) {
	library, _, err := skills.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range 3 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			server := fakeollama.Start(stories.Example(seed+1), "")
			defer server.Stop()
			job := Job{Settings: settings.Default(), Skills: library}
			s := &job.Settings
			s.Ollama.Host, s.Sandbox.Mode, s.WriteTests, s.Limits.Corrections = server.URL, settings.Off, settings.Never, 1
			client, err := model.New(*s)
			if err != nil {
				t.Fatal(err)
			}
			model := &memory{Server: client, replies: map[string]model.Reply{}}
			want, points := killedRun(t, job, model, 0)
			t.Logf("%d points in\n%s", points, want)
			for n := 1; n <= points; n++ {
				if got, _ := killedRun(t, job, model, n); got != want {
					t.Fatalf("killed at point %d:\n%s\nwant\n%s", n, got, want)
				}
			}
		})
	}
}
