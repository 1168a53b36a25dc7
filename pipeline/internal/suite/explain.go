package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

// minShare is the fewest bytes that can explain one fault.
const minShare = 400

// mostExplained is how many failing tests have their output read. No limit has room for more, so the rest are counted.
const mostExplained = 300

var (
	// What differs between two runs of the same fault.
	unsteady = []struct {
		pattern *lazy.Regexp
		with    string
	}{
		{lazy.MustCompile(` \+0x[0-9a-f]+| \(\d+(\.\d+)? ?m?s\)| in \d+\.\d+ ?m?s\b|\t\d+\.\d+s$| addr=0x\w+ pc=0x\w+`), ""},
		{lazy.MustCompile(`(\.\w+:\d+):\d+`), "$1"}, // a column does not help, and tools disagree on it
		{lazy.MustCompile(`\b0x[0-9a-f]{9,}\b`), "0x…"},
		{lazy.MustCompile(`Failed to execute goal \S+ \(\S+\) on project \S+ | -> \[Help \d\]| \[recovered.*\]`), ""},
		{lazy.MustCompile(`(thread '[^']*') \(\d+\)`), "$1"},
		{lazy.MustCompile(`^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d(\.\d+)? `), ""},
		{lazy.MustCompile(`(\$CACHE|/tmp|/var/folders)/[^\s'":]*/`), "<tmp>/"},
		{lazy.MustCompile(`(<tmp>/tmp)\w{8}\b|/tmp/tmp\w{8}\b`), "<tmp>"},
	}
	// Lines that say nothing of the cause.
	noise = lazy.MustCompile(`^\s*([\^~=_-]*|\|[\s|]*|FAIL|exit status \d+|Traceback.*|Hint: make sure.*|ImportError while importing.*|goroutine \d+ .*|` +
		`# \S+( \[\S+\])?|\[(INFO|WARNING)\].*|\[ERROR\]( *| (-> \[Help|\[Help|To see|Re-run|For more|After corr|  mvn ).*)|` +
		`(Compiling|Finished|Locking) .*|note: run with .*|For more information.*|Some errors have.*|warning: build failed.*|` +
		`error: could not compile .*|running \d+ tests?|npm (error|ERR!|warn).*|Node\.js v.*|(duration_ms|Time|Duration|Start at|real|Done in)[: \t].*|\[signal .*|created by .*|E\s+Use -v .*)$|^> `)
	// Stack frames in the language's or a library's code.
	foreignFrame = lazy.MustCompile(`^\s*at (.*(node:|node_modules|<anonymous>\)$)|(org\.junit|org\.opentest4j|org\.apache\.maven|junit|java\.base|jdk|sun)[./])`)
	pythonFrame  = lazy.MustCompile(`^(\s*File "(/|~|<|\.\./|[^"]*site-packages/)|(/|~|<|\.\./|\S*site-packages/)\S*( \S+>)?:\d+: in )`)
	goCall       = lazy.MustCompile(`^\S.*\(.*\)$`)
	goFrame      = lazy.MustCompile(`^\t(\S+\.(go|s):\d+)`)
)

// Explain says what failed, in at most limit bytes, for a model that is to mend it. It covers the
// tests with the given IDs and the given steps or, with neither, whatever failed in r. The same
// fault gives the same text.
func Explain(r Result, ids []string, steps []Step, limit int) string {
	if len(ids)+len(steps) == 0 {
		for _, t := range r.Failing() {
			ids = append(ids, t.ID)
		}
		steps = slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return s.Kind == test || !s.failed() })
	}
	var faults, findings []fault
	for _, s := range steps {
		f := fault{title: "`" + s.Command + "`", body: condense(s.Output), timedOut: s.TimedOut}
		if s.Project != "." && s.Project != "" {
			f.title += " in " + s.Project
		}
		if len(s.Findings) > 0 {
			f.body = strings.Join(s.Findings, "\n")
		}
		if s.Kind == lint {
			findings = append(findings, f)
		} else {
			faults = append(faults, f)
		}
	}
	faults = append(faults, testFaults(r, ids)...)
	return render(merge(append(faults, findings...)), limit)
}

