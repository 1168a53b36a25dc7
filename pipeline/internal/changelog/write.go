package changelog

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// kinds tells the headings, and the names of fragments, that each kind of entry goes under.
var kinds = map[string]*lazy.Regexp{
	record.EntryFixed:   lazy.MustCompile(`(?i)fix|bug|patch`),
	record.EntryAdded:   lazy.MustCompile(`(?i)\badd|feat|\bnew\b|enhancement|minor`),
	record.EntryChanged: lazy.MustCompile(`(?i)^\W*(other )?change|improve|\bother\b|misc|patch`),
}

// Write returns the change that adds an entry to a tree. issue may be 0. ok is false if the changelog is gone, or is not
// UTF-8 with one kind of line end.
func Write(habit record.Changelog, tree repofs.Tree, entry record.Entry, issue int) (change repofs.Change, ok bool) {
	if kinds[entry.Kind] == nil || strings.Trim(entry.Text, ". ") == "" {
		return change, false
	}
	if len(habit.Fragments) > 0 {
		return fragment(habit.Fragments, tree, entry, issue), true
	}
	data, err := tree.Read(habit.File)
	content, exact := text.Decode(data)
	if err != nil || !exact || !utf8.Valid(data) {
		return change, false
	}
	at, added := parse(content).place(entry, issue, path.Ext(habit.File) == ".rst")
	eol := "\n"
	if first, _, _ := bytes.Cut(data, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		eol = "\r\n"
	}
	rest, hasMark := bytes.CutPrefix(data, []byte("\uFEFF"))
	lines := slices.Collect(strings.Lines(string(rest)))
	if len(lines) != strings.Count(strings.TrimSuffix(content, "\n"), "\n")+1 {
		return change, false
	}
	if at == len(lines) && !strings.HasSuffix(lines[at-1], "\n") {
		lines[at-1] += eol
	}
	whole := map[bool]string{true: "\uFEFF"}[hasMark] + strings.Join(slices.Insert(lines, at, strings.Join(added, eol)+eol), "")
	return repofs.Change{Path: habit.File, Data: []byte(whole)}, true
}

// place returns the lines to add, and the line that they go before. No line that is there changes.
func (d document) place(entry record.Entry, issue int, rst bool) (at int, added []string) {
	var latest []string
	for _, e := range d.entries[:min(len(d.entries), samples)] {
		latest = append(latest, strings.Join(d.lines[e.from:e.to], "\n"))
	}
	added = learn(latest, rst).write(entry.Text, issue)
	from, to, found := d.open()
	switch {
	case !found && len(d.releases) > 0:
		first := d.releases[0]
		return first.line, slices.Concat(d.like(first, "Unreleased"), d.newGroup(entry.Kind), added, []string{""})
	case !found && len(d.entries) > 0:
		return d.entries[0].from, added
	case !found:
		return len(d.lines), append([]string{""}, added...)
	}
	groups := slices.DeleteFunc(slices.Clone(d.groups), func(g heading) bool { return g.line < from || g.line >= to })
	own := slices.IndexFunc(groups, func(g heading) bool { return kinds[entry.Kind].MatchString(g.title) })
	if own >= 0 {
		if from = groups[own].end; own+1 < len(groups) {
			to = groups[own+1].line
		}
	} else if len(groups) > 0 {
		return groups[0].line, slices.Concat(d.newGroup(entry.Kind), added, []string{""})
	}
	if others := d.entriesIn(from, to); len(others) > 0 {
		if len(d.entries) > 1 && d.skipBlank(d.entries[0].to) == d.entries[1].from && d.entries[0].to < d.entries[1].from {
			added = append([]string{""}, added...)
		}
		return others[len(others)-1].to, added
	}
	if own < 0 {
		added = append(d.newGroup(entry.Kind), added...)
	}
	for to > from && (strings.TrimSpace(d.lines[to-1]) == "" || linkDefinition.MatchString(d.lines[to-1])) {
		to--
	}
	if to < len(d.lines) && strings.TrimSpace(d.lines[to]) != "" {
		added = append(added, "")
	}
	return to, append([]string{""}, added...)
}

var linkDefinition = lazy.MustCompile(`^(\[[^\]]+\]: |\.\. _)`)

