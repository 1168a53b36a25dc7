package report

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

func filesGist(r *record.Record) string {
	added, removed := 0, 0
	for _, f := range r.Files {
		added, removed = added+f.Added, removed+f.Removed
	}
	return fmt.Sprintf("%s, +%d −%d", text.Count(len(r.Files), "file"), added, removed)
}

// highlighted is an extension that can name a fence's language. Longer ones, such as "mermaid", may be drawn instead.
var highlighted = regexp.MustCompile(`^[a-z]{1,4}$`)

// files is the final code: new files whole, and changed ones as diffs.
func files(p *page, r *record.Record) {
	if len(r.Files) == 0 {
		p.paragraph("None.")
		return
	}
	var rows [][]string
	for _, f := range r.Files {
		note := f.Flag
		if note == record.FlagEditedTest && f.Removed == 0 {
			note = record.FlagNewTest
		}
		rows = append(rows, []string{code(f.Path), plain(f.Status), fmt.Sprintf("+%d −%d", f.Added, f.Removed), f.Definitions.Edits(codes), plain(note)})
	}
	p.table([]string{"File", "Change", "Lines", "Definitions", "Note"}, rows)
	for _, f := range r.Files {
		language := "diff"
		if f.Status == "added" {
			if language = strings.TrimPrefix(path.Ext(f.Path), "."); !highlighted.MatchString(language) || language == "math" || language == "stl" {
				language = "text"
			}
		}
		if f.Code != "" {
			p.paragraph("%s", code(f.Path))
			p.fence(language, f.Code)
		}
	}
}
