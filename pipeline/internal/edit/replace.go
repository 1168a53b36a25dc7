package edit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

var (
	searchMark  = lazy.MustCompile(`^\s*(?:<{3,9} ?(?i:SEARCH|ORIGINAL|FIND|OLD|BEFORE)>*|-{3,9} ?SEARCH(?: ?-+)?)\s*$`)
	dividerMark = lazy.MustCompile(`^\s*={3,9}\s*$`)
	replaceMark = lazy.MustCompile(`^\s*(?:>{4,9}|>{3,9} ?(?i:REPLACE|UPDATED|NEW|AFTER|END)|\+{3,9} ?REPLACE)\s*$`)
	// searchWord and replaceWord are markers only where a block starts with the first.
	searchWord  = lazy.MustCompile(`^[#<\[*=@ -]*(?:SEARCH|FIND)[>\]*:=@ -]*$`)
	replaceWord = lazy.MustCompile(`^[#<>\[*=@ +-]*REPLACE(?: WITH)?[>\]*:=@ +-]*$`)
	endWord     = lazy.MustCompile(`^[#<>\[*=@ /-]*END\b[A-Z >\]*:=@-]*$`)
	lineHint    = lazy.MustCompile(`^:(?:start|end)_line: ?\d+$`)
)

// withUsualMarkers rewrites a block whose old and new lines stand under "SEARCH:" and "REPLACE:".
func withUsualMarkers(body []string) []string {
	const search, divider, end = "<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE"
	if !searchWord.MatchString(firstOf(body)) || searchMark.MatchString(body[0]) && slices.ContainsFunc(body, replaceMark.MatchString) {
		return body
	}
	var usual []string
	open := false
	for _, line := range body {
		starts := searchWord.MatchString(line)
		if open && (starts || endWord.MatchString(line)) {
			usual, open = append(trimEnd(usual), end), false
		}
		switch {
		case starts:
			usual, open = append(usual, search), true
		case replaceWord.MatchString(line):
			usual = append(trimEnd(usual), divider)
		case open:
			usual = append(usual, line)
		}
	}
	return usual
}

// replacements reads all the search/replace blocks inside one fence.
func (p *parser) replacements(body []string, name string) (err error) {
	for len(body) > 0 && err == nil {
		if searchMark.MatchString(body[0]) {
			body, err = p.searchReplace(body, name, true)
			continue
		}
		if own := p.pathLine(body[0]); own != "" {
			name = own
		}
		body = body[1:]
	}
	return err
}

// searchReplace reads the block that rest starts with, and returns the lines after it.
func (p *parser) searchReplace(rest []string, name string, fenced bool) ([]string, error) {
	p.replaces++
	for len(rest) > 2 && lineHint.MatchString(rest[1]) {
		if rest = rest[1:]; strings.Trim(rest[1], "-") == "" && rest[1] != "" {
			rest = rest[1:]
		}
	}
	end := 1
	var dividers, exact []int
	for ; end < len(rest) && !replaceMark.MatchString(rest[end]) && !searchMark.MatchString(rest[end]); end++ {
		if dividerMark.MatchString(rest[end]) {
			dividers = append(dividers, end)
		}
		if strings.TrimSpace(rest[end]) == "=======" {
			exact = append(exact, end)
		}
	}
	if len(dividers) > 1 {
		dividers = exact
	}
	closed := end < len(rest) && replaceMark.MatchString(rest[end])
	if len(dividers) != 1 || !closed && (!fenced || end < len(rest) || dividers[0] == end-1) {
		return nil, fmt.Errorf("search/replace block %d is malformed: it needs one line each of <<<<<<< SEARCH, ======= and >>>>>>> REPLACE", p.replaces)
	}
	if name != "" {
		p.lastPath = name
	}
	p.ops = append(p.ops, op{
		form: formReplace, label: label{path: p.lastPath}, number: p.replaces,
		search: strings.TrimPrefix(join(rest[1:dividers[0]]), byteOrderMark), body: strings.TrimPrefix(join(rest[dividers[0]+1:end]), byteOrderMark),
	})
	return rest[min(end+1, len(rest)):], nil
}

// replace applies one search/replace block.
func replace(f *file, o op) (string, error) {
	if !f.exists {
		return "", errors.New("there is no such file to search in: check the path, or send the whole new file")
	}
	have, search, replacement := lines(f.text), lines(o.search), lines(o.body)
	matches := locate(have, search)
	if bare, style, ok := numbered(search); ok && len(matches) == 0 && len(locate(have, bare)) > 0 {
		search, replacement, matches = bare, style.strip(replacement), locate(have, bare)
	} else if len(matches) > 0 {
		replacement = f.withoutNumbers(replacement)
	}
	if len(matches) == 0 { // blank lines around the text are not part of it
		search, replacement = trimBlankLines(search), trimBlankLines(replacement)
		matches = locate(have, search)
	}
	var starts []int
	for _, m := range matches {
		starts = append(starts, m.start())
	}
	if len(matches) == 1 {
		m := matches[0]
		shift := newShift(have, search, m, replacement)
		return f.tabbed(join(slices.Concat(have[:m.start()], shift.all(replacement), have[m.end():]))), nil
	}
	if len(matches) == 0 {
		part := strings.Join(search, "\n")
		offsets := findPart(f.text, part)
		if len(offsets) == 1 {
			return f.text[:offsets[0]] + strings.Join(replacement, "\n") + f.text[offsets[0]+len(part):], nil
		}
		for _, offset := range offsets {
			starts = append(starts, strings.Count(f.text[:offset], "\n"))
		}
	}
	if len(starts) == 0 {
		return "", fmt.Errorf("search block %d was not found (%s): copy the lines exactly from the file", o.number, firstMissing(have, search))
	}
	return "", fmt.Errorf("search block %d is not unique, %s match: add the lines around the one you mean", o.number, lineList(starts))
}

func (f *file) tabbed(text string) string {
	if isMakefile(f.path) {
		return tabRecipes(text, f.text)
	}
	return text
}

// findPart finds text that starts or ends within a line, but not within a word.
func findPart(s, part string) []int {
	var offsets []int
	for at := 0; len(offsets) < 10; at++ {
		i := strings.Index(s[at:], part)
		if i < 0 {
			break
		}
		at += i
		splits := func(i int) bool { return i > 0 && i < len(s) && isWordByte(s[i-1]) && isWordByte(s[i]) }
		if !splits(at) && !splits(at+len(part)) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// firstMissing says which of the expected lines the file lacks.
func firstMissing(have, expected []string) string {
	present := map[string]bool{"": true}
	for _, line := range have {
		present[strings.TrimSpace(line)] = true
	}
	for _, line := range expected {
		if !present[strings.TrimSpace(line)] {
			return fmt.Sprintf("there is no line %q", text.Line(line, 80))
		}
	}
	return fmt.Sprintf("other lines follow %q", text.Line(firstOf(trimBlankLines(expected)), 80))
}

// lineList is "lines 2 and 4", for indexes from 0.
func lineList(indexes []int) string {
	var numbers []string
	for _, i := range indexes[:min(len(indexes), 6)] {
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	last := len(numbers) - 1
	if len(indexes) > len(numbers) {
		numbers[last] = "more"
	}
	return "lines " + strings.Join(numbers[:last], ", ") + " and " + numbers[last]
}
