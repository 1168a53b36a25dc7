package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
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
		if err := cmp.Or(err, task.Files{"record.json": ran.Stdout, "output.txt": ran.Stderr}.WriteTo(dir)); err != nil {
			return answer{}, err
		}
		return readRecord(ran)
	}
	return &program{Bench: b, name: result.Named(effort, label), kind: result.Pullwright, version: version, work: work}, nil
}

// readRecord takes a run that never got to the model, or was ended by a signal, for a fault of the set-up.
func readRecord(ran proc.Result) (answer, error) {
	var record audit.Record
	if json.Unmarshal([]byte(ran.Stdout), &record) != nil || len(record.Calls) == 0 && record.Outcome == audit.Errored ||
		record.Outcome == audit.Interrupted && !strings.Contains(record.Reason, "budget") {
		return answer{}, fmt.Errorf("pullwright exited with %d: %s", ran.ExitCode, text.Clean(text.Shorten(strings.TrimSpace(ran.Stderr), 600)))
	}
	return answer{
		first: firstCode(&record), final: record.Head, outcome: string(record.Outcome), claimed: record.Outcome == audit.Passed,
		stage1: func(metered []meter.Call) meter.Usage { return stage1(record.Calls, metered) },
	}, nil
}

var furtherCandidate = regexp.MustCompile(`/attempt1/candidate([2-9]|\d\d)`)

// firstCode is the commit that holds the first attempt of every task and nothing later, if there is one.
// Tests that the model writes for itself are no part of the answer.
func firstCode(record *audit.Record) (commit string) {
	if len(record.Planning) == 0 {
		return ""
	}
	corrected := false
	for _, r := range record.Results {
		if slices.ContainsFunc(record.Tasks(), func(t audit.Task) bool { return t.ID == r.TaskID && t.Kind == audit.KindTest }) || len(r.Attempts) == 0 {
			continue
		}
		redrawn := slices.ContainsFunc(record.Calls, func(c audit.Call) bool {
			return strings.Contains(c.Key, "/"+r.TaskID+"/") && furtherCandidate.MatchString(c.Key)
		})
		if corrected || redrawn || r.Attempts[0].Status == audit.StatusRefused {
			return ""
		}
		commit, corrected = cmp.Or(r.Attempts[0].Commit, commit), len(r.Attempts) > 1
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
			usage, metered = metered[i].Usage, slices.Delete(metered, i, i+1)
		}
		total.Add(usage)
	}
	return total
}
