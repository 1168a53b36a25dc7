package agent

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/judge"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

// aiderFlags turn its test loop on, and all that would wait for a person or look outside off.
const aiderFlags = "--auto-test --yes-always --no-check-update --no-analytics --no-show-model-warnings --no-show-release-notes " +
	"--no-detect-urls --no-suggest-shell-commands --no-gitignore --no-pretty --no-fancy-input"

// limited runs aider's tests within the time limit, which aider lacks, and notes how they last ended.
const limited = `#!/bin/sh
"$@" &
tests=$!
(sleep %d; : >"$HOME/timed-out"; kill -9 $tests) >/dev/null 2>&1 &
timer=$!
wait $tests 2>/dev/null
status=$?
kill $timer 2>/dev/null
rm "$HOME/timed-out" 2>/dev/null && echo "The tests did not end in time."
echo $status >"$HOME/test-status"
exit $status
`

var aiderCommit = regexp.MustCompile(`(?m)^> Commit ([0-9a-f]{7,}) `)

// Aider runs the whole of aider in the sandbox: with --yes-always it writes to any path that the model names.
func (b *Bench) Aider(ctx context.Context, binary string) (Agent, error) {
	path, version, err := installed(ctx, binary, "--aider", "--version")
	if err != nil {
		return nil, err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	work := func(ctx context.Context, t task.Task, dir, proxy string) (answer, error) {
		if err := b.runAider(ctx, path, t, dir, proxy); err != nil {
			return answer{}, err
		}
		return readAider(dir)
	}
	return &program{Bench: b, name: result.Aider, kind: result.Aider, version: version, work: work}, nil
}

func (b *Bench) runAider(ctx context.Context, path string, t task.Task, dir, proxy string) error {
	test, limit := b.Judge.Command(t)
	home := homeIn(dir)
	// Without a fresh price list aider would try to download one.
	files := task.Files{"bin/limited": fmt.Sprintf(limited, int(math.Ceil(limit.Seconds()))), ".aider/caches/model_prices_and_context_window.json": `{"none": {}}`}
	if err := cmp.Or(files.WriteTo(home), os.Chmod(filepath.Join(home, "bin", "limited"), 0o755)); err != nil {
		return err
	}
	cache, err := os.MkdirTemp("", "pullwright-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	box, err := judge.Confine(sandbox.Policy{Scratch: dir, Cache: cache, Services: []string{strings.TrimPrefix(proxy, "http://")}, Timeout: 2 * b.TimeLimit})
	if err != nil {
		return err
	}
	defer box.Close()
	args := append([]string{path, "--model", "ollama_chat/" + b.Model, "--message", t.Request, "--test-cmd", "limited " + test,
		"--chat-history-file", filepath.Join(dir, "chat.md")}, strings.Fields(aiderFlags)...)
	for _, file := range t.Edit {
		if _, exists := t.Start[file]; exists {
			args = append(args, file)
		}
	}
	// On PATH, aider's folder opens its installation to the sandbox. It comes last, so the tests get the user's Python.
	search := strings.Join([]string{filepath.Join(home, "bin"), os.Getenv("PATH"), filepath.Dir(path)}, string(os.PathListSeparator))
	ran, err := box.Run(ctx, sandbox.Command{
		Args: args, Dir: repositoryIn(dir),
		Env: []string{"HOME=" + home, "PATH=" + search, "OLLAMA_API_BASE=" + proxy, "LITELLM_LOCAL_MODEL_COST_MAP=True"},
	})
	output := ran.Stdout + ran.Stderr
	if err := cmp.Or(err, task.Files{"output.txt": output}.WriteTo(dir)); err != nil {
		return err
	}
	if asked, err := os.Stat(filepath.Join(dir, "transcript.jsonl")); err != nil || asked.Size() == 0 {
		return fmt.Errorf("aider exited with %d and never asked the model: %s", ran.ExitCode, text.Clean(text.Shorten(output, 600)))
	}
	return nil
}

// readAider takes a last test run that passed for aider's word that it is done.
func readAider(dir string) (got answer, err error) {
	repo, err := gitops.Open(repositoryIn(dir))
	if err != nil {
		return got, err
	}
	defer repo.Close()
	if got.final, _, err = repo.Resolve("HEAD"); err != nil {
		return got, err
	}
	chat, err := os.ReadFile(filepath.Join(dir, "chat.md"))
	if commit := aiderCommit.FindSubmatch(chat); commit != nil {
		got.first, _, err = repo.Resolve(string(commit[1]))
	}
	status, _ := os.ReadFile(filepath.Join(homeIn(dir), "test-status")) // absent if no test ran
	got.claimed = strings.TrimSpace(string(status)) == "0"
	return got, err
}
