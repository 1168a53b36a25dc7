package run

import (
	"path"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// This file is the request as a run reads it. The record keeps it as it was written.

// shortened spares every prompt the work of shortening the same logs again.
type shortened struct {
	mu           sync.Mutex
	whole, short string
	left         int
}

// Words is everything that people have said: the request, then their notes. Long pasted logs are shortened.
func (r *Run) Words() string {
	words, _ := r.shortWords()
	return words
}

func (r *Run) shortWords() (words string, linesLeftOut int) {
	words = r.Record.Request.Text + r.Record.Notes()
	s := &r.shortened
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.whole != words {
		s.whole = words
		s.short, s.left = wording.ShortenLogs(words)
	}
	return s.short, s.left
}

// Asked is Words and the follow-up requests.
func (r *Run) Asked() string {
	said := r.Words()
	for _, task := range r.Record.FollowUps() {
		prose, _, _ := strings.Cut(task.Description, "```") // what is fenced is a log or code, and asks for nothing
		said += "\n\n" + prose
	}
	return said
}

// NoteUnread tells of the parts of the request that no model sees.
func (r *Run) NoteUnread() {
	words, left := r.shortWords()
	if left > 0 {
		r.Notice("The log in the request was shortened for the model, by %s. Its errors were kept first.", text.Count(left, "line"))
	}
	if wording.ReadGist(words, "").Pictures {
		r.Notice("The pictures in the request were not read.")
	}
}

// Vague reports whether people's words give nothing to go on, and returns what the request says.
func (r *Run) Vague() (bool, wording.Gist) {
	gist, answers := wording.ReadGist(r.Record.Request.Text, r.issueTemplates()), ""
	for _, pass := range r.Record.Planning {
		answers += wording.ReadGist(pass.Note, "").Text + "\n"
	}
	said := gist.Text + "\n" + answers
	thin := gist.Thin() && strings.TrimSpace(answers) == ""
	return !wording.AboutFailingTests(said) && (thin || wording.Vague(said, len(r.Record.Context.Located) > 0)), gist
}

var issueTemplate = lazy.MustCompile(`(?i)^(\.github/|\.gitea/|\.forgejo/|docs/)?issue_template[./]`)

func (r *Run) issueTemplates() (all string) {
	entries, _ := r.Base.Files() // the listing succeeded when the files were located
	for _, entry := range entries {
		if path.Ext(entry.Path) == ".md" && issueTemplate.MatchString(entry.Path) {
			data, _ := r.Base.Read(entry.Path) // one that cannot be read has no lines
			content, _ := text.Decode(data)
			all += content + "\n"
		}
	}
	return all
}
