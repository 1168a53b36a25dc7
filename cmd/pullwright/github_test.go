package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

// usualReplies serve a script that has none of its own.
const usualReplies = "=== planner always\nt1 | Write the note | note.txt\n=== coder always\nnote.txt\n```\nhello\n```\n"

type hubKey struct{}

var commentKey = regexp.MustCompile(`^<!-- .* -->\n`)

// TestGitHub runs scripts against a fake GitHub. Unless they say otherwise, the tests pass if note.txt says hello.
func TestGitHub(t *testing.T) {
	params := scriptParams("testdata/github")
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if _, err := os.Stat(filepath.Join(env.WorkDir, "replies")); err != nil {
			if err := os.WriteFile(filepath.Join(env.WorkDir, "replies"), []byte(usualReplies), 0o644); err != nil {
				return err
			}
		}
		env.Values[hubKey{}] = &hub{t: t, script: filepath.Base(env.WorkDir), saved: map[string]fakegithub.Event{}}
		env.Vars = append(env.Vars, "PULLWRIGHT_TEST=grep -q hello note.txt", "PULLWRIGHT_REVIEW=false", "PULLWRIGHT_SANDBOX_MODE=off", "GITHUB_WORKFLOW=Pullwright")
		return setUp(env)
	}
	for name, command := range map[string]func(*hub, []string){"github": (*hub).start, "hub": (*hub).command, "runner": (*hub).runner, "job": (*hub).job} {
		params.Cmds[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			h := ts.Value(hubKey{}).(*hub)
			h.ts = ts
			command(h, args)
		}
	}
	testscript.Run(t, params)
}

// hub is a script's fake GitHub, and the event that its next job gets.
type hub struct {
	*fakegithub.Server
	t      *testing.T
	ts     *testscript.TestScript
	script string
	event  fakegithub.Event
	saved  map[string]fakegithub.Event
	jobs   int
	seen   int // requests that have been listed
}

func (h *hub) Errorf(format string, args ...any) { h.t.Errorf(h.script+": "+format, args...) }
func (h *hub) Fatalf(format string, args ...any) { h.ts.Fatalf(format, args...) }
func (h *hub) Cleanup(f func())                  { h.ts.Defer(f) }

// github [OPTIONS] starts the fake with the files of the folder "repo", and a README. OPTIONS is fakegithub.Options as JSON.
func (h *hub) start(args []string) {
	options := fakegithub.Options{Files: map[string]string{"README.md": "Notes.\n"}}
	h.ts.Check(json.Unmarshal([]byte(append(args, "{}")[0]), &options))
	root := h.ts.MkAbs("repo")
	_ = filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error { // the folder is optional
		if err == nil && !entry.IsDir() {
			options.Files[filepath.ToSlash(path[len(root)+1:])] = h.ts.ReadFile(path)
		}
		return err
	})
	h.Server = fakegithub.New(h, options)
	for _, pair := range append(h.Env(), "BARE="+h.GitDir, "CLONE="+h.CloneURL, "OWN_TOKEN="+fakegithub.TokenOf(fakegithub.Maintainer)) {
		name, value, _ := strings.Cut(pair, "=")
		h.ts.Setenv(name, value)
	}
}

// runner changes into a fresh shallow clone, with the variables of a job for the latest event.
func (h *hub) runner([]string) {
	h.jobs++
	dir := filepath.Join(h.ts.Getenv("WORK"), fmt.Sprint("job", h.jobs))
	h.Checkout(dir)
	h.ts.Check(h.ts.Chdir(dir))
	h.ts.Check(os.WriteFile(dir+".json", h.event.Payload, 0o644))
	h.ts.Setenv("GITHUB_EVENT_NAME", h.event.Name)
	h.ts.Setenv("GITHUB_EVENT_PATH", dir+".json")
	h.ts.Setenv("GITHUB_OUTPUT", dir+".out")
	h.ts.Setenv("GITHUB_STEP_SUMMARY", dir+".md")
}

