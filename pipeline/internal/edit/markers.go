package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// This file keeps what belongs to a reply's form out of a file's text: markers, calls, line numbers and the signs of a diff.

var (
	marker = lazy.MustCompile(`^(?:(?:<{7}|>{7})(?: |$)|(?:<{3,}|>{3,}|-{4,}|\+{4,}|={4,}|@@+) ?(?:SEARCH|REPLACE|ORIGINAL|UPDATED|FIND)\b|(?:SEARCH|REPLACE(?: WITH)?):$|` +
		`\*{3} (?:(?:Begin|End) Patch|(?:Add|Update|Delete) File:)|@@ -\d+[\d, +]*@@|diff --git |\.{3} \d+ lines? omitted \(|` +
		`</?(?:tool_call>|function_calls>|function=|invoke name=|write_to_file>|replace_in_file>|old_str>|new_str>)|\[TOOL_CALLS\]|<\|\w+\|>)`)
	// brokenCall matches the start of a call that could not be read.
	brokenCall = lazy.MustCompile(`^\s*(?:\[?\s*\{\s*["'](?:name|tool)["']:\s*["'](?:\w+\.)?` + fileTools + `["'],\s*["'](?:arguments|parameters|input|args)["']|` +
		`(?:print\()?\[?(?:\w+\.)?` + fileTools + `\(\s*(?:(?:file_?)?(?:path|name)\s*=|\{))`)
)

const fileTools = `(?:(?:write|edit|create|update|save)_?(?:to_)?[fF]ile|apply_patch|str_replace\w*)`

// checkMarkers refuses new lines that are a part of some form of edit. A document may quote them in a
// code block, a program in a string, and a patch or a test's input anywhere.
func checkMarkers(f *file, body string) error {
	l := lang.Of(f.path)
	if l.Name == "diff" || lang.IsTest(f.path) && !l.HasDefinitions() {
		return nil
	}
	if start := brokenCall.FindString(body[:min(len(body), 300)]); start != "" && !strings.Contains(f.text, strings.TrimSpace(start)) {
		return fmt.Errorf("the block is a call of a tool, and there are none: %w", errHowToEdit)
	}
	had := lineSet(lines(f.text))
	mask, quoted, at := "", false, 0
	for line := range strings.Lines(body) {
		start := at
		at += len(line)
		if _, isFence := parseFence(strings.TrimSuffix(line, "\n")); isFence && l.Use == source.Prose {
			quoted = !quoted
		}
		if line = strings.TrimSuffix(line, "\n"); quoted || had[line] || !marker.MatchString(strings.TrimSpace(line)) || l.Use == source.Prose && indentOf(line) != "" {
			continue
		}
		if mask == "" {
			mask = lang.Read(f.path, body).Mask
		}
		if c := mask[start]; c != lang.InString && c != lang.InComment {
			return fmt.Errorf("%q is a marker, and cannot go into the file: %w", text.Line(line, 60), errHowToEdit)
		}
	}
	return nil
}

func lineSet(all []string) map[string]bool {
	found := make(map[string]bool, len(all))
	for _, line := range all {
		found[line] = true
	}
	return found
}

// asHunk reads a block as a diff that has no header, if its other lines are the file's and its signed ones are not.
func asHunk(have, body []string) (hunk, bool) {
	if !slices.ContainsFunc(body, isChange) || len(have) == 0 {
		return hunk{}, false
	}
	exact, trimmed := lineSet(have), map[string]bool{"": true}
	for _, line := range have {
		trimmed[strings.TrimSpace(line)] = true
	}
	d, signed := &fileDiff{}, false
	for _, line := range body {
		switch {
		case exact[line] && isChange(line), !strings.HasPrefix(line, "+") && !trimmed[strings.TrimSpace(strings.TrimPrefix(line, "-"))]:
			return hunk{}, false
		case isChange(line) && !blank(line[1:]):
			signed = signed || line[0] == '+' || exact[line[1:]]
		}
		d.add(line)
	}
	return d.hunks[0], signed
}

var lineNumber = lazy.MustCompile(`^ *L?(\d{1,6})( ?[|│]|[:→\t ]|$)`)

// numbering is how line numbers are set off from the lines.
type numbering struct {
	separator string
	padded    bool // a space follows the separator
}

// strip takes the numbers off those lines that have one.
func (n numbering) strip(all []string) []string {
	bare := slices.Clone(all)
	for i, line := range all {
		if m := lineNumber.FindStringSubmatch(line); m != nil && (m[2] == n.separator || m[0] == line) {
			if bare[i] = line[len(m[0]):]; n.padded {
				bare[i] = strings.TrimPrefix(bare[i], " ")
			}
		}
	}
	return bare
}

// numbered gives lines without their numbers, if each starts with one and most count on by one.
func numbered(all []string) (bare []string, style numbering, ok bool) {
	last, count, steps, padded := -1, 0, 0, true
	for _, line := range filter(all, func(line string) bool { return !blank(line) }) {
		m := lineNumber.FindStringSubmatch(line)
		if m == nil {
			return nil, style, false
		}
		number, _ := strconv.Atoi(m[1]) // at most six digits
		rest := line[len(m[0]):]
		if number < last || rest != "" && style.separator != "" && m[2] != style.separator {
			return nil, style, false
		}
		if number == last+1 && count > 0 {
			steps++
		}
		if last, count = number, count+1; rest != "" {
			style.separator, padded = m[2], padded && rest[0] == ' '
		}
	}
	style.padded = padded && strings.ContainsAny(style.separator, "|│: ")
	return style.strip(all), style, style.separator != "" && 2*steps >= count-1 && (count > 1 || style.separator != " ")
}

// withoutNumbers takes off the line numbers that a model has copied, unless the file has such lines itself, or could have.
func (f *file) withoutNumbers(body []string) []string {
	bare, style, ok := numbered(body)
	l := lang.Of(f.path)
	switch {
	case !ok || l.Name == "csv" || slices.ContainsFunc(lines(f.text), lineNumber.MatchString) && l.Use != source.Program:
		return body
	case blank(f.text) && l.Use != source.Program && !strings.ContainsAny(style.separator, "|│→") && !strings.ContainsAny(join(bare), "=:{[#<"):
		return body
	}
	return bare
}

var treeLine = lazy.MustCompile("^[\\s│|]*(?:[├└][─-]+|[|`+\\\\]--+) ?\\S")

// isFolderTree reports a drawing of folders and files.
func isFolderTree(body []string) bool {
	drawn := len(filter(body, treeLine.MatchString))
	nested := len(body) > 1 && strings.HasSuffix(body[0], "/") && indentOf(body[1]) != ""
	return drawn > 0 && 2*drawn >= len(body)-1 || nested && !slices.ContainsFunc(body, func(line string) bool {
		name, _, _ := strings.Cut(line, " #")
		return len(strings.Fields(name)) > 1
	})
}
