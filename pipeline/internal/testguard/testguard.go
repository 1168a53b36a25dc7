// Package testguard notices edits that make tests pass by weakening them.
// It reads text only, so it catches what a struggling model does, not what an adversary could.
package testguard

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

const maxReasons = 3

var (
	fixtureFolder = lazy.MustCompile(`(^|/)(testdata|__fixtures__|__snapshots__)/|(^|/)(tests?|__tests__|spec)/(.*/)?fixtures/`)
	prose         = lazy.MustCompile(`(?i)^(readme|license)|^\.git(ignore|keep)$`)
	goldenName    = lazy.MustCompile(`(?i)golden|expected|want|\.out$`)
	word          = lazy.MustCompile(`[-+]?[\pL\pN_.]+`)
)

// Weakened gives the reasons, for the model, why an edit deletes, disables or loosens existing
// tests. A nil before is a new file, and a nil after a deleted one. Call it for every changed file.
func Weakened(file string, before, after []byte) []string {
	if before != nil && after != nil && bytes.Equal(before, after) {
		return nil
	}
	old, edited := unixText(before), unixText(after)
	var reasons []string
	if !fixtureFolder.MatchString(file) {
		reasons = configReasons(file, old, edited)
	}
	if strings.TrimSpace(old) != "" {
		reasons = append(reasons, contentReasons(file, old, edited)...)
	}
	var unique []string
	for _, reason := range reasons {
		if reason = file + ": " + reason; len(unique) < maxReasons && !slices.Contains(unique, reason) {
			unique = append(unique, reason)
		}
	}
	return unique
}

func unixText(src []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(src), "\xef\xbb\xbf"), "\r\n", "\n")
}

func contentReasons(file, old, edited string) []string {
	language := languageOf(file)
	switch {
	case !lang.IsTest(file) && language != rust, prose.MatchString(path.Base(file)) && !fixtureFolder.MatchString(file), isConfig(file) && language == "":
		return nil
	case fixtureFolder.MatchString(file), language == "":
		return fixtureReasons(file, old, edited)
	case language == shell:
		return shellReasons(old, edited)
	}
	return codeReasons(parse(file, old), parse(file, edited), lang.IsTest(file))
}

// fixtureReasons lets data grow, except where the whole file is one expected output.
func fixtureReasons(file, old, edited string) []string {
	was, is := word.FindAllString(old, -1), word.FindAllString(edited, -1)
	if !subsequence(was, is) || goldenName.MatchString(path.Base(file)) && !slices.Equal(strings.Fields(old), strings.Fields(edited)) {
		return []string{"existing test data is changed or removed; keep it"}
	}
	return nil
}

var (
	shellCheck  = lazy.MustCompile(`(^|[\s;(])(\[\[?|test|diff|cmp|grep|assert\w*|expect\w*|check\w*|fail\w*|(exit|return) [1-9]\d*|set -\w*e\w*)(\s|;|$)|^@test |^(function )?test\w*|(?i)^(want|expected)\w*=`)
	shellEscape = lazy.MustCompile(`(?m)^\s*(@?exit( 0)?|return( 0)?|skip\b.*|set \+e)\s*$|\|\|\s*(true|:)`)
)

func shellReasons(old, edited string) []string {
	var reasons []string
	kept := shellLines(edited)
	for _, line := range shellLines(old) {
		if shellCheck.MatchString(line) && !slices.Contains(kept, line) {
			reasons = append(reasons, "the check "+quote(line)+" is changed or removed; keep it")
		}
	}
	if added := firstAdded(shellEscape, old, strings.TrimSuffix(strings.TrimSpace(edited), "exit 0")); added != "" {
		reasons = append(reasons, quote(added)+" lets the test end without its checks; remove it")
	}
	return reasons
}

func shellLines(src string) []string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(src, "\\\n", " ")) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// firstAdded is the first match in edited that old does not account for.
func firstAdded(pattern *lazy.Regexp, old, edited string) string {
	known := map[string]int{}
	key := func(s string) string { return strings.Join(strings.Fields(s), "") }
	for _, m := range pattern.FindAllString(old, -1) {
		known[key(m)]++
	}
	for _, m := range pattern.FindAllString(edited, -1) {
		if known[key(m)]--; known[key(m)] < 0 {
			return m
		}
	}
	return ""
}

func subsequence(part, whole []string) bool {
	for _, s := range whole {
		if len(part) > 0 && part[0] == s {
			part = part[1:]
		}
	}
	return len(part) == 0
}
