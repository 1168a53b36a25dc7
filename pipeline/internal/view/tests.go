package view

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// NearestTest returns the existing test file where a maintainer would put a test of a file, or "": one that is named
// after it, else one that was located for the request, else the one in the nearest folder.
func (r *Reader) NearestTest(file string, located []string) string {
	entries, _ := r.Tree.Files() // as in Index.candidates
	subject, language := subjectOf(file), lang.Language(file)
	best, most := "", 0
	for _, entry := range entries {
		test := entry.Path
		if language == "" || lang.Language(test) != language || !lang.IsTest(test) || test == file || !namedAsTest(test) {
			continue
		}
		score := 1000 + 10*sharedFolders(test, file) - strings.Count(test, "/")
		if at := slices.Index(located, test); at >= 0 {
			score += 2000 - 100*min(at, 10)
		}
		if tested := subjectOf(test); tested == subject {
			score += 1500
		} else if namesSubject(tested, subject) {
			score += 1200
		}
		if path.Dir(test) == path.Dir(file) {
			score += 1000
		}
		if score > most {
			best, most = test, score
		}
	}
	return best
}

// namedAsTest tells a file of tests from a helper or a fixture beside them.
func namedAsTest(file string) bool {
	return slices.ContainsFunc(wordPart.FindAllString(path.Base(file), -1), isTestWord) || strings.Contains(file, "__tests__/")
}

func isTestWord(word string) bool {
	return slices.Contains([]string{"test", "tests", "spec"}, strings.ToLower(word))
}

// SameSubject reports whether a test file is named after a file, as renderUserCard.test.js is after user-card.js.
func SameSubject(test, file string) bool { return namesSubject(subjectOf(test), subjectOf(file)) }

func namesSubject(tested, subject string) bool {
	const rare = 8 // a shorter name is a part of many by chance
	return tested == subject || len(subject) >= rare && strings.Contains(tested, subject)
}

// Expected shows the snapshots and golden files that hold the lines which a failed test misses. The test itself names neither.
func (r *Reader) Expected(failure string, room int) string {
	const mostLines, leastBytes, mostFiles = 6, 8, 2
	var q Query
	var files []string
	sought := 0
	for line := range strings.Lines(failure) {
		missed, inDiff := strings.CutPrefix(strings.TrimSpace(line), "-")
		if missed = strings.TrimSpace(missed); !inDiff || len(missed) < leastBytes || sought == mostLines {
			continue
		}
		sought++
		matches, _ := r.search(missed, false)
		matches = slices.DeleteFunc(matches, func(m match) bool { return !lang.IsTest(m.path) || lang.IsProgram(m.path) })
		for _, m := range matches {
			if len(matches) <= mostFiles {
				files, q.Places = appendNew(files, m.path), append(q.Places, Place{m.path, m.hits[0].line + 1})
			}
		}
	}
	return r.Named(files, q, room, room)
}

// subjectOf is a file's name without its extension and the words that mark a test.
func subjectOf(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return strings.ToLower(strings.Join(slices.DeleteFunc(wordPart.FindAllString(name, -1), isTestWord), ""))
}

// sharedFolders counts the folders' names that two paths have in common.
func sharedFolders(a, b string) (shared int) {
	others := strings.Split(path.Dir(b), "/")
	for folder := range strings.SplitSeq(path.Dir(a), "/") {
		if slices.Contains(others, folder) {
			shared++
		}
	}
	return shared
}

// Sample shows a file's imports and the piece that matches q best and fits, as an example of its style.
func (r *Reader) Sample(path string, q Query, tokens int) string {
	f := r.open(path)
	if f == nil {
		return ""
	}
	s := f.none()
	if !s.add(tokens, span{0, len(f.lines)}) {
		for _, p := range f.pieces {
			if p.imports {
				s.addWhole(tokens/2, p)
			}
		}
		for _, p := range f.rank(q) {
			if !p.imports && p.to-p.from > 1 && s.addWhole(tokens, p.piece) {
				break
			}
		}
	}
	return r.show(f, s, tokens+labelTokens)
}