// like returns a heading in the form of another, with a blank line after it if that has one.
func (d document) like(h heading, title string) []string {
	line := d.lines[h.line]
	if strings.HasPrefix(h.title, "[") {
		title = "[" + title + "]"
	}
	lines := []string{line[:len(line)-len(strings.TrimLeft(line, "# "))] + title}
	if h.end > h.line+1 {
		lines = append(lines, strings.Repeat(d.lines[h.line+1][:1], utf8.RuneCountInString(title)))
	}
	if d.skipBlank(h.end) > h.end {
		lines = append(lines, "")
	}
	return lines
}

// newGroup returns the heading that entries of a kind go under, or nothing if the latest releases have no such headings.
func (d document) newGroup(kind string) []string {
	if len(d.groups) == 0 || len(d.releases) > 3 && d.groups[0].line > d.releases[3].line {
		return nil
	}
	if i := slices.IndexFunc(d.groups, func(g heading) bool { return kinds[kind].MatchString(g.title) }); i >= 0 {
		return d.like(d.groups[i], d.groups[i].title)
	}
	title, first := strings.ToUpper(kind[:1])+kind[1:], d.groups[0]
	if strings.HasSuffix(strings.TrimRight(first.title, "*"), ":") {
		title += ":"
	}
	if strings.HasPrefix(first.title, "**") {
		title = "**" + title + "**"
	}
	return d.like(first, title)
}

var bump = lazy.MustCompile(`\b(major|minor|patch)\b`)

// splitFragment divides a fragment into its front matter, where Changesets names the packages, and its text.
func splitFragment(content string) (header, body string) {
	if header, body, found := text.FrontMatter(content); found {
		return strings.TrimSpace(header), strings.TrimSpace(body)
	}
	return "", strings.TrimSpace(content)
}

// onePackage reports whether fragments all have the same front matter, so that a new one may have it too.
func onePackage(fragments []record.Fragment) bool {
	packages := func(f record.Fragment) string {
		header, _ := splitFragment(f.Text)
		return bump.ReplaceAllString(header, "")
	}
	return !slices.ContainsFunc(fragments, func(f record.Fragment) bool { return packages(f) != packages(fragments[0]) })
}

// fragment is a new file, named as earlier ones are: ISSUE.KIND.EXT, or with the entry's first words for the issue.
func fragment(earlier []record.Fragment, tree repofs.Tree, entry record.Entry, issue int) repofs.Change {
	var bodies []string
	for _, f := range earlier {
		_, body := splitFragment(f.Text)
		bodies = append(bodies, body)
	}
	ending := func(f record.Fragment) string { _, rest, _ := strings.Cut(path.Base(f.Path), "."); return rest }
	first, suffix := earlier[0], ending(earlier[0])
	if i := slices.IndexFunc(earlier, func(f record.Fragment) bool { return kinds[entry.Kind].MatchString(ending(f)) }); i >= 0 {
		suffix = ending(earlier[i])
	} else if kind, rest, _ := strings.Cut(suffix, "."); !slices.Contains([]string{"md", "rst", "txt"}, kind) { // towncrier's own names
		suffix = strings.TrimSuffix(map[string]string{record.EntryFixed: "bugfix", record.EntryAdded: "feature", record.EntryChanged: "misc"}[entry.Kind]+"."+rest, ".")
	}
	words := wording.Words(entry.Text)
	stem := strings.Join(words[:min(len(words), 5)], "-")
	if numbered := strings.ContainsAny(path.Base(first.Path)[:1], "+0123456789"); numbered && issue != 0 {
		stem = fmt.Sprint(issue)
	} else if numbered {
		stem = "+" + stem
	}
	file := path.Join(path.Dir(first.Path), stem+"."+suffix)
	content := strings.Join(learn(bodies, path.Ext(file) == ".rst").write(entry.Text, issue), "\n") + "\n"
	if old, err := tree.Read(file); err == nil { // the issue has had a change before
		content = strings.TrimRight(string(old), "\r\n") + "\n" + content
	} else if header, _ := splitFragment(first.Text); header != "" {
		content = "---\n" + bump.ReplaceAllString(header, map[bool]string{true: "minor", false: "patch"}[entry.Kind == record.EntryAdded]) + "\n---\n\n" + content
	}
	return repofs.Change{Path: file, Data: []byte(content)}
}
