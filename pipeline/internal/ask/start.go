package ask

import (
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/project"
)

// system is the same for every role, so that the server reads the start of a run's prompts only once.
const system = "You are a careful programmer. Do what the last section of the message says, and reply with nothing else."

// RuleTokens is the budget for AGENTS.md and its siblings.
const RuleTokens = 700

// start is the text that all calls share: the repository, then the request. Nothing in it changes during a run.
func (a *Asker) start() string {
	var about []string
	if context := a.run.Record.Context; context != nil {
		about = append(about, context.Project)
	}
	about = append(about, project.Rules(a.run.Base, nil, RuleTokens).Text, a.run.Settings.Notes, a.run.StandingLibraries().Prompt())
	return Section("Repository", about...) + Section("Request", a.run.Words())
}

// TestCommands says how the tests run, for the calls that plan or write tests. In the shared start,
// a small refiner takes the command for the scope.
func (a *Asker) TestCommands() string {
	commands := a.run.Record.Context.Commands
	if len(commands) == 0 {
		return ""
	}
	return "Tests run with: " + text.Line(strings.Join(commands, "; "), 300)
}

// Section is one headed part of a prompt. It is empty if all its parts are. The heading is bold because
// a "#" line is also a comment in Python, and a small model then copies the prompt into its code.
func Section(heading string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.Trim(part, "\n"); strings.TrimSpace(part) != "" {
			kept = append(kept, part)
		}
	}
	if len(kept) == 0 {
		return ""
	}
	return "**" + heading + "**\n" + strings.Join(kept, "\n") + "\n\n"
}

// List is one line an item.
func List(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}

// Statement is a refinement as prompts show it.
func Statement(r record.Refinement) string {
	lines := []string{"Objective: " + r.CoreObjective}
	for i, items := range [][]string{r.ScopeIn, r.ScopeOut, r.Constraints, r.Assumptions} {
		if len(items) > 0 {
			label := []string{"In scope", "Out of scope", "Constraints", "Assumptions"}[i]
			lines = append(lines, label+": "+strings.ReplaceAll(strings.Join(items, "; "), ".; ", "; "))
		}
	}
	return strings.Join(lines, "\n")
}

// Brief is what the planner and every task are told of stage 1: the statement, and a new program's design.
func Brief(r *record.Record) string {
	if r.Stage1().Direct {
		return ""
	}
	brief := Statement(*r.Stage1().Refinement)
	if design := r.Design(); design != nil {
		brief += "\nDesign:\n" + List(design.Lines())
	}
	return brief
}
