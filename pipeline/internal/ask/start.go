package ask

import (
	"context"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/project"
)

// system is the same for every role, so that the server reads the start of a run's prompts only once.
const system = "You are a careful programmer. Do what the last section of the message says, and reply with nothing else."

const (
	// templateTokens is for the chat template's own marks.
	templateTokens = 48
	// leastRoom is what the roles' instructions and a small file need after the shared start.
	leastRoom = 900
	// RuleTokens is the budget for AGENTS.md and its siblings.
	RuleTokens = 700
)

// start is the text that all calls share: the repository, then the request.
func (a *Asker) start() string {
	var about []string
	if context := a.run.Record.Context; context != nil {
		about = append(about, context.Project)
	}
	about = append(about, project.Rules(a.run.Base, nil, RuleTokens).Text, a.run.Settings.Notes, a.run.Libraries().Prompt())
	return Section("Repository", about...) + Section("Request", a.run.Words())
}

// Room returns how many more tokens q's prompt may take, and the cap on its reply.
func (a *Asker) Room(ctx context.Context, q Question) (room, reply int, err error) {
	window, err := a.server.Window(ctx, a.Model(q))
	if err != nil {
		return 0, 0, err
	}
	reply = min(a.run.Settings.Limits.ReplyTokens, window/4)
	if q.Role != settings.RoleCoder {
		reply = min(a.run.Settings.Limits.DataTokens, window/6)
	}
	return window - reply - templateTokens - text.Tokens(system+a.start()+q.Prompt+q.Begun), reply, nil
}

// CheckFits fails if the request leaves some role's model no room to work in.
func (a *Asker) CheckFits(ctx context.Context) error {
	for _, role := range []settings.Role{settings.RoleCoder, settings.RoleRefiner, settings.RoleCritic, settings.RolePlanner} {
		q := Question{Role: role}
		room, _, err := a.Room(ctx, q)
		if err != nil {
			return err
		}
		if room < leastRoom {
			size := text.Tokens(a.run.Words())
			return fmt.Errorf("the request is about %d tokens, and the context of %s has room for %d: "+
				"shorten or split the request, raise limits.context_tokens, or choose a model with a longer context",
				size, a.Model(q), max(size+room-leastRoom, 0))
		}
	}
	return nil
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
func Statement(r audit.Refinement) string {
	lines := []string{"Objective: " + r.CoreObjective}
	for i, items := range [][]string{r.ScopeIn, r.ScopeOut, r.Constraints, r.Assumptions} {
		if len(items) > 0 {
			label := []string{"In scope", "Out of scope", "Constraints", "Assumptions"}[i]
			lines = append(lines, label+": "+strings.ReplaceAll(strings.Join(items, "; "), ".; ", "; "))
		}
	}
	return strings.Join(lines, "\n")
}
