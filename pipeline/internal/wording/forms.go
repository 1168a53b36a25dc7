package wording

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// This file finds what a person wrote in a request, without the form around it and the pictures in it.

var (
	picture = lazy.MustCompile(`(?i)!\[[^\]\n]*\](\([^)\n]*\)|\[[^\]\n]*\])|<(img|video)\b[^>]*>|` +
		`https?://\S+(\.(png|jpe?g|gif|webp|mov|mp4)\b|/user-attachments/assets/)\S*|https?://(i\.)?imgur\.com/\S+`)
	comment = lazy.MustCompile(`(?s)<!--.*?-->|</?(p|br|div|details|summary)\b[^>]*>`)
	// noAnswer is what a forge, or a person, puts into a field that is left empty.
	noAnswer = lazy.MustCompile(`(?i)^\W*_?(no response|no description provided|n/a)_?\W*$`)
	label    = lazy.MustCompile(`^(#{1,6}\s.*|\*\*[^*]+\*\*:?)$`)
	pledge   = lazy.MustCompile(`^[-*] \[[ xX]\] (I|I['’]\w+|This)\b`)
	speaker  = lazy.MustCompile(`^(A maintainer|The issue's author) wrote:`)
	asCode   = lazy.MustCompile("`[^`]+`|\\w\\(|\\pL_\\pL|\\w\\w\\.\\pL{1,4}\\b|\\b\\p{Ll}+\\p{Lu}\\p{Ll}\\p{Ll}")

	pointing = set(`see look looks like screenshot screenshots picture pictures image images attached attachment below above shown shows video`)
	ordering = set(`add build create write implement generate convert rename remove delete move replace support allow drop`)
)

// Gist is what a request says.
type Gist struct {
	// Text is the person's own words.
	Text string
	// Pictures is set if it has any, and Unfilled if it is a form or a template with empty fields.
	Pictures, Unfilled bool
}

// ReadGist reads a request. templates is the text of the repository's issue templates.
func ReadGist(request, templates string) (g Gist) {
	given := map[string]bool{}
	for line := range strings.Lines(templates) {
		given[strings.TrimSpace(line)] = true
	}
	g.Pictures = picture.MatchString(fenced.ReplaceAllString(request, ""))
	var own []string
	afterLabel := false
	for line := range strings.Lines(comment.ReplaceAllString(picture.ReplaceAllString(request, " "), " ")) {
		switch line = strings.TrimSpace(speaker.ReplaceAllString(line, "")); {
		case line == "", pledge.MatchString(line):
		case len(own) == 0: // the title
			own = append(own, line)
		case label.MatchString(line) && !orders(line):
			g.Unfilled, afterLabel = g.Unfilled || afterLabel, true
		case noAnswer.MatchString(line), given[line]:
			g.Unfilled = true
		default:
			own, afterLabel = append(own, line), false
		}
	}
	g.Text = strings.Join(own, "\n")
	return g
}

func orders(line string) bool {
	words := Words(line)
	return len(words) > 1 && ordering[words[0]]
}

// Thin reports whether the words that are left cannot stand in for the pictures or the empty fields: they are few, name
// nothing as code, and give no order.
func (g Gist) Thin() bool {
	const enough = 5
	telling := slices.DeleteFunc(Words(g.Text), func(w string) bool {
		return filler[w] || generic[w] || pointing[w] || strings.ContainsAny(w, "0123456789")
	})
	ordered := len(telling) > 0 && slices.ContainsFunc(strings.Split(g.Text, "\n"), orders)
	return (g.Pictures || g.Unfilled) && len(telling) < enough && !asCode.MatchString(g.Text) && !ordered
}
