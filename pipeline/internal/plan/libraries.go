package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// This file puts the request's rules on libraries into the record, and plans the adding of new dependencies.

// askedRule is a rule of the request. sure is false where a model or a pattern may have misread it.
type askedRule struct {
	record.LibraryRule
	sure bool
}

// askedRules returns the rules that code reads, of which a later replaces an earlier, and then those that the refiner read.
func (p *planner) askedRules() (rules []askedRule) {
	about := func(name string) func(askedRule) bool {
		return func(other askedRule) bool { return strings.EqualFold(other.Name, name) }
	}
	stated, unread := libraries.Stated(p.request)
	for _, rule := range stated {
		rules = append(slices.DeleteFunc(rules, about(rule.Name)), askedRule{rule, true})
	}
	for _, where := range unread {
		p.run.Notice("Code does not enforce what stands %s: it takes up to 100 names of libraries, with commas between them.", where)
	}
	statement, said := p.run.Record.Stage1().Refinement, strings.ToLower(p.request)
	_, notes, _ := strings.Cut(said, "\n\nadded later: ")
	for i, name := range slices.Concat(statement.Prohibited, statement.Required, wording.AskedDependencies(p.request)) {
		rule, ok := libraries.Named(name, i < len(statement.Prohibited))
		if !ok || !names(said, rule.Name) || libraries.IsOwn(p.run.Base, rule.Name) {
			continue
		}
		if rule.Prohibited && names(notes, rule.Name) { // a person has taken back what the request asked for
			rules = slices.DeleteFunc(rules, func(other askedRule) bool { return about(rule.Name)(other) && !other.Prohibited })
		}
		if !strings.Contains(said, rule.MinVersion) {
			rule.MinVersion = ""
		}
		if !slices.ContainsFunc(rules, func(other askedRule) bool { return libraries.Same(other.Name, rule.Name) }) {
			rules = append(rules, askedRule{rule, i < len(statement.Prohibited)+len(statement.Required) && wording.CallsLibrary(p.request, rule.Name)})
		}
	}
	return rules
}

// names reports whether a text has a library's name, or the last part of it: people say "uuid" for github.com/google/uuid.
func names(said, library string) bool {
	last := strings.TrimRight(library[strings.LastIndexAny(library, "/:")+1:], "0123456789")
	spaced := func(s string) string { return " " + strings.Join(wording.Words(s), " ") + " " }
	return strings.Contains(spaced(said), spaced(library)) || len(last) > 1 && strings.Contains(spaced(said), spaced(last))
}

// settleLibraries sets Record.Libraries. A request adds to the settings' rules and lifts none. A new dependency waits for
// approval, unless the user's own words clearly ask for it.
func (p *planner) settleLibraries(planned []string) {
	rec, asked := p.run.Record, p.askedRules()
	earlier := rec.Libraries
	rec.Libraries = nil
	standing := p.run.Libraries()
	for _, a := range asked {
		rule := a.LibraryRule
		same := func(other libraries.Rule) bool { return libraries.Same(other.Name, rule.Name) }
		repeated := func(other libraries.Rule) bool {
			return strings.EqualFold(other.Name, rule.Name) && (rule.MinVersion == "" || strings.HasSuffix(other.MinVersion, rule.MinVersion))
		}
		switch {
		case rule.Prohibited && slices.ContainsFunc(standing.Prohibited, repeated), !rule.Prohibited && slices.ContainsFunc(standing.Required, repeated):
			continue
		case rule.Prohibited:
			rule.Overruled = slices.ContainsFunc(standing.Required, func(other libraries.Rule) bool {
				return same(other) && !libraries.IsPart(rule.Name, other.Name)
			})
		case slices.ContainsFunc(standing.Prohibited, func(other libraries.Rule) bool { return same(other) && !libraries.IsPart(other.Name, rule.Name) }):
			rule.Overruled = true
		default:
			resolved, lacking := libraries.Resolve(p.run.Base, libraries.Rule{Name: rule.Name, MinVersion: rule.MinVersion}, planned)
			rule.Name, rule.New = resolved.Name, lacking
			approved := slices.ContainsFunc(earlier, func(e record.LibraryRule) bool {
				return e.New && !e.Unapproved && same(libraries.Rule{Name: e.Name}) && e.MinVersion == rule.MinVersion
			})
			rule.Unapproved = rule.New && !approved && (rec.FromIssue() || !a.sure)
		}
		rec.Libraries = append(rec.Libraries, rule)
	}
}

// checkAddable asks about a new dependency that code cannot add. Once a person has answered, the run goes on without it.
func (p *planner) checkAddable() (stop error) {
	rec := p.run.Record
	rec.Libraries = slices.DeleteFunc(rec.Libraries, func(rule record.LibraryRule) bool {
		if !rule.New {
			return false
		}
		err := libraries.CheckAddable(p.run.Base, libraries.Rule{Name: rule.Name, MinVersion: rule.MinVersion})
		if err == nil {
			return false
		}
		reason := fmt.Sprintf("The request asks for the library %s, which the project lacks and code cannot add: %v.", rule.Name, err)
		if slices.ContainsFunc(rec.Planning, func(pass *record.Planning) bool { return pass.Blocked == reason }) {
			p.run.Notice("The library %s, which the request names, was not added.", rule.Name)
		} else {
			stop = &blocked{reason, fmt.Sprintf("What should be used for %s? Give its exact name after REQUIRED:, say how to do without it, or declare it yourself and start a new run.", rule.Name)}
		}
		return true
	})
	return stop
}

// librariesTask adds what the rules require and the branch lacks, if there is any. It runs only after any approval.
func (p *planner) librariesTask() (record.Task, bool) {
	rules := p.run.Libraries()
	for _, rule := range p.run.Record.Libraries {
		if rule.Unapproved {
			rules.Required = append(rules.Required, libraries.Rule{Name: rule.Name, MinVersion: rule.MinVersion})
		}
	}
	var names []string
	for _, rule := range libraries.Missing(rules, p.tree) {
		names = appendNew(names, rule.Bare())
	}
	task := record.Task{
		ID: "libraries", Kind: record.KindLibraries, Title: text.Line("Depend on "+strings.Join(names, ", "), 72),
		Description: fmt.Sprintf("The library rules require %s, which the project lacks.", strings.Join(names, ", ")),
	}
	if p.run.Record.Result(task.ID) != nil {
		task.ID += fmt.Sprint(len(p.run.Record.Planning))
	}
	return task, len(names) > 0
}
