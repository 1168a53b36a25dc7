// Package libraries enforces which libraries a change may use, and adds the ones that the user requires.
package libraries

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// The languages, as Check names them to its installed function. TypeScript counts as JavaScript.
const (
	Go         = "go"
	Python     = "python"
	JavaScript = "javascript"
	Rust       = "rust"
	Java       = "java"
)

// Rule is one required or prohibited library. Name may start with pypi:, npm:, go:, cargo: or maven:.
type Rule struct {
	Name, MinVersion, Usage, Reason string
	Prohibited                      []string // submodules of a required library
	// Present is set for a required library that the project has, though maybe in no manifest. It is never added.
	Present bool
}

// Rules are the library rules of a run.
type Rules struct {
	Required, Prohibited []Rule
}

// Prompt states the rules for the model. It is empty if there are none.
func (r Rules) Prompt() string {
	var lines []string
	for _, rule := range r.Required {
		line := "- Use " + rule.Bare()
		if rule.MinVersion != "" {
			line += " " + rule.minimum() + " or later"
		}
		line += rule.why()
		if len(rule.Prohibited) > 0 {
			line += ", but never " + strings.Join(rule.Prohibited, " or ")
		}
		if rule.Usage != "" {
			line += ". Usage: " + rule.Usage
		}
		lines = append(lines, text.Line(line, 500))
	}
	for _, rule := range r.Prohibited {
		lines = append(lines, text.Line("- Never import "+rule.Bare()+rule.why(), 500))
	}
	if lines == nil {
		return ""
	}
	return "Library rules:\n" + strings.Join(lines, "\n")
}

var prefixes = map[string]string{"pypi": Python, "npm": JavaScript, "go": Go, "cargo": Rust, "maven": Java}

// language is the one that the name's prefix or form gives away, if any.
func (r Rule) language() string {
	prefix, _, hasColon := strings.Cut(r.Name, ":")
	host, _, hasSlash := strings.Cut(r.Name, "/")
	switch {
	case hasColon && prefixes[prefix] != "":
		return prefixes[prefix]
	case strings.HasPrefix(r.Name, "@"), strings.HasPrefix(r.Name, "node:"):
		return JavaScript
	case hasSlash && strings.Contains(host, "."):
		return Go
	case hasColon && !strings.Contains(r.Name, "::"):
		return Java
	}
	return ""
}

// Bare is the name without the prefix of its registry.
func (r Rule) Bare() string {
	if prefix, rest, ok := strings.Cut(r.Name, ":"); ok && prefixes[prefix] != "" {
		return rest
	}
	return r.Name
}

func (r Rule) minimum() string { return strings.TrimLeft(r.MinVersion, ">= v") }

func (r Rule) why() string {
	if r.Reason == "" {
		return ""
	}
	return " (" + text.Line(r.Reason, 200) + ")"
}

func (r Rule) appliesTo(language string) bool { return r.language() == "" || r.language() == language }

// names reports whether the rule is about a dependency of a manifest.
func (r Rule) names(d dependency) bool {
	return r.appliesTo(d.language) && (canonical(d.language, r.Bare()) == canonical(d.language, d.name) || provides(d.language, d.name, r.Bare()) && d.language != Python ||
		d.language == Python && slices.Contains(pythonModules[canonical(Python, d.name)], r.Bare()))
}

var (
	versionNumber = lazy.MustCompile(`\d+(\.\d+)*`)
	upperBound    = lazy.MustCompile(`(<=?|!=)\s*[\w.*]+`)
)

// below reports whether a version, or a range of them, starts under minimum. One with no number,
// such as "*" or "workspace:", states no version and so is not below.
func below(declared, minimum string) bool {
	if minimum == "" || strings.Contains(declared, "/") || !versionNumber.MatchString(declared) {
		return false
	}
	return slices.Compare(numbers(upperBound.ReplaceAllString(declared, "")), numbers(minimum)) < 0
}

func numbers(version string) []int {
	parts := make([]int, 4)
	for i, part := range strings.Split(versionNumber.FindString(version), ".") {
		if i < len(parts) {
			parts[i], _ = strconv.Atoi(part)
		}
	}
	return parts
}

// languageOf is the language whose libraries a source file uses, or "" if its imports cannot be read.
func languageOf(file string) string {
	if l := lang.Of(file); l.Modules != nil {
		return l.Family
	}
	return ""
}

var notOurs = lazy.MustCompile(`(^|/)(node_modules|vendor|testdata|_*fixtures_*|site-packages)/`)

// ownFiles lists a tree's files without vendored code and fixtures. An unreadable tree has none.
func ownFiles(tree repofs.Tree) []string {
	entries, _ := tree.Files()
	var files []string
	for _, entry := range entries {
		if !notOurs.MatchString(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	return files
}

// read returns a file's text with plain line ends, or "" if there is none.
func read(tree repofs.Tree, file string) string {
	data, _ := tree.Read(file)
	s, _ := text.Decode(data)
	return s
}

func exists(tree repofs.Tree, file string) bool {
	_, ok := tree.Stat(file)
	return ok
}
