package record

import (
	"cmp"
	"strings"

	"github.com/pullwright/pullwright/internal/convention"
)

// Change describes a part of the run, or all of it, for a template. Where its own title and files show no
// type, it has that of the request.
func (r *Record) Change(title string, files []File) convention.Change {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	change := convention.Change{
		Title: title, Issue: r.Request.Issue, Run: r.RunID, Style: r.Style, Files: paths,
		Type: cmp.Or(convention.TypeOf(title, paths), convention.TypeOf(r.Request.Title, nil), convention.Feature),
	}
	if r.Forge != nil {
		change.Issue = r.Forge.Issue
	}
	return change
}

// FromIssue reports whether the request is an issue's text, which anyone may have written.
func (r *Record) FromIssue() bool {
	return r.Request.Issue != 0 || r.Forge != nil && r.Forge.Issue != 0
}

// Edits says what was done to a file, such as "change f; add g, h". list joins names. Without definitions it is empty.
func (d Definitions) Edits(list func([]string) string) string {
	var parts []string
	for i, names := range [][]string{d.Changed, d.Added, d.Removed} {
		if len(names) > 0 {
			parts = append(parts, []string{"change ", "add ", "remove "}[i]+list(names))
		}
	}
	return strings.Join(parts, "; ")
}

// Edits is the same for any of the run's files, the changelog too.
func (r *Record) Edits(f File, list func([]string) string) string {
	if r.Changelog.Holds(f.Path) && f.Removed == 0 {
		return "add an entry"
	}
	return f.Definitions.Edits(list)
}

// Retold is the request with all that people have added to it, for another run.
func (r *Record) Retold() Request {
	request := Request{Title: r.Request.Title, Text: r.Request.Text, Issue: r.Request.Issue}
	request.Text += r.Notes()
	for _, task := range r.FollowUps() {
		// What is fenced is a log or code of the old branch, and would count as a person's own words.
		prose, _, _ := strings.Cut(task.Description, "```")
		if note := "\n\nAdded later: " + strings.TrimSpace(prose); !strings.Contains(request.Text, note) {
			request.Text += note
		}
	}
	return request
}