// job CODE FLAGS... handles the latest event on a fresh runner, and expects an exit code.
func (h *hub) job(args []string) {
	h.runner(nil)
	cmdExits(h.ts, false, slices.Concat([]string{args[0], "pullwright", "action"}, args[1:]))
}

// hub COMMAND ARGS... looks at the fake, sets it up, or acts on it as in act.
func (h *hub) command(args []string) {
	switch out := h.ts.Stdout(); args[0] {
	case "show": // NUMBER
		fmt.Fprint(out, describe(h.Issue(number(args[1]))))
	case "history": // NUMBER: every version of its first comment
		fmt.Fprintln(out, strings.Join(h.Issue(number(args[1])).Comments[0].Versions, "\n"))
	case "pulls":
		for _, pull := range h.Pulls() {
			fmt.Fprintf(out, "#%d %s open=%t\n", pull.Number, pull.Head, pull.Open)
		}
	case "writes": // those since it was last asked
		requests := h.Requests()
		for _, r := range requests[h.seen:] {
			if r.Method != "GET" && !strings.HasSuffix(r.Path, "upload-pack") && (!strings.HasSuffix(r.Path, "graphql") || strings.Contains(r.Body, "mutation")) {
				fmt.Fprintln(out, r.Method, r.Path, r.Status)
			}
		}
		h.seen = len(requests)
	case "threads": // NUMBER: each comment on a file, as LINE AUTHOR: BODY, without the bot's key and in the order of the threads
		inline := h.Issue(number(args[1])).Inline
		slices.SortStableFunc(inline, func(a, b *fakegithub.InlineComment) int {
			return cmp.Compare(cmp.Or(a.ReplyTo, a.ID), cmp.Or(b.ReplyTo, b.ID))
		})
		for _, c := range inline {
			fmt.Fprintf(out, "%d %s: %s\n", c.Line, c.Author, commentKey.ReplaceAllString(c.Body, ""))
		}
	case "status": // BRANCH: the latest status of its tip
		tip, latest := h.Git("rev-parse", args[1]), "none"
		for _, status := range h.State().Statuses {
			if status.Commit == tip {
				latest = fmt.Sprint(status.Context, " ", status.State, ": ", status.Description)
			}
		}
		fmt.Fprintln(out, latest)
	case "tip": // NAME REVISION: $NAME is its short id
		h.ts.Setenv(args[1], h.Git("rev-parse", args[2])[:7])
	case "block": // NUMBER BY
		h.Block(number(args[1]), number(args[2]))
	case "git":
		fmt.Fprintln(out, h.Git(args[1:]...))
	case "role": // LOGIN ROLE
		h.SetPermission(args[1], args[2])
	case "set": // fakegithub.Settings as JSON
		h.Configure(func(s *fakegithub.Settings) { h.ts.Check(json.Unmarshal([]byte(args[1]), s)) })
	case "fault": // fakegithub.Fault as JSON
		var fault fakegithub.Fault
		h.ts.Check(json.Unmarshal([]byte(args[1]), &fault))
		h.Inject(fault)
	case "save": // NAME for the latest event; $NAME is its comment's id
		h.saved[args[1]] = h.event
		h.ts.Setenv(args[1], fmt.Sprint(h.event.ID))
	case "again": // NAME
		h.event = h.saved[args[1]]
	case "when": // REGEXP ACT...: act once, just before a request "METHOD /path body" that matches
		pattern, once := regexp.MustCompile(args[1]), sync.Once{}
		h.Observe(func(r fakegithub.Request) {
			if pattern.MatchString(r.Method + " " + r.Path + " " + r.Body) {
				once.Do(func() { h.act(args[2:]) })
			}
		})
	default:
		h.event = h.act(args)
	}
}

