//go:build unix

package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
)

// waiting holds each call back until a file has a line, and then calls `then`.
type waiting struct {
	model.Server
	file string
	then func()
}

func (w waiting) Chat(ctx context.Context, req model.Request, onText func(model.Piece)) (model.Reply, error) {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(5 * time.Millisecond) {
		if data, _ := os.ReadFile(w.file); strings.HasSuffix(string(data), "\n") {
			w.then()
			return w.Server.Chat(ctx, req, onText)
		}
	}
	return model.Reply{}, errors.New("the base's checks did not start before the model answered")
}

func TestBaselineEndsWithTheRun(t *testing.T) {
	for outcome, script := range map[record.Outcome]string{
		record.NeedsInput:  "=== critic always\n2 Say what is wanted.\n",
		record.Errored:     "=== refiner status=400\nno\n",
		record.Interrupted: "=== refiner hang\n",
	} {
		t.Run(string(outcome), func(t *testing.T) {
			job, order := workshop(t, script)
			pidFile, temp := filepath.Join(t.TempDir(), "pid"), t.TempDir()
			t.Setenv("TMPDIR", temp)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			job.Settings.Test = fmt.Sprintf("echo $$ > '%s'; exec sleep 600", pidFile)
			job.Server = waiting{job.Server, pidFile, func() {
				if outcome == record.Interrupted {
					stop()
				}
			}}
			rec, err := Start(ctx, job, order)
			if rec == nil || rec.Outcome != outcome || rec.Baseline != nil {
				t.Fatalf("%v: %+v", err, rec)
			}
			data, _ := os.ReadFile(pidFile)
			if pid, err := strconv.Atoi(strings.TrimSpace(string(data))); err != nil || syscall.Kill(pid, 0) == nil {
				t.Errorf("the test command, process %q, never began or still runs", data)
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestEarlySetUpErrorIsReportedAfterRefinement(t *testing.T) {
	t.Parallel()
	job, order := workshop(t, fourTasks)
	mark := filepath.Join(t.TempDir(), "mark")
	job.Settings.Setup = fmt.Sprintf("echo > '%s'; echo no such package; exit 3", mark)
	job.Server = waiting{job.Server, mark, func() {}}
	rec, err := Start(t.Context(), job, order)
	if err == nil || !strings.Contains(err.Error(), "no such package") || rec.Stage1().Refinement == nil || rec.Stage1().Plan != nil {
		t.Fatalf("%v: %+v", err, rec)
	}
}
