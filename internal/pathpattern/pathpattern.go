// Package pathpattern reads the patterns of the `protected` setting. They work as in .gitignore. Where people often mean
// more by a pattern than Git would match, it matches that too: to protect too much costs a message, and too little a file.
package pathpattern

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pullwright/pullwright/internal/lazy"
)

// List is patterns in order. Of those that match a path, the last decides.
type List []rule

type rule struct {
	glob    string
	negated bool
}

var (
	regularExpression = lazy.MustCompile(`^\^|\$$|\\[.dw]\*|\.[*+]\\\.|^\.\*[\w/]|/\.\+|\([^)]*\|`)
	outside           = lazy.MustCompile(`^(~/|\$\{?[A-Z]+\}?/|[A-Za-z]:/)|(^|/)\.\.(/|$)`)
	windowsSeparator  = lazy.MustCompile(`\\([^\[\]{}()?!# \\]|$)`)
	starsInName       = lazy.MustCompile(`(^|/)\*\*+([^/*])`)
	extension         = lazy.MustCompile(`^\.\w+$`)
)

// Parse refuses a pattern that could protect nothing.
func Parse(patterns []string) (List, error) {
	var list List
	for _, item := range patterns {
		for _, pattern := range split(item) {
			rules, err := parse(pattern)
			if err != nil {
				return nil, fmt.Errorf("protected has the broken pattern %q: %w", pattern, err)
			}
			list = append(list, rules...)
		}
	}
	return list, nil
}

// split finds the patterns in an item that may hold several, in lines or between commas or spaces. A name may hold those
// too, so each line also counts as a whole.
func split(item string) (patterns []string) {
	for line := range strings.Lines(item) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' && strings.Contains(item, "\n") {
			continue
		}
		braces := 0
		parts := strings.FieldsFunc(line, func(r rune) bool {
			braces += strings.Count(string(r), "{") - strings.Count(string(r), "}")
			return braces == 0 && strings.ContainsRune(",; \u00a0\t", r)
		})
		if patterns = append(patterns, line); len(parts) > 1 && !strings.Contains(line, "[") {
			patterns = append(patterns, parts...)
		}
	}
	return patterns
}

func parse(pattern string) ([]rule, error) {
	glob, negated := strings.CutPrefix(strings.Trim(pattern, "\"'`“”‘’,;\u00a0 "), "!")
	if regularExpression.MatchString(glob) {
		return nil, errors.New("write it as in .gitignore, such as *.sql, and not as a regular expression")
	}
	glob = windowsSeparator.ReplaceAllString(glob, "/$1")
	if outside.MatchString(glob) {
		return nil, errors.New("write a path inside the repository, from its root, such as docs/api")
	}
	if glob == "" || !doublestar.ValidatePattern(glob) {
		return nil, errors.New("write a path, or a glob such as docs/**")
	}
	globs := []string{starsInName.ReplaceAllString(glob, "$1**/*$2")} // **.sql
	if extension.MatchString(glob) {
		globs = append(globs, "*"+glob)
	}
	if strings.Contains(glob, "[") { // app/[id]/page.tsx is a path
		globs = append(globs, strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`).Replace(glob))
	}
	var rules []rule
	for _, glob := range globs {
		anchored := strings.Contains(strings.TrimRight(glob, "/"), "/")
		switch glob = strings.Trim(path.Clean(glob), "/"); {
		case glob == "" || glob == ".":
			glob = "*"
		case !anchored:
			glob = "**/" + glob
		case strings.HasSuffix(glob, "/**"): // what is inside, so that a later ! can except a file
			glob += "/*"
		}
		rules = append(rules, rule{strings.ToLower(glob), negated})
	}
	return rules, nil
}

// Covers reports whether the list protects the file or a folder above it. Case is ignored, as many disks do.
func (l List) Covers(file string) bool {
	for name := strings.ToLower(file); name != "." && name != "/"; name = path.Dir(name) {
		for _, r := range slices.Backward(l) {
			if !doublestar.MatchUnvalidated(r.glob, name) {
				continue
			}
			if !r.negated {
				return true
			}
			break
		}
	}
	return false
}
