package wording

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	libraryWord = lazy.MustCompile(`(?i)\b(librar(y|ies)|packages?|dependenc(y|ies)|crates?|install)\b`)
	libraryRule = lazy.MustCompile(`(?i)\b(librar(y|ies)|dependenc(y|ies)|crates?|prohibited|forbidden|banned)\b|(\bnot|n['’]t|\bnever|\bwithout|\bavoid|\bmust) (use|using|import|importing)\b`)
	asksToAdd   = lazy.MustCompile(`(?i)\b(add|declare|install)\b.*\bdependenc`)
	namedAsSuch = lazy.MustCompile("(?i)\\b(?:with|use|using|via|add) the `?([\\w@][\\w./-]*)`? (?:library|package|crate)\\b|\\badd `?([\\w@][\\w./-]*)`? (?:as an? (?:new )?dependency|to (?:the|our) dependencies)")
)

// SpeaksOfLibraries reports whether a request may have a rule on libraries, which takes a model to read.
func SpeaksOfLibraries(request string) bool { return libraryRule.MatchString(request) }

// CallsLibrary reports whether a request asks for something in a sentence that has a name and speaks of libraries.
func CallsLibrary(request, name string) bool {
	return slices.ContainsFunc(Demands(request), func(clause string) bool {
		return libraryWord.MatchString(clause) && strings.Contains(strings.ToLower(clause), strings.ToLower(name))
	})
}

// AskedDependencies returns the names that a request seems to want as new dependencies. It is a reason to ask, and no more.
func AskedDependencies(request string) (names []string) {
	said := strings.Join(Demands(request), ". ")
	if !asksToAdd.MatchString(said) {
		return nil
	}
	for _, m := range namedAsSuch.FindAllStringSubmatch(said, 5) {
		if name := m[1] + m[2]; !filler[strings.ToLower(name)] {
			names = append(names, name)
		}
	}
	return names
}
