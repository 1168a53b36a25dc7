package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/testing/realgitea"
)

// colleague starts a story of a team's work with the bot, on issue 1 and its pull request 2.
func (s *giteaScene) colleague(chapters ...func(*giteaScene)) {
	if s.model == nil {
		s.t.Skip("it needs the scripted model")
	}
	s.env = append(s.env, "PULLWRIGHT_REVIEW=false", "PULLWRIGHT_SANDBOX_MODE=off")
	s.serve(false, "--interval", "3s")
	for _, chapter := range chapters {
		chapter(s)
	}
}

// swap is a reply's edit of one file.
func swap(file, old, replacement string) string {
	return fmt.Sprintf("%s\n```\n<<<<<<< SEARCH\n%s\n=======\n%s\n>>>>>>> REPLACE\n```\n", file, old, replacement)
}

// said waits until the bot's comments at a path of the API hold some words, and checks that only one does.
func (s *giteaScene) said(path, words string) (comment string) {
	s.t.Helper()
	var found []string
	realgitea.Await(s.t, s.patience, fmt.Sprintf("%q at %s", words, path), func() bool {
		realgitea.Tick() // asking more often would slow the server down
		found = slices.DeleteFunc(s.botWrote(path), func(body string) bool { return !strings.Contains(body, words) })
		return len(found) > 0
	})
	if len(found) > 1 {
		s.t.Errorf("the bot said %q more than once: %q", words, found)
	}
	return found[0]
}

func (s *giteaScene) pull(number int) (pull giteaPull) {
	s.API(realgitea.Maintainer, fmt.Sprint("GET /pulls/", number), nil, &pull)
	return pull
}

// wantVerdict checks that the status, the title and the description of a pull request agree about its head.
func (s *giteaScene) wantVerdict(number int, state, verdict string) {
	s.t.Helper()
	pull := s.pull(number)
	status, head := s.Status(pull.Head.Ref, "pullwright"), s.Tip(pull.Head.Ref)[:7]
	if status != state+": "+verdict || strings.HasPrefix(pull.Title, "WIP") != (state == "failure") ||
		!strings.Contains(pull.Body, "# "+verdict+": ") || !strings.Contains(pull.Body, "that of commit "+head) {
		s.t.Errorf("want %s at %s; the status is %q, and the pull request %+v", verdict, head, status, pull)
	}
}

const (
	onIssue   = "/issues/1/comments"
	onPull    = "/issues/2/comments"
	inThreads = "/pulls/2/reviews"
)

func (s *giteaScene) questions() {
	const unclear = "=== refiner\nAdd a function to the calculator\n=== critic\n5 Say which numbers it takes.\n" +
		"=== refiner\nAdd one function to the calculator\n=== critic\n4 Still open.\n"
	s.model.Load(unclear + unclear + giteaReplies)
	s.Label(realgitea.Writer, 1, "pullwright")
	s.said(onIssue, "Could you say which numbers it takes?")
	s.Comment(realgitea.Writer, 1, "I will ask support tomorrow")
	s.said(onIssue, "still open")
	s.Comment(realgitea.Writer, 1, "1. Yes 2. Whole ones")
	s.said(onIssue, "Pull request: #2")
	s.said(onIssue, "which numbers")
	s.wantVerdict(2, "success", "Passed")
	if prompt, _ := os.ReadFile(filepath.Join(s.dir, "calls", "refiner-5.txt")); !strings.Contains(string(prompt), "which numbers it takes?") || !strings.Contains(string(prompt), "Whole ones") {
		s.t.Errorf("the refiner did not get both the questions and the answers:\n%s", prompt)
	}
}

func (s *giteaScene) threads() {
	on := func(line int, body string) realgitea.Inline {
		return realgitea.Inline{Path: "calc.py", Line: line, Body: body}
	}
	s.model.Load("=== coder\nANSWER: It belongs beside negate.\n" +
		"=== coder\n" + swap("calc.py", "    return n * 2", "    return n + n") + "\n" +
		swap("test_calc.py", "    def test_double(self):", "    def test_zero(self):\n        self.assertEqual(calc.double(0), 0)\n\n    def test_double(self):") +
		"=== coder\nANSWER: It was there before.\n=== coder\nANSWER: Floats work too.\n=== coder\nANSWER: Two tests call it.\n")
	s.Review(realgitea.Maintainer, 2, "REQUEST_CHANGES", "See below.", on(5, "Why is this here?"))
	s.said(inThreads, "It belongs beside negate.")
	s.wantVerdict(2, "success", "Passed")

	s.Review(realgitea.Maintainer, 2, "REQUEST_CHANGES", "See below.", on(6, "Add instead, and add a test case."), on(2, "Why a minus?"))
	s.said(inThreads, "It was there before.")
	s.said(inThreads, "Changed in "+s.Tip(giteaBranch)[:7])
	type review struct{ State string }
	var reviews []review
	s.API(realgitea.Maintainer, "GET "+inThreads, nil, &reviews)
	if !slices.Contains(reviews, review{"REQUEST_REVIEW"}) || !strings.Contains(s.File(giteaBranch, "test_calc.py"), "test_zero") {
		s.t.Errorf("the test is missing, or no new review was asked for: %v", reviews)
	}

	s.Review(realgitea.Writer, 2, "COMMENT", "", on(6, "@"+realgitea.Bot+" what about floats?"))
	s.said(inThreads, "Floats work too.")
	s.Comment(realgitea.Writer, 2, "@"+realgitea.Bot+" how is this tested?")
	s.said(onPull, "Two tests call it.")

	s.Review(realgitea.Maintainer, 2, "REQUEST_CHANGES", "See below.", on(6, "```suggestion\n    return n * 2\n```"))
	reply := s.said(inThreads, "Only the suggestions")
	if calc := s.File(giteaBranch, "calc.py"); calc != calcDouble || !strings.Contains(reply, s.Tip(giteaBranch)[:7]) {
		s.t.Errorf("the reply is %q, and calc.py:\n%s", reply, calc)
	}
}

