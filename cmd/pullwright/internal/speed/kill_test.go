//go:build linux

package speed

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/testing/fakeollama"
)

var kills = flag.Int("kills", 8, "how many times TestKills kills a command")

const (
	killedFiles = 12
	request     = "Write the word new in each of the text files under notes/"
)

// killReplies has the coder write a word into every file.
func killReplies() string {
	var names, first, second string
	for i := range killedFiles {
		names += fmt.Sprintf(" notes/%d.txt", i)
		first += fmt.Sprintf("notes/%d.txt\n```\nnew\n```\n\n", i)
	}
	second = "notes/0.txt\n```\nnew\nrevised\n```\n"
	return "=== planner always when=revised\nt1 | Add revised | notes/0.txt\n=== coder always when=revised\n" + second +
		"=== planner always\nt1 | Write new |" + names + "\n=== coder always\n" + first
}

// TestKills ends `run`, `revise`, `apply` and `update` with SIGKILL at a seeded share of the time that each takes. The
// next command must leave nothing behind, the work must then go on, and no commit and no file of the user's may be lost.
func TestKills(t *testing.T) {
	r := newRig(t)
	server := fakeollama.Start(killReplies(), "")
	t.Cleanup(server.Stop)
	r.env = append(r.env, "OLLAMA_HOST="+server.URL, "PULLWRIGHT_WRITE_TESTS=never", "PULLWRIGHT_REVIEW=false", "PULLWRIGHT_TEST=grep -q new notes/0.txt",
		"GIT_AUTHOR_NAME=T", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=T", "GIT_COMMITTER_EMAIL=t@example.com")
	fresh, built := t.TempDir(), t.TempDir()
	r.run(fresh, "sh", "-ec", fmt.Sprintf(`git init -q -b main --template=; mkdir notes; for i in $(seq 0 %d); do : >notes/$i.txt; done; echo old >own
		git add .; git commit -qm base; echo edited >own; echo untracked >mine; cp -a . %s`, killedFiles-1, built))
	r.run(built, r.program, "run", "-m", request, "--branch", "work")
	r.run(built, "git", "commit", "-qm", "The base moves", "--allow-empty")
	commands := []struct {
		from string
		args []string
		took time.Duration
	}{
		{from: fresh, args: []string{"run", "-m", request, "--branch", "work"}},
		{from: built, args: []string{"revise", "-m", "Add the line revised to notes/0.txt"}},
		{from: built, args: []string{"apply"}}, {from: built, args: []string{"update"}},
	}
	for i := range commands {
		dir := t.TempDir()
		r.run("", "cp", "-a", commands[i].from+"/.", dir)
		start := time.Now()
		r.run(dir, append([]string{r.program}, commands[i].args...)...)
		commands[i].took = time.Since(start)
	}
	for seed := range *kills {
		c := commands[seed%len(commands)]
		t.Run(fmt.Sprint(c.args[0], seed), func(t *testing.T) {
			t.Parallel()
			r, dir, temp := r, t.TempDir(), t.TempDir()
			r.TB, r.env = t, append(slices.Clone(r.env), "TMPDIR="+temp)
			r.run("", "cp", "-a", c.from+"/.", dir)
			r.kill(dir, c.args, time.Duration(rand.New(rand.NewPCG(uint64(seed), 0)).Float64()*float64(c.took)))
			commits, _ := r.run(dir, "git", "rev-list", "--branches", "--glob=refs/pullwright/runs")
			listed, _ := r.run(dir, r.program, "runs", "--json")
			r.wantNothingLeft(dir, temp)

			resumes := strings.Contains(listed, `"outcome": "running"`)
			if resumes {
				r.run(dir, r.program, "resume")
			}
			file, _ := exec.Command("git", "-C", dir, "show", "work:notes/0.txt").Output()
			if done := map[string]string{"run": "new\n", "revise": "new\nrevised\n"}[c.args[0]]; done == "" || string(file) != done {
				r.run(dir, append([]string{r.program}, c.args...)...)
			}
			r.wantNothingLeft(dir, temp)
			r.wantAllKept(dir, c.args[0], strings.Fields(commits))
		})
	}
}

func (r rig) kill(dir string, args []string, after time.Duration) {
	cmd := exec.Command(r.program, args...)
	cmd.Dir, cmd.Env = dir, r.env
	if err := cmd.Start(); err != nil {
		r.Fatal(err)
	}
	defer time.AfterFunc(after, func() { _ = cmd.Process.Kill() }).Stop()
	r.Logf("killed: %v", cmd.Wait() != nil)
	for range 1000 { // its children end a moment later
		links, _ := filepath.Glob("/proc/*/cwd")
		if !slices.ContainsFunc(links, func(link string) bool {
			cwd, _ := os.Readlink(link)
			return strings.HasPrefix(cwd, filepath.Dir(dir)+"/")
		}) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	r.Error("a child outlived the command")
}

var leftover = regexp.MustCompile(`/refs/.*\.lock$|/packed-refs\.lock$|\.new$|tmp_obj_|\.pullwright-|/pullwright/tmp/.|/live\.jsonl$|/cache/.*/(report-|te?mp)`)

func (r rig) wantNothingLeft(dir, temp string) {
	r.Helper()
	if entries, _ := os.ReadDir(temp); len(entries) > 0 {
		r.Errorf("the temporary folder has %v", entries)
	}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if leftover.MatchString(path) {
			r.Errorf("%s is left", strings.TrimPrefix(path, dir))
		}
		return nil
	})
}

func (r rig) wantAllKept(dir, command string, commits []string) {
	state, _ := r.run(dir, "sh", "-ec", `git fsck --no-dangling --no-progress; cat own mine; git show work:notes/0.txt; cat notes/* | wc -l
		git rev-list --count work..main; ls .git/pullwright/runs | wc -l; git rev-list --branches --glob=refs/pullwright/runs`)
	want := "edited\nuntracked\n" + map[string]string{
		"run": "new\n0\n0\n", "revise": "new\nrevised\n0\n1\n", "apply": fmt.Sprintf("new\n%d\n1\n", killedFiles), "update": "new\n0\n0\n",
	}[command] + "1\n"
	if !strings.HasPrefix(state, want) {
		r.Errorf("got\n%.200s\nwant\n%s", state, want)
	}
	for _, commit := range commits {
		if !strings.Contains(state, commit) {
			r.Errorf("the commit %s is lost", commit)
		}
	}
}
