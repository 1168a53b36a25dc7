package implement

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// This file chooses the files that a prompt is about.

const (
	relatedFiles = 2
	blamedFiles  = 3
)

var pathInOutput = regexp.MustCompile(`[\w./-]+\.\w+`)

func (d *draft) exists(file string) bool {
	_, ok := d.tree.Stat(file)
	return ok
}

// unwritten returns the files that the task is still to create. One that it has deleted is not among them.
func (d *draft) unwritten(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, existed := d.from.Stat(file)
		_, inBase := d.run.Base.Stat(file)
		return existed || inBase || d.exists(file)
	})
}

// blamed returns the repository's files that an error names. Some tools print a bare file name,
// so that is also looked for beside the task's files.
func (d *draft) blamed(output string) (files []string) {
	for _, name := range pathInOutput.FindAllString(output, -1) {
		candidates := []string{path.Clean(name)}
		for _, own := range d.task.Files {
			candidates = append(candidates, path.Join(path.Dir(own), name))
		}
		if i := slices.IndexFunc(candidates, d.exists); i >= 0 && !slices.Contains(files, candidates[i]) {
			files = append(files, candidates[i])
		}
	}
	return files[:min(len(files), blamedFiles)]
}

// failure is what the prompt says is wrong: the last check's error or, at first, what fails on the tree that the task starts from.
func (d *draft) failure() string {
	if d.failed != nil {
		return d.failed.Error
	}
	if d.refused != nil && d.refused.Error != "" {
		return d.refused.Error
	}
	if d.task.Kind == audit.KindTest {
		return ""
	}
	for _, result := range slices.Backward(d.run.Record.Results) {
		for _, attempt := range slices.Backward(result.Attempts) {
			if attempt.Tree == d.from.Hash() && attempt.Step != audit.StepRevert && len(attempt.Checks) > 0 {
				last := attempt.Checks[len(attempt.Checks)-1]
				if last.Status == audit.StatusFailed || attempt.Tests != nil && !attempt.Tests.Holds() {
					return last.Detail
				}
			}
		}
	}
	if d.from.Hash() == d.run.Base.Hash() && (len(d.run.Record.Stage1().Plan.MustPass) > 0 || d.run.Settings.Test != "") {
		return d.run.Record.Baseline.Detail
	}
	return ""
}

// filesToChange are the task's files and, in a repair, what it has written and the source that the error names.
func (d *draft) filesToChange() []string {
	files := slices.Clone(d.task.Files)
	if d.strategy != audit.Repair || d.task.Kind == audit.KindTest {
		return files
	}
	for _, attempt := range d.committed() {
		for _, file := range attempt.Files {
			if d.exists(file.Path) {
				files = append(files, file.Path)
			}
		}
	}
	for _, file := range d.blamed(d.failed.Error) {
		if _, old := d.run.Base.Stat(file); !old || !lang.IsTest(file) {
			files = append(files, file)
		}
	}
	return unique(files)
}

// references returns files to read but not to change, most useful first: whole where they fit, and
// outlined are those that only may matter.
func (d *draft) references(changing []string) (whole, outlined []string) {
	whole = slices.Concat(d.task.Files, d.blamed(d.failure()), d.generatedTests())
	for _, id := range d.ancestors(d.task) {
		if result := d.run.Record.Result(id); result != nil {
			for _, attempt := range result.Attempts {
				for _, file := range attempt.Files {
					whole = append(whole, file.Path)
				}
			}
		}
	}
	if d.task.Kind == audit.KindTest {
		for _, later := range d.later() {
			whole = append(whole, later.Files...)
		}
	}
	skip := func(file string) bool { return slices.Contains(changing, file) || !d.exists(file) }
	whole = unique(slices.DeleteFunc(whole, skip))
	for _, located := range d.run.Record.Context.Located {
		file := located.Path
		useful := lang.Language(file) != "" && (d.task.Kind == audit.KindTest || !lang.IsTest(file))
		if useful && !skip(file) && !d.plannedEarlier(file) && !slices.Contains(whole, file) && len(outlined) < relatedFiles {
			outlined = append(outlined, file)
		}
	}
	return whole, outlined
}

// fileToBegin returns the file whose block the reply is begun with, or "". That keeps a small model from
// talking instead of coding, but it also decides the reply's form, so it is done only where the form is clear.
func (d *draft) fileToBegin(files []string) string {
	unwritten := d.unwritten(files)
	removes := len(unwritten) < len(files) && wording.Removes(d.task.Title+" "+d.task.Description)
	if removes || d.refused != nil && d.refused.Cause == audit.CauseBadEdit && d.refusalsInARow()%2 == 0 {
		return ""
	}
	if len(unwritten) > 0 && lang.Language(unwritten[0]) != "" {
		return unwritten[0]
	}
	if len(files) > 1 {
		files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			_, old := d.run.Base.Stat(file)
			return old && lang.IsTest(file)
		})
	}
	if len(files) == 1 && lang.Language(files[0]) != "" {
		return files[0]
	}
	return ""
}

// mentions reports whether a tool's output names one of the files, or the module that it is.
func mentions(output string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		name := path.Base(file)
		return strings.Contains(output, name) || strings.Contains(output, "'"+strings.TrimSuffix(name, path.Ext(name))+"'")
	})
}

func unique(items []string) (kept []string) {
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