type fault struct {
	title, body string
	timedOut    bool
	absent      bool
	others      int // more faults with the same text
}

func testFaults(r Result, ids []string) []fault {
	byID := map[string]Test{}
	for _, t := range r.Tests {
		if byID[t.ID].Status != Failed {
			byID[t.ID] = t
		}
	}
	hasSubtests := map[string]bool{}
	for _, id := range ids {
		hasSubtests[id[:max(strings.LastIndexByte(id, '/'), 0)]] = true
	}
	var faults []fault
	for _, id := range slices.Sorted(slices.Values(ids)) {
		t, found := byID[id]
		if len(faults) >= mostExplained {
			faults = append(faults, fault{title: id})
			continue
		}
		body := condense(t.Output)
		switch {
		case !found:
			faults = append(faults, fault{title: id, absent: true, body: "it must exist and pass"})
		case t.Status == Skipped:
			faults = append(faults, fault{title: id, absent: true, body: "it is skipped, and must pass"})
		case t.Status == Passed:
		case body != "" || !hasSubtests[id]:
			faults = append(faults, fault{title: id, body: body}) // a Go test that fails only through its subtests is left out
		}
	}
	return faults
}

// merge drops the faults that an earlier one already shows.
func merge(faults []fault) []fault {
	var merged []fault
	for _, f := range faults {
		i := -1
		if f.body != "" {
			i = slices.IndexFunc(merged[:min(len(merged), mostExplained)], func(m fault) bool { return strings.Contains("\n"+m.body+"\n", "\n"+f.body+"\n") })
		}
		switch {
		case i < 0:
			merged = append(merged, f)
		case !strings.HasPrefix(merged[i].title, "`"):
			merged[i].others++
		}
	}
	return merged
}

func (f fault) String() string {
	title, verb := f.title, " failed"
	if f.others > 0 {
		title += fmt.Sprintf(" and %d more", f.others)
	}
	if f.timedOut {
		verb = " ran out of time"
	} else if f.absent {
		verb = " did not run"
	}
	if f.body == "" {
		return title + verb + "."
	}
	return title + verb + ":\n" + f.body
}

// render shares the limit among the first faults, and counts the rest.
func render(faults []fault, limit int) string {
	const tailRoom, noteRoom = 24, 32
	var parts []string
	room := limit
	for i, f := range faults {
		left := len(faults) - i
		if i > 0 && room < min(minShare/2, len(f.String())+2)+tailRoom {
			parts = append(parts, fmt.Sprintf("(%d more failed)", left))
			break
		}
		share := min(max(room/left, minShare), room-tailRoom)
		part := f.String()
		if len(part) > share {
			part = text.Shorten(part, max(share-noteRoom, 0))
		}
		parts, room = append(parts, part), room-len(part)-2
	}
	out := strings.Join(parts, "\n\n")
	return strings.ToValidUTF8(out[:min(len(out), max(limit, 0))], "")
}

func steady(line string) string {
	for _, u := range unsteady {
		line = u.pattern.ReplaceAllString(line, u.with)
	}
	return line
}

// condense keeps the lines of a failure that name a place in the repository, a value or a cause.
func condense(output string) string {
	var kept []string
	lines := strings.Split(strings.ReplaceAll(output, "INTERNALERROR> ", ""), "\n")
	for i := 0; i < len(lines); i++ {
		line, next := strings.TrimRight(lines[i], " \t"), ""
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		switch m := goFrame.FindStringSubmatch(next); {
		case m != nil && (goCall.MatchString(line) || strings.HasPrefix(line, "created by ")):
			if i++; !strings.ContainsAny(m[1][:1], "/~<_") {
				kept = append(kept, "at "+m[1])
			}
		case pythonFrame.MatchString(line):
			if strings.HasPrefix(next, "    ") {
				i++
			}
		case !noise.MatchString(line) && !foreignFrame.MatchString(line):
			kept = append(kept, steady(line))
		}
	}
	return strings.Join(slices.Compact(kept), "\n")
}