func (s *giteaScene) peoplesCommits() {
	broken := s.Push(realgitea.Writer, giteaBranch, map[string]string{"calc.py": strings.Replace(calcDouble, "* 2", "* 3", 1)})
	s.said(onPull, "Checked "+broken[:7])
	s.wantVerdict(2, "failure", "Failed")
	mended := s.Push(realgitea.Writer, giteaBranch, map[string]string{"calc.py": calcDouble})
	s.said(onPull, "Checked "+mended[:7])
	s.wantVerdict(2, "success", "Passed")
}

func (s *giteaScene) stopAndConflict() {
	s.Label(realgitea.Writer, 1, "pullwright")
	s.said(onIssue, "Pull request: #2")
	s.model.Load("=== coder hang\n")
	s.Comment(realgitea.Writer, 2, "/pullwright fix Rename double in calc.py.")
	s.said(onIssue, "Revising")
	s.said(fmt.Sprintf("/issues/%d/comments", s.OpenIssue(realgitea.Writer, "Improve it", "Make it better.", "pullwright")), "Queued")
	s.Comment(realgitea.Writer, 2, "/pullwright stop")
	s.said(onIssue, "Pullwright: Stopped")
	s.Comment(realgitea.Writer, 2, "/pullwright update")
	s.said(onPull, "up to date")
	s.said(onPull, "Not done: a maintainer stopped it")

	const square = "def square(n):\n    return n * n\n"
	s.model.Load("=== coder\nBoth functions stay.\n\ncalc.py\n```\n" + square + "```\n")
	s.Push(realgitea.Maintainer, "main", map[string]string{"calc.py": calcBefore + "\n\n" + square})
	s.Comment(realgitea.Writer, 2, "/pullwright fix Resolve the merge conflict")
	s.said(onPull, "calc.py: resolved by the model")
	s.wantVerdict(2, "success", "Passed")
}

// dependentIssue is issue 4, with pull request 5. A last issue waits in vain, and then fails.
func (s *giteaScene) dependentIssue() {
	const (
		branch = "pullwright/issue-4"
		plan   = "=== planner\nt1 | Add quadruple | more.py\n"
		code   = "=== coder\nmore.py\n```\nimport calc\n\n\ndef quadruple(n):\n    return calc.double(calc.double(n))\n```\n"
	)
	s.model.Load(plan + code + plan + code)
	s.Block(realgitea.Writer, s.OpenIssue(realgitea.Writer, "Add quadruple", "Add `quadruple(n)` to a new file `more.py`."), 1)
	s.Label(realgitea.Writer, 4, "pullwright")
	s.said("/issues/4/comments", "Pull request: #5")
	s.Comment(realgitea.Writer, 5, "/pullwright rebuild")
	s.said("/issues/5/comments", "Pushed ")
	if base := s.pull(5).Base.Ref; base != giteaBranch {
		s.t.Errorf("the dependent pull request leads into %s", base)
	}

	s.model.Load("=== coder hang\n")
	s.Comment(realgitea.Writer, 2, "/pullwright fix Add a docstring in calc.py.")
	s.said(onIssue, "Revising")
	s.Squash(realgitea.Maintainer, 2)
	s.said(onPull, "Not included")
	s.said(onIssue, "(not included)")
	s.said("/issues/5/comments", "Pull request #2 was merged")
	s.wantVerdict(5, "success", "Passed, unproven")
	var commits []struct{ SHA string }
	if s.API(realgitea.Maintainer, "GET /commits?stat=false&not=main&sha="+branch, nil, &commits); len(commits) != 1 || s.pull(5).Base.Ref != "main" {
		s.t.Errorf("after the squash it has the commits %v, and leads into %s", commits, s.pull(5).Base.Ref)
	}
	s.Merge(realgitea.Maintainer, 5)
	s.said("/issues/4/comments", "Pullwright: Merged")

	s.model.Load("=== planner always\nt1 | Add cube | calc.py\n=== coder always\nI would rather not.\n")
	waiting := s.OpenIssue(realgitea.Writer, "Add cube", "Add `cube(n)` to `calc.py`.\n\nDepends on #3", "pullwright")
	comments := fmt.Sprintf("/issues/%d/comments", waiting)
	s.said(comments, "Waiting for #3")
	s.Close(realgitea.Maintainer, 3)
	s.said(comments, "Should it be built anyway?")
	s.Comment(realgitea.Writer, waiting, "/pullwright retry")
	s.said(comments, "Nothing was pushed. To try again")
}