// act does something as a person: ACT WHO ARGS... Arguments may have Go's escapes.
func (h *hub) act(raw []string) fakegithub.Event {
	args := make([]string, len(raw))
	for i, arg := range raw {
		var err error
		if args[i], err = strconv.Unquote(`"` + strings.ReplaceAll(arg, `"`, `\"`) + `"`); err != nil {
			h.Errorf("bad escape in %q", arg)
		}
	}
	act, who, args := args[0], args[1], args[2:]
	switch act {
	case "issue": // TITLE BODY
		return h.OpenIssue(who, args[0], args[1])
	case "edit": // NUMBER BODY
		return h.EditIssue(who, number(args[0]), "", args[1])
	case "tick": // NUMBER TEXT: the box before TEXT in its description
		return h.EditIssue(who, number(args[0]), "", strings.Replace(h.Issue(number(args[0])).Body, "[ ] "+args[1], "[x] "+args[1], 1))
	case "label": // NUMBER [LABEL]
		return h.Label(who, number(args[0]), append(args, "pullwright")[1])
	case "comment": // NUMBER BODY
		return h.Comment(who, number(args[0]), args[1])
	case "recomment": // ID BODY
		return h.EditComment(who, int64(number(args[0])), args[1])
	case "review": // NUMBER STATE BODY [PATH LINE BODY]..., where LINE may be FIRST-LAST
		var inline []fakegithub.Inline
		for c := range slices.Chunk(args[3:], 3) {
			first, last, _ := strings.Cut(c[1], "-")
			inline = append(inline, fakegithub.Inline{Path: c[0], StartLine: number(first) * min(len(last), 1), Line: number(cmp.Or(last, first)), Body: c[2]})
		}
		return h.Review(who, number(args[0]), args[1], args[2], inline...)
	case "reply": // NUMBER BODY, in the thread of the last comment on a file
		inline := h.Issue(number(args[0])).Inline
		return h.Reply(who, inline[len(inline)-1].ID, args[1])
	case "push": // BRANCH [PATH CONTENT]...
		files := map[string]string{}
		for file := range slices.Chunk(args[1:], 2) {
			files[file[0]] = file[1]
		}
		return h.Push(who, args[0], "By hand", files)
	case "pull": // BRANCH [BODY]
		return h.OpenPull(who, args[0], "By hand", append(args, "")[1])
	case "fork": // BRANCH
		return h.OpenForkPull(who, args[0], "From a fork", map[string]string{"fork.txt": "fork\n"})
	case "close":
		return h.Close(who, number(args[0]))
	case "merge":
		return h.Merge(who, number(args[0]))
	case "squash":
		return h.Squash(who, number(args[0]))
	case "dispatch":
		return h.Dispatch(who, nil)
	case "ci": // WORKFLOW BRANCH CONCLUSION LOG
		return h.FinishRun(fakegithub.Run{Name: who, Branch: args[0], Conclusion: args[1], Log: args[2]})
	}
	h.Errorf("unknown act %q", act)
	return fakegithub.Event{}
}

func number(s string) int {
	n, _ := strconv.Atoi(s) // the fake knows nothing by the number 0
	return n
}

func describe(issue fakegithub.Issue) string {
	out := fmt.Sprintf("#%d open=%t: %s\n", issue.Number, issue.Open, issue.Title)
	if issue.Pull != nil {
		out += fmt.Sprintf("%s into %s draft=%t length=%d\n", issue.Head, issue.Base, issue.Draft, utf8.RuneCountInString(issue.Body))
		out += fmt.Sprintf("labels=%v reviewers=%v\n", issue.Labels, issue.Reviewers)
	}
	out += issue.Body + "\n"
	for _, c := range issue.Comments {
		out += fmt.Sprintf("== comment by %s\n%s\n", c.Author, c.Body)
	}
	if issue.Pull != nil {
		for _, c := range issue.Inline {
			out += fmt.Sprintf("== on %s by %s\n%s\n", c.Path, c.Author, c.Body)
		}
	}
	return out
}
