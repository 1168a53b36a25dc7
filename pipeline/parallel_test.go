//go:build unix

package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/testing/fakeollama"
	"github.com/pullwright/pullwright/skills"
)

// patience is how long a test waits for what must happen.
const patience = time.Minute

const fourTasks = `=== planner always
t1 | Finish part1 | part1.py
t2 | Finish part2 | part2.py
t3 | Finish part3 | part3.py
t4 | Finish part4 | part4.py
`

// workshop returns a job on a repository of four unfinished files, and the order to finish them.
func workshop(t *testing.T, script string) (Job, Order) {
	t.Helper()
	return workshopOn(t, fakeollama.Start(script, ""))
}

func workshopOn(t *testing.T, server *fakeollama.Server) (Job, Order) {
	t.Helper()
	dir := t.TempDir()
	git(t, dir, "init", "-q")
	for n := 1; n <= 4; n++ {
		source := fmt.Sprintf("def part%d():\n    return 'UNFINISHED'\n", n)
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("part%d.py", n)), []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	git(t, dir, "add", ".")
	git(t, dir, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-qm", "base")
	t.Cleanup(server.Stop)
	job := Job{Settings: settings.Default(), Emit: func(event.Event) {}}
	s := &job.Settings
	s.Ollama.Host, s.Sandbox.Mode, s.WriteTests, s.Limits.Corrections = server.URL, settings.Off, settings.Never, 1
	s.Test, s.Lint = "! grep BROKEN *.py", "off"
	var errs [3]error
	job.Repo, errs[0] = gitops.Open(dir)
	job.Skills, _, errs[1] = skills.Load(nil)
	job.Server, errs[2] = model.New(*s)
	if err := errors.Join(errs[:]...); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { job.Repo.Close() })
	return job, Order{
		Base:    strings.TrimSpace(git(t, dir, "rev-parse", "HEAD")),
		Request: record.Request{Title: "Parts", Text: "Finish the functions in part1.py, part2.py, part3.py and part4.py."},
	}
}

// coder writes code that holds the hash of its request, so equal trees come only from equal requests.
// Its code for the task `slips` is wrong at first, and that for `fails` always.
type coder struct {
	model.Server
	slips, fails string
	// together holds every reply back until so many calls are in flight.
	together int
	gathered chan struct{}

	mu                  sync.Mutex
	calls, flying, peak int
}

var taskName = regexp.MustCompile(`Finish (part\d)`)

func (c *coder) Chat(ctx context.Context, req model.Request, onText func(model.Piece)) (model.Reply, error) {
	c.mu.Lock()
	c.calls, c.flying = c.calls+1, c.flying+1
	if c.flying > c.peak {
		if c.peak = c.flying; c.peak == c.together {
			close(c.gathered)
		}
	}
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.flying--
	}()
	if req.Schema != nil {
		return c.Server.Chat(ctx, req, onText)
	}
	select {
	case <-c.gathered:
	case <-ctx.Done():
		return model.Reply{}, ctx.Err()
	case <-time.After(patience):
		return model.Reply{}, fmt.Errorf("%d calls were never in flight together", c.together)
	}
	name, value := taskName.FindStringSubmatch(req.User)[1], fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, req)))
	if name == c.fails || name == c.slips && !strings.Contains(req.User, "'BROKEN ") {
		value = "BROKEN " + value
	}
	reply := fmt.Sprintf("%[1]s.py\n```python\ndef %[1]s():\n    return '%[2]s'\n```\n", name, value)
	for line := range strings.Lines(reply) {
		onText(model.Piece{Text: line})
	}
	return model.Reply{Text: reply, Ending: model.Complete, Read: 100, Written: 10}, nil
}

func withCoder(job *Job, parallel, together int) *coder {
	c := &coder{Server: job.Server, together: together, gathered: make(chan struct{})}
	job.Server, job.Settings.Parallel = c, parallel
	return c
}

// story is all that must not depend on the number of slots: the commits, and the calls in the record.
func story(t *testing.T, job Job, rec *record.Record) string {
	t.Helper()
	told := string(rec.Outcome) + "\n" + git(t, job.Repo.Root(), "log", "--reverse", "--format=%T %s", rec.Base+".."+rec.Branch)
	for _, call := range rec.Calls {
		told += call.Key + " " + call.PromptHash + "\n"
	}
	return told
}

func unusedNotices(rec *record.Record) []string {
	return slices.DeleteFunc(slices.Clone(rec.Notices), func(notice string) bool { return !strings.Contains(notice, "made ahead went unused") })
}

func TestIndependentTasksShareTheSlots(t *testing.T) {
	t.Parallel()
	var want string
	for _, slots := range []int{1, 2, 4} {
		job, order := workshop(t, fourTasks)
		job.Settings.Test = "! grep UNFINISHED *.py" // fails on the base, which only the first task's prompt says
		model := withCoder(&job, slots, slots)
		events, streamed := "", ""
		job.Emit = func(e event.Event) {
			switch e := e.(type) {
			case event.Working:
				events, streamed = events+e.What+"\n", ""
			case event.Streamed:
				streamed += e.Text
			case event.Called:
				if streamed != e.Call.Reply {
					t.Errorf("%d slots: %s showed %q, and its reply is %q", slots, e.Call.Key, streamed, e.Call.Reply)
				}
			default:
				events += fmt.Sprintf("%T\n", e)
			}
		}
		rec, err := Start(t.Context(), job, order)
		if err != nil || rec.Outcome != record.Passed {
			t.Fatalf("%d slots: %v, %+v", slots, err, rec)
		}
		if model.peak != slots || model.calls != len(rec.Calls) {
			t.Errorf("%d slots: %d calls in flight, %d made, %d recorded", slots, model.peak, model.calls, len(rec.Calls))
		}
		if got := story(t, job, rec) + events; slots == 1 {
			want = got
		} else if got != want {
			t.Errorf("%d slots:\n%s\nwant\n%s", slots, got, want)
		}
	}
}

