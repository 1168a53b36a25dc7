package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/judge"
	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// Pullwright runs the program at one effort. sets are more KEY=VALUE settings, and label ends the agent's name.
func (b *Bench) Pullwright(ctx context.Context, binary, effort, label string, sets []string) (Agent, error) {
	path, version, err := installed(ctx, binary, "--pullwright", "version")
	if err != nil {
		return nil, err
	}
	// Builds from a changed work tree share a version.
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(content)
	version = strings.Join(append([]string{version, fmt.Sprintf("sha256:%x", sum[:4])}, sets...), " ")

	work := func(ctx context.Context, t task.Task, dir, proxy string) (answer, error) {
		test, limit := b.Judge.Command(t)
		args := []string{path, "run", "-m", t.Request, "--effort", effort, "--model", b.Model, "--test", test, "--json"}
		for _, set := range sets {
			args = append(args, "--set", set)
		}
		env := append(environment(dir), "OLLAMA_HOST="+proxy,
			fmt.Sprint("PULLWRIGHT_LIMITS_CONTEXT_TOKENS=", b.Context), fmt.Sprint("PULLWRIGHT_LIMITS_REPLY_TOKENS=", b.Reply),
			fmt.Sprint("PULLWRIGHT_LIMITS_DATA_TOKENS=", b.Reply), fmt.Sprint("PULLWRIGHT_TIMEOUTS_CHECK=", limit),
			fmt.Sprint("PULLWRIGHT_SANDBOX_MEMORY_MB=", judge.MemoryMB))
		ran, err := proc.Run(ctx, proc.Cmd{Args: args, Dir: repositoryIn(dir), Env: env})
		// The build cache of a Go task is a thousand times the size of all else.
		_ = os.RemoveAll(filepath.Join(repositoryIn(dir), ".git", "pullwright", "cache")) // it is only disk space
		if err := cmp.Or(err, task.Files{"record.json": ran.Stdout, "output.txt": ran.Stderr}.WriteTo(dir)); err != nil {
			return answer{}, err
		}
		return readRecord(ran)
	}
	return &program{Bench: b, name: result.Named(effort, label), kind: result.Pullwright, version: version, work: work}, nil
}

// record is the benchmark's view of what `run --json` prints. The program may be an older or newer build than this one.
type record struct {
	audit.Record
	Results []struct {
		TaskID   string `json:"task_id"`
		Attempts []struct {
			Status     audit.Status
			Commit     string
			Candidates []struct{ Chosen bool }
		}
	} `json:"results"`
}

// readRecord takes a run that never got to the model, or was ended by a signal, for a fault of the set-up.
func readRecord(ran proc.Result) (answer, error) {
	var r record
	if json.Unmarshal([]byte(ran.Stdout), &r) != nil || len(r.Planning) == 0 || len(r.Calls) == 0 && r.Outcome == audit.Errored ||
		r.Outcome == audit.Interrupted && !strings.Contains(r.Reason, "budget") {
		return answer{}, fmt.Errorf("pullwright exited with %d: %s", ran.ExitCode, text.Clean(text.Shorten(strings.TrimSpace(ran.Stderr), 600)))
	}
	return answer{
		first: r.firstCode(), final: r.Head, outcome: string(r.Outcome), claimed: r.Outcome == audit.Passed,
		stage1: func(metered []meter.Call) meter.Usage { return stage1(r.Calls, metered) },
	}, nil
}

// firstCode is the commit that holds the model's first reply for every task and nothing later, if there is one.
// Tests that the model writes for itself are no part of the answer.
func (r record) firstCode() (commit string) {
	corrected := false
	for _, result := range r.Results {
		isTest := func(t audit.Task) bool { return t.ID == result.TaskID && t.Kind == audit.KindTest }
		if len(result.Attempts) == 0 || slices.ContainsFunc(r.Tasks(), isTest) {
			continue
		}
		first := result.Attempts[0]
		if corrected || first.Status == audit.StatusRefused || len(first.Candidates) > 0 && !first.Candidates[0].Chosen {
			return ""
		}
		commit, corrected = cmp.Or(first.Commit, commit), len(result.Attempts) > 1
	}
	return commit
}

// stage1 adds up the record's planning calls. Only the meter knows their share outside the cache, so each is
// looked up there by its reply.
func stage1(recorded []audit.Call, metered []meter.Call) (total meter.Usage) {
	metered = slices.Clone(metered)
	for _, call := range recorded {
		if !slices.Contains([]string{"refiner", "critic", "planner"}, call.Role) {
			continue
		}
		usage := meter.Usage{Calls: 1, Read: call.Tokens.Read, Uncached: call.Tokens.Read, Written: call.Tokens.Written, Seconds: call.Seconds, Estimated: 1}
		if i := slices.IndexFunc(metered, func(m meter.Call) bool { return strings.Contains(m.Reply, strings.TrimSpace(call.Reply)) }); i >= 0 {
			usage = metered[i].Usage
			metered = slices.Delete(metered, i, i+1)
		}
		total.Add(usage)
	}
	return total
}
