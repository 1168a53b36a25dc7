package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/prompt"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/pipeline/internal/view"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// This file is the planner's first message.

const lookUps = "- look_ups: [] if you know which files change. Read no code to work out the edits: the programmer does that. " +
	"Else what to see, with no tasks yet: READ a path, or a path and a name; FIND a text; USES a name; LIST a folder."

// share is the tokens for one file, as the coder has them.
func (p *planner) share() int { return prompt.FileShare(p.run.Settings.Limits.FileTokens, p.small) }

// open writes the first message. It starts as the critic's does, and the coder's starts as it does.
func (p *planner) open(ctx context.Context) error {
	profile, err := p.asker.Profile(ctx, p.talk)
	if err != nil {
		return err
	}
	room, _, err := p.asker.Room(ctx, p.talk)
	if err != nil {
		return err
	}
	p.small = profile.Small
	best := view.Main(p.run.Record.Context.Located)
	var offered []string
	for _, s := range p.offered() {
		offered = append(offered, describe(s))
	}
	job := p.job()
	p.talk.Prompt = prompt.Lay(room*3/4-text.Tokens(job+lookUps),
		prompt.Part{Heading: prompt.StatementHeading, Text: ask.Brief(p.run.Record)},
		prompt.Part{Heading: prompt.CodeHeading, Fill: func(room int) string { return p.reader.Glance(best, p.query, p.share(), room*3/4) }},
		prompt.Part{Heading: "Other files that may matter, best first", Fill: func(room int) string { return p.otherFiles(best, room) }},
		prompt.Part{Heading: prompt.CallersHeading, Fill: func(room int) string { return p.callers(best, room) }},
		prompt.Part{Heading: "Docs, stubs and examples that name it: plan those that the change outdates", Fill: func(room int) string { return p.companions(best, room) }},
		prompt.Part{Heading: "The changelog's top", Text: p.changelogTop()},
		prompt.Part{Heading: "Done so far", Text: p.doneSoFar()},
		prompt.Part{Heading: "Tests", Text: p.asker.TestCommands()},
		prompt.Part{Heading: "Tests that fail now", Text: p.failures()},
		prompt.Part{Heading: "Skills", Text: ask.List(offered)},
		prompt.Part{Heading: "How plans are made here", Text: p.guidance(room)},
	)
	if p.lookTurns() > 0 {
		job += "\n" + lookUps
	}
	p.talk.Prompt += ask.Section("Your job", job)
	return nil
}

// otherFiles shows the short ones whole, and names the others with their best-matching definitions.
func (p *planner) otherFiles(best string, room int) string {
	files := appendNew(slices.DeleteFunc(slices.Clone(p.spelled), func(file string) bool { return !p.exists(file) }), p.located...)
	if p.revision || len(p.run.Record.Results) > 0 {
		for _, file := range p.run.Record.Files[:min(len(p.run.Record.Files), taskFiles)] {
			if p.exists(file.Path) {
				files = appendNew(files, file.Path)
			}
		}
	}
	if test := p.reader.NearestTest(best, p.located); test != "" {
		files = appendNew(files, test)
	}
	var shown string
	var named []string
	for _, file := range files {
		block := ""
		if !p.faint(file) && file != best {
			block = p.reader.Whole(file, min(p.run.Settings.Limits.FileTokens/16, room/2-text.Tokens(shown)))
		}
		if shown += block; block == "" && !slices.Contains(p.reader.Shown(), file) {
			named = append(named, file)
		}
	}
	const described = 5 // of the others, the path is enough
	first := min(len(named), described)
	return shown + strings.Join(append([]string{p.reader.Briefly(named[:first], p.query, p.share()/120)}, named[first:]...), "\n")
}

// callers lists the code, tests and docs that use what the request names or, if it names nothing, what it matches best.
func (p *planner) callers(best string, room int) string {
	defs := p.reader.NamedIn(p.reader.Homes(p.query, []string{best}), p.query)
	tokens := p.run.Settings.Limits.FileTokens / 6
	if len(defs) == 0 {
		defs, tokens = p.reader.BestIn(best, p.query), tokens/2
	}
	return p.reader.Callers(defs, nil, min(room, tokens))
}

// companions looks for the definitions that the request names or matches best, its title's phrases, the types that
// hold those definitions, and its other names.
func (p *planner) companions(best string, room int) string {
	var sought, owners []string
	for _, def := range slices.Concat(p.reader.NamedIn(p.reader.Homes(p.query, []string{best}), p.query),
		p.reader.BestIn(best, p.query), p.reader.NamedIn([]string{best}, p.query.WithCapitals(p.request))) {
		parts := strings.Split(def.Name, ".")
		sought, owners = appendNew(sought, parts[len(parts)-1]), appendNew(owners, parts[0])
	}
	sought = appendNew(sought, slices.Concat(wording.Phrases(p.request), owners, p.query.RareNames())...)
	return p.reader.Companions(sought, min(room, p.share()/8))
}

// doneSoFar tells a planner that comes late what is on the branch.
func (p *planner) doneSoFar() string {
	var lines []string
	for _, task := range p.run.Record.Tasks() {
		switch result := p.run.Record.Result(task.ID); {
		case result != nil:
			said := strings.TrimSuffix(fmt.Sprintf("%s (%s): %s, %s", task.Title, strings.Join(task.Files, ", "), result.Status, result.Reason), ", ")
			lines = append(lines, text.Line(said, 700))
		case !p.revision:
			lines = append(lines, text.Line(task.Title, 100)+": not started")
		}
	}
	return ask.List(lines[max(len(lines)-p.run.Settings.Limits.Tasks-2, 0):])
}

func (p *planner) failures() string {
	failing := p.failing()
	detail := text.Shorten(p.run.Record.Baseline.Explain(failing), 800)
	if p.run.Settings.Test != "" && len(p.run.Record.Results) == 0 {
		detail = text.Shorten(p.run.Record.Baseline.Detail, 800)
	}
	unexplained := slices.DeleteFunc(failing, func(id string) bool { return strings.Contains("\n"+detail, "\n"+id+" failed") })
	return strings.TrimSpace(ask.List(unexplained) + "\n" + detail)
}

func (p *planner) job() string {
	job := p.run.Instructions(skill.Planner)
	if p.isNewProject() {
		job += "\n" + designJob
	}
	if p.wantsEntry() {
		job += "\n" + entryJob
	}
	if len(p.failing()) > 0 {
		job += "\n- must_pass: the failing tests that this request must fix, or []."
	}
	if s := p.run.Settings; !p.small && s.WriteTests != settings.Never && s.Test == "" && slices.ContainsFunc(p.located, lang.IsTest) {
		job += "\n- A task that changes behaviour also has the existing file where its test belongs, and docs that it outdates."
	}
	switch {
	case p.revision:
		return "The work above is on the branch. Plan only this follow-up, as one task:\n" + text.Fence("", p.request) + "\n" + job
	case slices.ContainsFunc(p.run.Record.Planning, func(pass *record.Planning) bool { return pass.Stopped != "" }):
		return "A task could not be done as planned. The code above holds what is done so far. Plan only the rest, in a way that avoids its reason.\n" + job
	}
	return job
}
