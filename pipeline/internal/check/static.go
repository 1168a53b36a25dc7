package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/syntax"
)

const (
	schemaSkill     = "verification.schema_validator"
	sqliteSkill     = "implementation.sqlite_builder"
	complianceSkill = "verification.plan_compliance_auditor"
)

// LibraryRules names the check of imports and manifests.
const LibraryRules = "library rules"

// Work is a task's work so far: the tree that it started from, and the tree that it has made.
type Work struct {
	Task     record.Task
	From, To *gitops.Snapshot
	// Finished is set for the task that completes the plan.
	Finished bool
}

// Static runs the checks that execute nothing, cheapest first, until one fails.
// A check that has nothing to look at is left out, not passed.
func Static(ctx context.Context, r *run.Run, w Work) (checks []record.Check, err error) {
	changed, err := w.From.Differing(w.To)
	if err != nil {
		return nil, err
	}
	written := slices.Clone(changed)
	if w.Finished { // an earlier round may have ended with a broken file
		for _, file := range r.Record.Files {
			written = append(written, file.Path)
		}
	}
	written = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(written))), func(file string) bool { _, ok := w.To.Stat(file); return !ok })
	isSQLite := slices.Contains(w.Task.Skills, sqliteSkill) && !otherDatabase(r.Words()) || strings.Contains(strings.ToLower(r.Words()), "sqlite")
	for _, step := range []struct {
		name, skill string
		run         func() (syntax.Report, error)
	}{
		{"syntax", "", func() (syntax.Report, error) { return syntax.Check(ctx, r.Base, w.To, written) }},
		{"schemas", schemaSkill, func() (syntax.Report, error) { return syntax.Schemas(w.To, written), nil }},
		{"SQL", sqliteSkill, func() (syntax.Report, error) { return syntax.SQLite(ctx, r.Base, w.To, written, isSQLite) }},
	} {
		report, err := step.run()
		if err != nil {
			return nil, err
		}
		if checks = append(checks, fromReport(r, step.name, step.skill, report)...); Failure(checks) != nil {
			return checks, nil
		}
	}
	if checks = append(checks, libraryRules(r, w, written)); Failure(checks) != nil {
		return checks, nil
	}
	if checks = slices.Concat(checks, unbuilt(r, w, written), undefinedNames(ctx, r, w, written)); Failure(checks) != nil {
		return checks, nil
	}
	return append(checks, compliance(w, changed)), nil
}

// otherDatabase guards against a planner that recommends the SQLite skill for any SQL.
func otherDatabase(request string) bool {
	return slices.ContainsFunc([]string{"postgres", "mysql", "mariadb", "sql server", "oracle"}, func(name string) bool {
		return strings.Contains(strings.ToLower(request), name)
	})
}

// Failure returns the check that failed, or nil.
func Failure(checks []record.Check) *record.Check {
	if i := slices.IndexFunc(checks, func(c record.Check) bool { return c.Status == record.StatusFailed }); i >= 0 {
		return &checks[i]
	}
	return nil
}

func fromReport(r *run.Run, name, skill string, report syntax.Report) (checks []record.Check) {
	if len(report.Unchecked) > 0 {
		checks = append(checks, record.Check{Name: name, Skill: skill, Status: record.StatusSkipped, Detail: r.Scrub(strings.Join(report.Unchecked, "; "))})
	}
	var faults []string
	for _, finding := range report.Findings {
		faults = append(faults, r.Scrub(finding.String()))
	}
	if len(faults)+len(report.Checked) > 0 {
		checks = append(checks, verdict(name, skill, faults, strings.Join(report.Checked, ", ")))
	}
	return checks
}

func verdict(name, skill string, faults []string, passed string) record.Check {
	if len(faults) > 0 {
		return record.Check{Name: name, Skill: skill, Status: record.StatusFailed, Detail: text.Shorten(strings.Join(faults, "\n"), errorBytes)}
	}
	return record.Check{Name: name, Skill: skill, Status: record.StatusPassed, Detail: passed}
}

// importable accepts, though nothing declares them, a module that a later task is to write, and pytest.
// Whatever else happens to be installed on this machine is still a new dependency.
func importable(r *run.Run, w Work) func(language, name string) bool {
	return func(language, name string) bool {
		planned := slices.ContainsFunc(r.Record.CurrentTasks(), func(task record.Task) bool {
			return slices.ContainsFunc(task.Files, func(file string) bool {
				return slices.Contains(strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/"), name)
			})
		})
		return planned && !w.Finished || language == libraries.Python && name == "pytest"
	}
}

func libraryRules(r *run.Run, w Work, written []string) record.Check {
	rules := r.Libraries()
	faults := libraries.Check(rules, w.From, w.To, written, importable(r, w))
	if w.Finished {
		for _, name := range libraries.Unused(rules, w.To, written) {
			// A rule from the config holds for every request, also those that have no use for the library.
			if strings.Contains(strings.ToLower(r.Words()), strings.ToLower(name)) {
				faults = append(faults, fmt.Sprintf("%s is required, and nothing imports it: use it", name))
			} else {
				r.Notice("The required library %s is not imported by the change.", name)
			}
		}
	}
	return verdict(LibraryRules, "", faults, "")
}

// compliance fails a task that did not create a file that the plan gave it. Other differences from the plan
// are only noted: the planner saw outlines, and the coder saw the code.
func compliance(w Work, changed []string) record.Check {
	var faults, notes []string
	for _, file := range w.Task.Files {
		_, existed := w.From.Stat(file)
		switch {
		case slices.Contains(changed, file):
		case existed && w.Task.Kind == record.KindRevision: // its files may be a guess
		case existed:
			notes = append(notes, file+" was planned and not changed")
		default:
			faults = append(faults, file+" is in the task and was not written")
		}
	}
	for _, file := range changed {
		if !slices.Contains(w.Task.Files, file) && (!w.Task.Comment || w.Task.Approach != "") { // a thread has no plan
			notes = append(notes, file+" was changed and not planned")
		}
	}
	return verdict("plan compliance", complianceSkill, faults, strings.Join(notes, "; "))
}
