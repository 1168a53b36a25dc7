package wording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

// This file shortens the logs that people paste into a request. Their sentences and their code are never cut.

const (
	// longLog is the size from which logs are shortened, and keptTokens what is left of them.
	longLog, keptTokens = 6000, 1500
	// longPaste is the same for lines that may be a log, and may as well be data that the work needs.
	longPaste = 16_000
	// A fenced block up to shortBlock stays whole beside a long one: it is mostly the example that the request is about.
	shortBlock = 2500
	// Outside a fence, a log has at least leastLines lines, with at most mostGap others in a row between them.
	leastLines, mostGap = 20, 3
	lineChars           = 300
	// reach is how many lines of a stack trace are kept on each side of its error.
	reach = 12
)

var (
	logLine = lazy.MustCompile(`\b\d\d:\d\d:\d\d|\dT\d\d:\d\d|^\W*\d{4}-\d\d-\d\d\b|^\W*(TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|PASS|FAIL|FAILED|RUN|ok|npm \w+)\b|` +
		`(?i:\[(trace|debug|info|warn|warning|error)\]|\blevel"?[=:])|\b(PASSED|FAILED|SKIPPED)\b|^\s*(at \S+|File ".*", line \d|Traceback \()|^\s*\S+\.\w+:\d+`)
	// ownLine is a sentence, a list's item, a heading or a table's row.
	ownLine   = lazy.MustCompile(`^\s*([-*+|#]|\d+[.)]) |^\pL+,? \pL.* \S*[\pL\pN)\x60][.?!]\s*$`)
	errorLine = lazy.MustCompile(`(?i)(error|exception)\b|\b(err|fatal|panic|panicked|fail|failed|failure|critical|traceback|caused by|segmentation fault|assert\w*|denied|refused|cannot|undefined|timed out)\b|^E  `)
	frameLine = lazy.MustCompile(`^\s|\.\w+:\d+|^goroutine \d|^[\w./*()-]+\(.*\)$|^$`)
	fenceLine = lazy.MustCompile("^\\s*(```+|~~~+)\\s*([\\w+#-]*)[^`]*$")
	variable  = lazy.MustCompile(`[0-9a-fA-F-]*\d[0-9a-fA-F-]*`)

	outputTags = set(`text txt plain plaintext log logs console output terminal shell sh bash shell-session pytb`)
)

// ShortenLogs returns a request in which long pasted logs keep only their errors, with the stack traces, and their first
// and last lines. It also says how many lines it left out or cut.
func ShortenLogs(request string) (short string, left int) {
	if len(request) <= longLog {
		return request, 0
	}
	lines := strings.Split(request, "\n")
	pasted := pastedLines(lines, true)
	if sizeOf(lines, pasted) <= longPaste {
		if pasted = pastedLines(lines, false); sizeOf(lines, pasted) <= longLog {
			return request, 0
		}
	}
	kept := telling(lines, pasted)
	var out []string
	gap := 0
	for i, line := range lines {
		if pasted[i] && !kept[i] {
			if gap, left = gap+1, left+1; i == len(lines)-1 || !pasted[i+1] || kept[i+1] {
				out, gap = append(out, "["+text.Count(gap, "line")+" left out]"), 0
			}
			continue
		}
		if pasted[i] && cut(line) != line {
			line, left = cut(line), left+1
		}
		out = append(out, line)
	}
	return strings.Join(out, "\n"), left
}

// cut keeps of a long line its start and its first error, or else its end.
func cut(line string) string {
	if len(line) <= 2*lineChars {
		return line
	}
	from := len(line) - lineChars
	if at := errorLine.FindStringIndex(line[lineChars:]); at != nil {
		from = min(from, max(at[0]+lineChars*3/4, lineChars))
	}
	return strings.ToValidUTF8(line[:lineChars]+" … "+line[from:from+lineChars], "")
}

func sizeOf(lines []string, chosen []bool) (size int) {
	for i, line := range lines {
		if chosen[i] {
			size += len(line) + 1
		}
	}
	return size
}

