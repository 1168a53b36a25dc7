package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/changelog"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// This file finds the docs, type stubs and examples that a change to some code may outdate.

var (
	stubFile    = lazy.MustCompile(`\.(pyi|d\.[cm]?ts|rbs)$`)
	exampleFile = lazy.MustCompile(`(?i)(^|/)_?(examples?|samples?|demos?)/`)
	docFolder   = lazy.MustCompile(`^docs?/.*\.txt$`)
	// notKept is text that nobody brings up to date: old releases' notes, and other people's files.
	notKept = lazy.MustCompile(`(?i)(^|/)(releases?|changelog\.d|node_modules|vendor|testdata|\.github|licen[sc]e\w*|code_of_conduct|conduct)[/.]`)
)

// The kinds of companion, in the order that they are shown, and how many of each are.
const stub, doc, example, noCompanion = 0, 1, 2, 3

var mostCompanions = [noCompanion]int{stub: 2, doc: 4, example: 2}

func companionKind(file string) int {
	switch {
	case notKept.MatchString(file) || changelog.Is(file):
	case stubFile.MatchString(file):
		return stub
	case lang.Of(file).Use == source.Prose || docFolder.MatchString(file):
		return doc
	case exampleFile.MatchString(file) && lang.IsProgram(file) && !strings.Contains(file, "src/main/"):
		return example
	}
	return noCompanion
}

// Companions lists the docs, stubs and examples that have some names or phrases, each with one such line. A name counts
// for more the earlier it comes, and the fewer files have it. Files that the model has seen whole are left out.
func (r *Reader) Companions(sought []string, tokens int) string {
	scores, lines, best := map[string]float64{}, map[string]match{}, map[string]float64{}
	for n, name := range sought[:min(len(sought), 2*mostSought)] {
		phrase, mostHolders := strings.Contains(name, " "), 25 // a name in more files is a common word
		if strings.HasPrefix(name, "__") {
			continue
		} else if !phrase && !notAWord.MatchString(name) {
			mostHolders = 8
		}
		entries := slices.DeleteFunc(slices.Clone(r.index.candidates(r.Tree, name)), func(e repofs.Entry) bool {
			return companionKind(e.Path) == noCompanion || r.SawWhole(e.Path)
		})
		matches := slices.DeleteFunc(inParallel(entries, func(e repofs.Entry) match {
			content, _ := readText(r.Tree, e) // what is not text has no lines
			return match{e.Path, hitsIn(content, name, !phrase, phrase)}
		}), func(m match) bool { return len(m.hits) == 0 })
		for _, m := range matches {
			if len(matches) > mostHolders && companionKind(m.path) != stub {
				continue
			}
			worth := (1 + float64(min(len(m.hits), 5))/5) / float64((2+len(matches))*(4+n))
			if scores[m.path] += worth; worth > best[m.path] {
				best[m.path], lines[m.path] = worth, match{m.path, m.hits[:1]}
			}
		}
	}
	var taken [noCompanion]int
	var shown string
	for _, file := range slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(companionKind(a)-companionKind(b), cmp.Compare(scores[b], scores[a]), strings.Compare(a, b))
	}) {
		kind := companionKind(file)
		if line := r.listHits(lines[file], 1); taken[kind] < mostCompanions[kind] && text.Tokens(shown+line) <= tokens {
			shown += line
			taken[kind]++
		}
	}
	return shown
}
