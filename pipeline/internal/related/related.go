// Package related ranks a repository's test files by how much they bear on a change. It reads text and runs nothing.
//
// A test file bears on a change if it is named after a changed file, imports one, or uses the names that the change
// touches. Each sign counts for less, the more test files show it.
package related

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// Change is what the tests are ranked for: files, and names with how much each counts, from 0 to 1.
type Change struct {
	Files []string
	Names map[string]float64
}

// Test is a test file, and how much it bears on the change. A Score of zero means no sign at all.
type Test struct {
	Path  string
	Bytes int
	Score float64
}

// The weights of the signs, before their rarity counts.
const (
	changedItself = 1000
	namedAfter    = 6
	imports       = 3
	uses          = 2
	sharesWord    = 1
	liesNear      = 1
)

// The weights of names: of a definition that changed, of one around it, and of any other name on a changed line.
const (
	ownName       = 1.0
	enclosingName = 0.5
	otherName     = 0.25
)

// Between describes the change to these files from one tree to another.
func Between(from, to repofs.Tree, files []string) Change {
	c := Change{Files: files, Names: map[string]float64{}}
	for _, file := range files {
		if lang.IsTest(file) {
			continue
		}
		before, _ := from.Read(file) // a side that lacks the file has no lines
		after, _ := to.Read(file)
		c.addNames(file, before, after)
		c.addNames(file, after, before)
	}
	return c
}

// addNames takes the names on and around the lines of src that other lacks.
func (c Change) addNames(file string, src, other []byte) {
	add := func(name string, weight float64) {
		if len(name) > 2 {
			c.Names[name] = max(c.Names[name], weight)
		}
	}
	inOther := map[string]int{}
	for line := range bytes.Lines(other) {
		inOther[string(line)]++
	}
	var changed []int
	number := 0
	for line := range bytes.Lines(src) {
		number++
		if inOther[string(line)]--; inOther[string(line)] < 0 && len(bytes.TrimSpace(line)) > 0 {
			changed = append(changed, number)
			eachWord(line, func(word []byte) { add(string(word), otherName) })
		}
	}
	for _, def := range lang.Scan(file, src) {
		if i, _ := slices.BinarySearch(changed, def.Line); i < len(changed) && changed[i] <= def.EndLine {
			parts := strings.Split(def.Name, ".")
			for _, outer := range parts[:len(parts)-1] {
				add(outer, enclosingName)
			}
			add(parts[len(parts)-1], map[bool]float64{true: enclosingName, false: ownName}[def.Kind == lang.Class])
		}
	}
}

// Asked describes a change that is yet to be made, by the files that it is likely in and the words of its request.
func Asked(files []string, request string) Change {
	c := Change{Files: files, Names: map[string]float64{}}
	eachWord([]byte(request), func(word []byte) {
		if name := string(word); strings.Contains(name, "_") || name[1:] != strings.ToLower(name[1:]) { // it looks like code
			c.Names[name] = ownName
		}
	})
	return c
}

