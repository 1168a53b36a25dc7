package view

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// Query is what a request, a plan or an error says about code.
type Query struct {
	// Names are those that the prose writes as code, in order: in backticks, before a bracket, or in a form that no
	// ordinary word has. "Add a discount" names nothing, and "`add`" and "add()" do.
	Names []string
	// Paths are the words of the prose that may be files, in order. Places are the same for the whole text, with their lines.
	Paths  []string
	Places []Place

	// words and identifiers are all that the text holds, with their weights.
	words, identifiers map[string]float64
}

// Place is a path as a text spells it, and a line from 1, or 0.
type Place struct {
	Path string
	Line int
}

var (
	identifier  = lazy.MustCompile(`[\pL_$][\pL\pN_$]*`)
	qualified   = lazy.MustCompile(`[\pL_$][\pL\pN_$]*(?:(?:\.|::|#)[\pL_$][\pL\pN_$]*)*`)
	wordPart    = lazy.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+\pN*|\p{Lu}+\pN*`)
	notAWord    = lazy.MustCompile(`_|\$|\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}\p{Ll}|[\pL\pN]{2}(\.|::|#)\pL\pL`)
	capitalised = lazy.MustCompile(`[\p{Ll},] (\p{Lu}\pL+)\b`)
	fenced      = lazy.MustCompile("(?s)```.*?(```|$)")
	backticks   = lazy.MustCompile("`[^`\n]+`")
	address     = lazy.MustCompile(`\w+://\S+`)
	place       = lazy.MustCompile(`((?:[\w.@+\[\]-]*/)*[\w.@+-]*\w\.[A-Za-z]\w{0,9})\b(?:(?::|\(|#L|"?,? line )(\d+))?`)
)

// NewQuery reads a text. Its first line counts most.
func NewQuery(said string) Query {
	q := Query{words: map[string]float64{}, identifiers: map[string]float64{}}
	title, _, _ := strings.Cut(strings.TrimSpace(said), "\n")
	for i, part := range []string{said, title} {
		for _, name := range identifier.FindAllString(part, -1) {
			q.identifiers[name] = float64(i + 1)
		}
		for _, word := range words(part) {
			q.words[word] = float64(i + 1)
		}
	}
	for _, match := range place.FindAllStringSubmatch(said, -1) {
		line, _ := strconv.Atoi(match[2]) // 0 without one
		q.Places = append(q.Places, Place{match[1], line})
	}
	prose := fenced.ReplaceAllString(said, "\n")
	for _, match := range place.FindAllStringSubmatch(prose, -1) {
		q.Paths = appendNew(q.Paths, strings.TrimPrefix(match[1], "./"))
	}
	q.Names = codeNames(address.ReplaceAllString(prose, " "))
	return q
}

func codeNames(prose string) (names []string) {
	prose = place.ReplaceAllStringFunc(prose, func(found string) string {
		if file := place.FindStringSubmatch(found)[1]; strings.Contains(file, "/") || lang.Language(file) != "" {
			return " "
		}
		return found
	})
	quoted, seen := backticks.FindAllStringIndex(prose, -1), map[string]bool{}
	for _, at := range qualified.FindAllStringIndex(prose, -1) {
		for len(quoted) > 0 && quoted[0][1] <= at[0] {
			quoted = quoted[1:]
		}
		name := prose[at[0]:at[1]]
		if !seen[name] && (len(quoted) > 0 && quoted[0][0] < at[0] || strings.HasPrefix(prose[at[1]:], "(") || notAWord.MatchString(name)) {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// RareNames are the Names that are unlikely to stand in an unrelated text, as "r" and "False" do.
func (q Query) RareNames() []string {
	return slices.DeleteFunc(slices.Clone(q.Names), func(name string) bool { return len(name) < 6 && !notAWord.MatchString(name) })
}

// WithCapitals returns q with the capitalised words inside its sentences taken for names too, as in "the Router interface".
func (q Query) WithCapitals(said string) Query {
	q.Names = slices.Clone(q.Names)
	for _, match := range capitalised.FindAllStringSubmatch(said, -1) {
		q.Names = appendNew(q.Names, match[1])
	}
	return q
}

// Loosely returns q with every word taken for a name. That may choose what to show, and never what to change.
func (q Query) Loosely() Query {
	q.Names = slices.Sorted(maps.Keys(q.identifiers))
	return q
}

func appendNew(items []string, item string) []string {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

var commonWords = map[string]bool{"the": true, "and": true, "for": true, "that": true, "this": true, "with": true, "from": true, "not": true, "are": true, "should": true, "when": true}

// words splits text and identifiers into lower-case words, without their endings.
func words(s string) (found []string) {
	for _, word := range wordPart.FindAllString(s, -1) {
		if word = strings.ToLower(word); len(word) <= 2 || commonWords[word] {
			continue
		}
		for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
			if stem, cut := strings.CutSuffix(word, ending); cut && len(stem) >= 3 {
				word = stem
				break
			}
		}
		found = append(found, word)
	}
	return found
}

// means reports whether a path, as a text spells it, can be this file. Tools print longer paths and shorter ones.
func means(spelled, file string) bool {
	spelled = path.Clean(spelled)
	return spelled == file || strings.HasSuffix(file, "/"+spelled) || strings.HasSuffix(spelled, "/"+file)
}

// linesOf returns the lines of a file, from 0, that the query points at.
func (q Query) linesOf(f *file) (lines []int) {
	for _, p := range q.Places {
		if p.Line > 0 && p.Line <= len(f.lines) && means(p.Path, f.path) {
			lines = append(lines, p.Line-1)
		}
	}
	return lines
}
