package plan

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/changelog"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// This file gets the words of the changelog's entry. Code writes it, in the file's style, with the first code.

const noEntry = "none"

const entryJob = "- changelog: kind (none if users would notice nothing) and entry, one sentence for users, worded as those above, with no issue number or name. Code adds it: plan no task for it."

var entrySchema = ask.Object(
	ask.Field{Name: "kind", Schema: ask.Enum(record.EntryFixed, record.EntryAdded, record.EntryChanged, noEntry)},
	ask.Field{Name: "entry", Schema: ask.String()},
)

// wantsEntry reports whether the repository's changes carry an entry, and this run may write one.
func (p *planner) wantsEntry() bool {
	habit := p.run.Record.Changelog
	return habit != nil && !p.revision && p.run.CheckPath(p.run.Base, habit.File) == nil
}

func (p *planner) changelogTop() string {
	if !p.wantsEntry() {
		return ""
	}
	return changelog.Top(*p.run.Record.Changelog, p.tree)
}

func readEntry(raw json.RawMessage) *record.Entry {
	var said struct{ Kind, Entry string }
	if json.Unmarshal(raw, &said) != nil && json.Unmarshal(raw, &said.Entry) != nil {
		return nil
	}
	return &record.Entry{Kind: said.Kind, Text: said.Entry}
}

// entry checks the planner's entry. Without a usable one, a fix or a feature gets the title of its first task with code.
func (p *planner) entry(plan *record.Plan) *record.Entry {
	said := cmp.Or(plan.Entry, &record.Entry{})
	if !p.wantsEntry() || said.Kind == noEntry {
		return nil
	}
	task := plan.Tasks[max(slices.IndexFunc(plan.Tasks, func(t record.Task) bool { return slices.ContainsFunc(t.Files, changelog.IsCode) }), 0)]
	kind := map[string]string{"fix": record.EntryFixed, convention.Feature: record.EntryAdded, "perf": record.EntryChanged}[p.run.Record.Change(task.Title, nil).Type]
	entry := record.Entry{Kind: said.Kind, Text: wording.Account(changelog.Bare(said.Text), "", 2)}
	if entry.Text == "" && kind != "" {
		entry.Text = wording.Account(changelog.Bare(task.Title), "", 1)
	}
	if !slices.Contains([]string{record.EntryFixed, record.EntryAdded, record.EntryChanged}, entry.Kind) {
		entry.Kind = cmp.Or(kind, record.EntryChanged)
	}
	if entry.Text == "" {
		return nil
	}
	return &entry
}