func eachWord(text []byte, visit func(word []byte)) {
	start := -1
	for i := 0; i <= len(text); i++ {
		inWord := i < len(text) && (text[i] == '_' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' || text[i] >= '0' && text[i] <= '9')
		if inWord && start < 0 {
			start = i
		} else if !inWord && start >= 0 {
			visit(text[start:i])
			start = -1
		}
	}
}

var (
	importLine = lazy.MustCompile(`(?m)^[ \t]*(?:import|from|use|using|#include|require\w*)\b.*|\brequire\(.*|^\} from .*`)
	testAffix  = lazy.MustCompile(`^[Tt]ests?_?|[._-]?([Tt]ests?|[Ss]pec)$`)
	pathWord   = lazy.MustCompile(`[A-Z]?[a-z]{3,}`)
)

// module is the name by which a file is imported, or which a test file is named after. For one that stands for its
// folder, such as __init__.py or tests.py, that is the folder's.
func module(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if lang.IsTest(file) {
		name = testAffix.ReplaceAllString(name, "")
	}
	if slices.Contains([]string{"", "__init__", "index", "mod", "conftest"}, name) {
		return path.Base(path.Dir(file))
	}
	return name
}

func pathWords(file string) (words []string) {
	for _, word := range pathWord.FindAllString(strings.TrimSuffix(file, path.Ext(file)), -1) {
		words = append(words, strings.TrimSuffix(strings.ToLower(word), "s"))
	}
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// sign is one reason to run a test file, such as that it uses a name.
type sign struct{ kind, what string }

// Rank orders test files of a tree, those that bear most on the change first.
func Rank(tree repofs.Tree, tests []string, c Change) []Test {
	r := ranking{Change: c, weights: map[sign]float64{}}
	for name, weight := range c.Names {
		r.weights[sign{"uses", name}] = uses * weight
	}
	for _, file := range c.Files {
		r.weights[sign{"named", strings.ToLower(module(file))}] = namedAfter
		r.weights[sign{"imports", module(file)}], r.weights[sign{"imports", path.Base(path.Dir(file)) + " " + module(file)}] = imports, imports
		r.weights[sign{"near", path.Dir(file)}] = liesNear
		for _, word := range pathWords(file) {
			r.weights[sign{"word", word}] = sharesWord
		}
	}
	ranked, shown, files := make([]Test, len(tests)), make([][]sign, len(tests)), map[sign]int{}
	for i, test := range tests {
		src, _ := tree.Read(test) // one that cannot be read is ranked by its path
		ranked[i], shown[i] = Test{Path: test, Bytes: len(src)}, r.signsIn(test, src)
		for _, s := range shown[i] {
			files[s]++
		}
	}
	for i := range ranked {
		for _, s := range shown[i] {
			ranked[i].Score += r.weights[s] * math.Log(float64(len(tests)+1)/float64(files[s]))
		}
		if slices.Contains(c.Files, ranked[i].Path) {
			ranked[i].Score += changedItself
		}
	}
	slices.SortStableFunc(ranked, func(a, b Test) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Bytes-b.Bytes) })
	return ranked
}

type ranking struct {
	Change
	weights map[sign]float64
}

// signsIn lists the signs that a test file shows, each once and always in the same order.
func (r ranking) signsIn(test string, src []byte) (found []sign) {
	seen := map[sign]bool{}
	note := func(kind, what string) {
		if s := (sign{kind, what}); r.weights[s] > 0 && !seen[s] {
			seen[s], found = true, append(found, s)
		}
	}
	note("named", strings.ToLower(module(test)))
	note("near", path.Dir(test))
	note("near", path.Dir(path.Dir(test)))
	for _, word := range pathWords(test) {
		note("word", word)
	}
	eachWord(src, func(word []byte) {
		if r.Names[string(word)] > 0 {
			note("uses", string(word))
		}
	})
	for _, line := range importLine.FindAllSubmatch(src, -1) {
		previous := ""
		eachWord(line[0], func(word []byte) {
			if name := string(word); name != "import" {
				note("imports", name)
				note("imports", previous+" "+name)
				previous = name
			}
		})
	}
	return found
}

// Choose takes the first tests of a ranking that clearly bear on the change: at most so many files and, beyond the
// first, so many bytes. A changed test file is always taken.
func Choose(ranked []Test, files, size int) (chosen []string) {
	const leastScore, leastShare = 1.0, 0.2
	best := 0.0
	for _, test := range ranked {
		if test.Score >= changedItself {
			chosen = append(chosen, test.Path)
			files++
			continue
		}
		if best = max(best, test.Score); len(chosen) == files || test.Score < max(leastScore, leastShare*best) {
			break
		}
		if test.Bytes <= size || len(chosen) == 0 {
			chosen, size = append(chosen, test.Path), size-test.Bytes
		}
	}
	return chosen
}

// The most that Choose should take for a change. Bytes stand for time, which is not known before the tests have run.
const (
	MostFiles = 12
	MostBytes = 500_000
)
