// Package nextstep words what a person can do next with a run, alike for the terminal and the page.
package nextstep

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// PlanWaits reports whether a run has stopped with a plan that it has not begun to build.
func PlanWaits(r *record.Record) bool {
	return r.Stage1().Plan != nil && !r.Building() && (r.Outcome == record.Passed || r.Outcome == record.NeedsInput)
}

// Commands lists what to type next. repo is the repository's path, as the user gave it.
func Commands(r *record.Record, repo string) []string {
	_, where := Elsewhere(repo)
	command := func(name string) string { return "pullwright " + name + " " + r.RunID + where }
	resume, revise := command("resume"), command("revise")+` -m "WHAT TO CHANGE"`
	switch {
	case PlanWaits(r):
		return []string{resume + "   # build this plan", resume + ` -m "NOTE"   # amend it`}
	case r.Outcome == record.NeedsInput:
		return []string{resume + ` -m "YOUR ANSWERS"`}
	case !r.Finished():
		return []string{resume}
	case r.Unpublished():
		return []string{resume + " --pr   # publish it", command("diff"), command("report")}
	case r.Head == "":
		return []string{command("report"), revise}
	default:
		return []string{command("diff") + "    # see the change", command("apply") + "   # put it into your files", revise, command("report")}
	}
}

// Elsewhere returns the git command and our own flag for a repository that may not be the current folder's.
func Elsewhere(repo string) (git, flag string) {
	if repo == "." {
		return "git", ""
	}
	return "git -C " + Quote(repo), " --repo " + Quote(repo)
}

// Quote makes a word safe to paste into a shell.
func Quote(word string) string {
	quoted, err := syntax.Quote(text.Clean(word), syntax.LangBash)
	if err != nil {
		return fmt.Sprintf("%q", word)
	}
	return quoted
}