// pastedLines marks the lines of logs. With loosely, it also takes any fenced block that is not tagged as code, and any
// line that has a number and is no sentence.
func pastedLines(lines []string, loosely bool) []bool {
	pasted, logged := make([]bool, len(lines)), make([]bool, len(lines))
	for i, line := range lines {
		start := line[:min(len(line), lineChars)]
		listed := ownLine.MatchString(start)
		logged[i] = logLine.MatchString(start) && !listed || loosely && !listed && len(line) < lineChars && strings.ContainsAny(line, "0123456789")
	}
	for from := 0; from < len(lines); from++ {
		if m := fenceLine.FindStringSubmatch(lines[from]); m != nil {
			block := lines[from+1:]
			if end := slices.IndexFunc(block, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), m[1]) }); end >= 0 {
				block = block[:end]
			}
			isLog := loosely && (m[2] == "" || outputTags[strings.ToLower(m[2])]) || 3*count(block, logLine) > len(block)
			isLog = isLog && len(strings.Join(block, "\n")) > shortBlock
			for i := range block {
				pasted[from+1+i] = isLog
			}
			from += len(block) + 1
		} else if logged[from] {
			from = markRun(lines, logged, pasted, from)
		}
	}
	return pasted
}

func count(lines []string, pattern *lazy.Regexp) (n int) {
	for _, line := range lines {
		if pattern.MatchString(line[:min(len(line), lineChars)]) {
			n++
		}
	}
	return n
}

// markRun marks an unfenced log that starts at a line, if it is one, and returns its last line. Lines between its own
// are left alone unless they are indented, as a person may have written them.
func markRun(lines []string, logged, pasted []bool, from int) (last int) {
	found := 0
	for i := from; i < len(lines) && i <= max(last, from)+mostGap+1 && !fenceLine.MatchString(lines[i]); i++ {
		if logged[i] {
			found, last = found+1, i
		}
	}
	for i := from; i <= last && (found >= leastLines || len(lines[from]) > longLog); i++ {
		pasted[i] = logged[i] || strings.TrimLeft(lines[i], " \t") != lines[i] || lines[i] == ""
	}
	return last
}

// telling chooses the pasted lines that stay. Errors that differ only in their numbers count as one.
func telling(lines []string, pasted []bool) []bool {
	kept, room := make([]bool, len(lines)), keptTokens
	keep := func(i int) bool {
		if i < 0 || i >= len(lines) || !pasted[i] {
			return false
		}
		if cost := text.Tokens(cut(lines[i])) + 4; !kept[i] && cost <= room {
			kept[i], room = true, room-cost
		}
		return kept[i]
	}
	errs := distinctErrors(lines, pasted)
	for _, i := range errs {
		if room > keptTokens/2 {
			keep(i)
		}
	}
	for _, i := range errs {
		for _, step := range []int{-1, 1} {
			for n, at := 0, i+step; kept[i] && n < reach && at >= 0 && at < len(lines) && frameLine.MatchString(lines[at]) && keep(at); n++ {
				at += step
			}
		}
	}
	for _, i := range errs {
		keep(i)
	}
	for distance := 1; distance <= 3; distance++ {
		for i := range lines {
			if i < distance || i+distance >= len(lines) || !pasted[i-distance] || !pasted[i+distance] {
				keep(i)
			}
		}
	}
	return kept
}

// distinctErrors returns the first line of each error, those nearest to the log's start and end first.
func distinctErrors(lines []string, pasted []bool) (found []int) {
	seen := map[string]bool{}
	for i, line := range lines {
		if pasted[i] && errorLine.MatchString(line) {
			if shape := variable.ReplaceAllString(cut(line), ""); !seen[shape] {
				found, seen[shape] = append(found, i), true
			}
		}
	}
	place := make(map[int]int, len(found))
	for n, i := range found {
		place[i] = min(2*n+1, 2*(len(found)-1-n))
	}
	slices.SortFunc(found, func(a, b int) int { return cmp.Compare(place[a], place[b]) })
	return found
}
