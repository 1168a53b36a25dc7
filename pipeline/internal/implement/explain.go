package implement

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/changelog"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// This file chooses a commit's words. Why comes from the plan or the checks, and what changed from the diff.

// explain is the message for an attempt that is not yet among its result's.
func (b *Builder) explain(result *record.Result, attempt *record.Attempt, files []record.File) message {
	tasks := b.run.Record.Tasks()
	task := tasks[slices.IndexFunc(tasks, func(t record.Task) bool { return t.ID == result.TaskID })]
	m := message{title: task.Title, files: files, tasks: []string{task.ID}, step: attempt.Step, passed: attempt.Status == record.StatusPassed}
	why, failed := b.why(task), check.Failure(attempt.Checks)
	switch {
	case attempt.Step == record.StepRevert:
		m.title, why = "Revert the changes to "+touched(files), attempt.Error
	case attempt.Strategy == record.ForReview:
		first, _, _ := strings.Cut(strings.TrimPrefix(b.review, "- "), "\n")
		m.title, why = "Correct "+touched(files), "The review found: "+first
	case attempt.Step == record.StepCorrection:
		m.title, why = "Correct "+touched(files), "The previous commit "+shortfall(lastCommitted(result.Attempts))
		if len(attempt.Mended) > 0 {
			why += " That is the known issue " + few(attempt.Mended) + "."
		}
	case failed != nil && failed.Name == check.LibraryRules: // the next commit takes out what the title may promise
		m.title = "Start on " + touched(files)
	}
	m.body = append([]string{why}, b.edits(files)...)
	if failed != nil {
		m.body = append(m.body, "This commit "+shortfall(attempt))
	}
	m.closes = m.passed && task.Kind == "" && attempt.Step != record.StepRevert
	return m
}

// why is the reason for a task. Without one from the planner, it is the goal of the whole run.
func (b *Builder) why(task record.Task) string {
	switch task.Kind {
	case record.KindLibraries:
		return task.Description
	case record.KindTest:
		return "The test comes before the code, to show that it fails without it."
	case record.KindRevision:
		prose, _, _ := strings.Cut(task.Description, "```")
		return "Asked for after the first version: " + text.Line(prose, 300)
	}
	return cmp.Or(task.Why, b.goal())
}

func (b *Builder) goal() string {
	rec := b.run.Record
	objective := rec.Request.Title
	if refinement := rec.Stage1().Refinement; refinement != nil {
		objective = cmp.Or(wording.Account(refinement.CoreObjective, "", 2), objective)
	}
	return "Goal: " + strings.TrimRight(objective, ".") + "."
}

// shortfall ends a sentence about a commit that fails a check.
func shortfall(a *record.Attempt) string {
	if t := a.Tests; t != nil && len(t.NewlyFailing)+len(t.StillFailing) > 0 {
		return "fails " + few(slices.Concat(t.NewlyFailing, t.StillFailing)) + "."
	}
	if failed := check.Failure(a.Checks); failed != nil && failed.Name != "tests" {
		return fmt.Sprintf("fails the check %q.", failed.Name)
	}
	return "fails the repository's checks."
}

// touched names what a commit changes, for its subject: a few definitions, or else files. Tests count last.
func touched(files []record.File) string {
	if code := slices.DeleteFunc(slices.Clone(files), func(f record.File) bool { return lang.IsTest(f.Path) || changelog.Is(f.Path) }); len(code) > 0 {
		files = code
	}
	var names []string
	for _, f := range files {
		names = append(names, path.Base(f.Path))
	}
	if len(files) == 1 {
		d := files[0].Definitions
		if defs := slices.Concat(d.Changed, d.Added, d.Removed); len(defs) == 1 || len(defs) == 2 {
			return strings.Join(defs, " and ") + " in " + names[0]
		}
	}
	if len(names) == 0 || len(names) > 2 {
		return text.Count(len(names), "file")
	}
	return strings.Join(names, " and ")
}

// edits has a list item for each of the first files.
func (b *Builder) edits(files []record.File) (items []string) {
	const most = 12
	for _, f := range files[:min(len(files), most)] {
		plainly := map[string]string{"added": "new", "deleted": "delete", "modified": fmt.Sprintf("add %s, remove %d", text.Count(f.Added, "line"), f.Removed)}
		items = append(items, "- "+f.Path+": "+cmp.Or(b.run.Record.Edits(f, few), plainly[f.Status]))
	}
	if len(files) > most {
		items = append(items, "- "+text.Count(len(files)-most, "more file"))
	}
	return items
}

func few(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

var (
	closingWords = lazy.MustCompile(`(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +((?:[\w.-]+/[\w.-]+)?#\d+|GH-\d+|https?://[\w./-]+/issues/\d+)\b`)
	// What is quoted or fenced is someone else's words.
	quotedWords = lazy.MustCompile("(?s:```.*?(?:```|$))|`[^`\n]*`|(?m:^>.*)")
	denial      = lazy.MustCompile(`(?i)(\bnot|n['’]t|\bnever|\bpartly|\bpartially) +$`)
)

// closing returns lines such as "Fixes #12" that a local request has. An issue's text closes nothing.
func (b *Builder) closing() (lines []string) {
	if b.run.Record.FromIssue() {
		return nil
	}
	said := quotedWords.ReplaceAllString(b.run.Words(), " ")
	for _, at := range closingWords.FindAllStringSubmatchIndex(said, 10) {
		if verb := said[at[2]:at[3]]; !denial.MatchString(said[max(at[0]-12, 0):at[0]]) {
			lines = append(lines, strings.ToUpper(verb[:1])+strings.ToLower(verb[1:])+" "+said[at[4]:at[5]])
		}
	}
	return unique(lines)
}