// troubled is a run in which t1 fails and is reverted, t3 is corrected, and t4 needs t2.
func troubled(t *testing.T, parallel int) (Job, Order, *coder) {
	job, order := workshop(t, strings.Replace(fourTasks, "part4.py", "part4.py | t2", 1))
	model := withCoder(&job, parallel, 1)
	model.fails, model.slips = "part1", "part3"
	return job, order, model
}

// stopAndResume stops a run once it has recorded so many calls, unless that is 0, and resumes it until it ends.
func stopAndResume(t *testing.T, job Job, order Order, model *coder, stopAfter int) (_ *record.Record, processes int) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	job.Emit = func(e event.Event) {
		if saved, ok := e.(event.Saved); ok && stopAfter > 0 && len(saved.Record.Calls) == stopAfter {
			stop()
		}
	}
	rec, err := Start(ctx, job, order)
	processes = 1
	for ; err == nil && rec.Outcome == record.Interrupted && processes < 20; processes++ {
		if model.flying != 0 {
			t.Fatalf("%d calls outlive the run", model.flying)
		}
		rec, err = Resume(t.Context(), job, rec.RunID, "")
	}
	if err != nil {
		t.Fatal(err)
	}
	return rec, processes
}

func TestSlotsChangeNoCommit(t *testing.T) {
	t.Parallel()
	job, order, _ := troubled(t, 1)
	rec, err := Start(t.Context(), job, order)
	if err != nil {
		t.Fatal(err)
	}
	want, calls := story(t, job, rec), len(rec.Calls)
	for _, subject := range []string{"Revert the changes to ", "Correct part3", "Finish part4"} {
		if !strings.Contains(want, subject) {
			t.Fatalf("no commit %q in\n%s", subject, want)
		}
	}
	// budget is the calls of each process.
	for _, c := range []struct{ stopAfter, budget int }{{0, 400}, {4, 400}, {6, 400}, {7, 400}, {0, 1}, {0, 2}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			t.Parallel()
			job, order, model := troubled(t, 4)
			job.Settings.Budget.Calls = c.budget
			rec, processes := stopAndResume(t, job, order, model, c.stopAfter)
			if got := story(t, job, rec); got != want {
				t.Errorf("\n%s\nwant\n%s", got, want)
			}
			if stopped := c.stopAfter > 0 || c.budget < calls; stopped != (processes > 1) || model.calls > processes*c.budget || model.peak > 4 {
				t.Errorf("%d calls in %d processes, %d at once", model.calls, processes, model.peak)
			}
			if notices := unusedNotices(rec); (model.calls > calls) != (len(notices) > 0) {
				t.Errorf("%d calls made, %d used, and the notices are %q", model.calls, calls, notices)
			}
		})
	}
}

func TestCandidatesShareTheSlots(t *testing.T) {
	t.Parallel()
	var want string
	for _, slots := range []int{1, 3} {
		job, order := workshop(t, "=== planner\nt1 | Finish part1 | part1.py\n")
		job.Settings.Effort, order.Request.Text = settings.Thorough, "Finish part1.py."
		model := withCoder(&job, slots, slots)
		rec, err := Start(t.Context(), job, order)
		if err != nil || rec.Outcome != record.Passed {
			t.Fatalf("%d slots: %v, %+v", slots, err, rec)
		}
		got := story(t, job, rec)
		if slots == 1 {
			want = got
		}
		if got != want || !strings.Contains(got, "candidate3") || model.peak != slots || model.calls-len(rec.Calls) >= slots {
			t.Errorf("%d slots: %d calls, %d at once:\n%s\nwant\n%s", slots, model.calls, model.peak, got, want)
		}
	}
}

func TestSmallRunSendsLittleThatIsNew(t *testing.T) {
	t.Parallel()
	server := fakeollama.Start("=== coder\npart1.py\n```python\ndef part1():\n    return 1\n```\n", "")
	job, order := workshopOn(t, server)
	job.Settings.Effort, order.Request.Text = settings.Quick, "Make part1 in part1.py return 1."
	rec, err := Start(t.Context(), job, order)
	if err != nil || rec.Outcome != record.Passed || server.Unseen() >= 4000 {
		t.Errorf("%d characters that the server had not just seen: %v, %+v", server.Unseen(), err, rec)
	}
}

func TestWrongGuessIsNotApplied(t *testing.T) {
	t.Parallel()
	var want string
	for _, slots := range []int{1, 4} {
		job, order := workshop(t, fourTasks)
		// With t1 reverted, t2 starts from the base, and is told what fails there.
		job.Settings.Test = "! grep UNFINISHED *.py"
		model := withCoder(&job, slots, slots)
		job.Server = refusing{model, "Finish part1"}
		rec, err := Start(t.Context(), job, order)
		if err != nil {
			t.Fatal(err)
		}
		got, notices := story(t, job, rec), unusedNotices(rec)
		if slots == 1 {
			want = got
		} else if got != want || len(notices) != 1 || !strings.HasPrefix(notices[0], "1 model call ") {
			t.Errorf("notices %q after\n%s\nwant\n%s", notices, got, want)
		}
	}
}

// refusing writes no code for one task.
type refusing struct {
	model.Server
	task string
}

func (r refusing) Chat(ctx context.Context, req model.Request, onText func(model.Piece)) (model.Reply, error) {
	reply, err := r.Server.Chat(ctx, req, onText)
	if req.Schema == nil && strings.Contains(req.User, r.task) {
		reply.Ending = model.CutOff
	}
	return reply, err
}
