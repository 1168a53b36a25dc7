package review

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// line is one line of a diff. number counts in the new file; a removed line has that of the line after it.
type line struct {
	file   string
	number int
	mark   byte
	text   string
	// within, for a hunk's first line, names the definition that the hunk is in.
	within string
}

// change is the net diff of a run, without lock files, which code wrote.
type change []line

var (
	hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)`)
	lockFile   = regexp.MustCompile(`(^|/)(go\.sum|package-lock\.json|pnpm-lock\.yaml|[^/]+\.lock)$`)
)

func readChange(r *run.Run) (c change, err error) {
	head, err := r.Repo.Snapshot(r.Record.Head)
	if err != nil {
		return nil, err
	}
	diffs, err := r.Base.Diff(head)
	for _, diff := range diffs {
		if !lockFile.MatchString(diff.Path) {
			source, _ := head.Read(diff.Path) // a deleted file has no definitions
			c = append(c, parse(diff.Path, diff.Patch).placed(lang.Scan(diff.Path, source))...)
		}
	}
	return c, err
}

func parse(file, patch string) (c change) {
	number := -1
	for raw := range strings.Lines(patch) {
		if header := hunkHeader.FindStringSubmatch(raw); header != nil {
			number, _ = strconv.Atoi(header[1]) // digits only
		} else if number >= 0 && strings.IndexByte("+- ", raw[0]) >= 0 {
			c = append(c, line{file: file, number: number, mark: raw[0], text: strings.TrimRight(text.Clean(raw[1:]), "\n")})
			if raw[0] != '-' {
				number++
			}
		}
	}
	return c
}

// placed names, for the first line of each hunk, the innermost definition that began before it and holds the hunk's
// first change. The reader could not tell that from the lines.
func (c change) placed(defs []lang.Def) change {
	start := -1
	for i, l := range c {
		if i == 0 || l.number > c[i-1].number+1 {
			start = i
		}
		if l.mark == ' ' || start < 0 {
			continue
		}
		for _, def := range defs {
			if def.Line < c[start].number && l.number <= def.EndLine && def.Name != "" {
				c[start].within = def.Name
			}
		}
		start = -1
	}
	return c
}

func (c change) paths() (paths []string) {
	for _, l := range c {
		paths = append(paths, l.file)
	}
	return slices.Compact(paths)
}

// parts renders the whole diff in pieces that each fit a prompt.
func (c change) parts(tokens int) (parts []string) {
	file, used := "", tokens
	for i, l := range c {
		rendered := fmt.Sprintf("%d %c%.300s\n", l.number, l.mark, l.text)
		if l.mark == '-' { // it has no number in the new file
			rendered = fmt.Sprintf("-%.300s\n", l.text)
		}
		if l.within != "" {
			rendered = "... in " + l.within + "\n" + rendered
		} else if i > 0 && c[i-1].file == l.file && l.number > c[i-1].number+1 {
			rendered = "...\n" + rendered // the next hunk
		}
		if used += text.Tokens(rendered); used > tokens {
			parts, file, used = append(parts, ""), "", text.Tokens(rendered)
		}
		if l.file != file {
			file, rendered, used = l.file, l.file+"\n"+rendered, used+text.Tokens(l.file)+1
		}
		parts[len(parts)-1] += rendered
	}
	return parts
}

var codeWord = regexp.MustCompile(`[\pL\pN_]+`)

// rewrites reports whether a line is removed and added lines take its place: one of them has at least half of its
// words, or it is the only line removed there.
func (c change) rewrites(l line) bool {
	if l.mark != '-' {
		return false
	}
	words, removed, added := codeWord.FindAllString(l.text, -1), 0, 0
	for _, other := range c {
		if other.file != l.file {
			continue
		}
		if other.mark == '-' && other.number == l.number {
			removed++
		}
		if other.mark != '+' || other.number < l.number || other.number > l.number+added {
			continue
		}
		added++
		others := codeWord.FindAllString(other.text, -1)
		if shared := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !slices.Contains(others, w) }); 2*len(shared) >= len(words) {
			return true
		}
	}
	return removed == 1 && added > 0
}

var numbering = regexp.MustCompile(`^(\d+ ?)?[+-]`)

// find returns the changed line that a finding quotes, nearest to its line number. Models miscount lines,
// so the number alone counts only for a finding that quotes nothing.
func (c change) find(f record.Finding) (best line, found bool) {
	first, _, _ := strings.Cut(strings.TrimSpace(f.Quote), "\n")
	quote := text.Line(numbering.ReplaceAllString(strings.Trim(first, "`"), ""), 1000)
	distance := func(l line) int { return max(l.number-f.Line, f.Line-l.number) }
	for _, l := range c {
		code := text.Line(l.text, 1000)
		quoted := quote == code && code != "" || len(quote) >= 6 && strings.Contains(code, quote) || quote == "" && l.mark == '+' && l.number == f.Line
		if l.mark != ' ' && l.file == f.File && quoted && (!found || distance(l) < distance(best)) {
			best, found = l, true
		}
	}
	return best, found
}
