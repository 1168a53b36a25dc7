package skill

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/skills"
)

const (
	// leastSection is the fewest tokens for which the start of a section is worth showing.
	leastSection = 60
	maxSamples   = 40
	sampleBytes  = 64 << 10
)

// part is a section of a skill's instructions, or a sample: a file of its templates or examples.
type part struct {
	document
	sample bool
}

// tokens counts the blank line after a part too.
func (p part) tokens() int { return text.Tokens(p.text) + 1 }

// Instructions returns what a prompt gets of some skills, in at most tokens, and the ids of those that were cut.
// They share the budget evenly, and what a short one leaves goes to the longer ones.
func Instructions(chosen []skills.Skill, task string, tokens int) (instructions string, cut []string) {
	parts, sizes, order := make([][]part, len(chosen)), make([]int, len(chosen)), make([]int, len(chosen))
	for i, s := range chosen {
		parts[i], order[i] = append(sections(text.Clean(s.Body)), samples(s.Files)...), i
		for _, p := range parts[i] {
			sizes[i] += p.tokens()
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
	texts := make([]string, len(chosen))
	for done, i := range order {
		if share := max(tokens, 0) / (len(order) - done); sizes[i] > share {
			parts[i], cut = fit(parts[i], newQuery(task), share), append(cut, chosen[i].ID)
		}
		var kept []string
		for _, p := range parts[i] {
			kept, tokens = append(kept, p.text), tokens-p.tokens()
		}
		texts[i] = strings.Join(kept, "\n\n")
	}
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n"), cut
}

// fit keeps the opening, then the parts that best match the task, in their own order. A sample is kept whole or not at all.
func fit(parts []part, q *query, tokens int) []part {
	documents, order := make([]document, len(parts)), make([]int, len(parts))
	for i, p := range parts {
		documents[i], order[i] = p.document, i
	}
	scores := q.scores(documents)
	slices.SortStableFunc(order[1:], func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	kept := make([]part, len(parts))
	for _, i := range order {
		p, room := parts[i], tokens
		if i == 0 && len(parts) > 1 && !parts[1].sample {
			room /= 2
		}
		if p.tokens() > room {
			if p.sample || i > 0 && (scores[i] == 0 || room < leastSection) {
				continue
			}
			if p.text = start(p.text, room-1); p.text == "" || strings.TrimSpace(p.title) == p.text {
				continue
			}
		}
		kept[i], tokens = p, tokens-p.tokens()
	}
	return slices.DeleteFunc(kept, func(p part) bool { return p.text == "" })
}

var (
	heading = regexp.MustCompile(`^#{1,6}[ \t]`)
	fence   = regexp.MustCompile("^\\s*(?:(`{3,})[^`]*$|(~{3,}))")
)

// fenceAfter is the code fence that is open after line, given the one open before it.
func fenceAfter(open, line string) string {
	match := fence.FindStringSubmatch(line)
	if match == nil {
		return open
	}
	switch mark := match[1] + match[2]; {
	case open == "":
		return mark
	case strings.HasPrefix(mark, open) && strings.TrimSpace(line) == mark:
		return ""
	}
	return open
}

// sections splits Markdown at its headings. A heading with no text of its own goes with the next one.
func sections(body string) (parts []part) {
	title, open, from, at, hasText := "", "", 0, 0, false
	for line := range strings.Lines(body) {
		if open == "" && heading.MatchString(line) {
			if hasText {
				parts = append(parts, part{document: document{title, strings.TrimSpace(body[from:at])}})
				title, from, hasText = "", at, false
			}
			title += line
		} else if strings.TrimSpace(line) != "" {
			hasText = true
		}
		open, at = fenceAfter(open, line), at+len(line)
	}
	if last := strings.TrimSpace(body[from:] + "\n" + open); last != "" { // a fence left open would swallow the rest of the prompt
		parts = append(parts, part{document: document{title, last}})
	}
	return parts
}

// start is as much of s as fits. It ends at the end of a line, or else of a word, and never inside a code block.
func start(s string, tokens int) string {
	open, end, at, used := "", 0, 0, 0
	for line := range strings.Lines(s) {
		if used+text.Tokens(line) > tokens {
			if open == "" && fenceAfter("", line) == "" && used < tokens/2 {
				return strings.TrimSpace(s[:end] + firstWords(line, tokens-used))
			}
			break
		}
		at, used = at+len(line), used+text.Tokens(line)
		if open = fenceAfter(open, line); open == "" {
			end = at
		}
	}
	return strings.TrimSpace(s[:end])
}

func firstWords(line string, tokens int) string {
	runes := []rune(line)
	n := sort.Search(len(runes), func(n int) bool { return text.Tokens(string(runes[:n+1])) > tokens })
	words := string(runes[:n])
	if i := strings.LastIndexByte(words, ' '); i > 0 {
		return words[:i]
	}
	return words
}

// samples reads the text files of templates/ and examples/. No path stands alone above one, since that is the form of a reply.
func samples(files fs.FS) (parts []part) {
	if files == nil {
		return nil
	}
	for _, kind := range []struct{ dir, label string }{{"templates", "A template to fill in"}, {"examples", "An example to follow"}} {
		seen := 0
		_ = fs.WalkDir(files, kind.dir, func(name string, entry fs.DirEntry, err error) error { // most skills have no such folder
			if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				return nil //nolint:nilerr // what cannot be read is left out
			}
			if seen++; seen > maxSamples {
				return fs.SkipAll
			}
			data, _ := repofs.ReadSmall(files, name, sampleBytes)
			if content, ok := text.Decode(data); ok && strings.TrimSpace(content) != "" {
				label := kind.label + " (" + text.Line(path.Base(name), 60) + "):\n"
				parts = append(parts, part{document{name[len(kind.dir):], label + text.Fence("", text.Clean(content))}, true})
			}
			return nil
		})
	}
	return parts
}
