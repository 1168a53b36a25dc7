package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// Jest reads the JSON report of Jest or Vitest.
func Jest(at Place, report string) Report {
	var parsed struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []struct {
				Title           any // old versions pass on whatever a test was named with
				AncestorTitles  []any
				Status          string
				FailureMessages []string
			}
		}
	}
	r := Report{Known: true, Cut: json.Unmarshal([]byte(report), &parsed) != nil}
	for _, f := range parsed.TestResults {
		file, explained := at.file(f.Name), false
		for _, a := range f.AssertionResults {
			c := Case{File: file, Unit: file, Status: Skipped, Output: strings.Join(a.FailureMessages, "\n")}
			c.ID = file
			for _, title := range append(a.AncestorTitles, a.Title) {
				c.ID += fmt.Sprint(" > ", title)
			}
			if a.Status == Passed || a.Status == Failed {
				c.Status = a.Status
			}
			r.Cases, explained = append(r.Cases, c), explained || c.Status == Failed
		}
		if f.Status == Failed && !explained {
			if !strings.Contains(f.Message, file) {
				f.Message = "while loading " + file + ":\n" + f.Message
			}
			r.Cases = append(r.Cases, unloaded(file, file, f.Message))
		}
	}
	return r
}

// Mocha reads the report of reporters/mocha.cjs.
func Mocha(at Place, report string) Report {
	type test struct {
		FullTitle, File string
		Err             struct{ Stack, Message string }
	}
	var parsed struct{ Passes, Failures, Pending []test }
	r := Report{Known: true, Cut: json.Unmarshal([]byte(report), &parsed) != nil}
	add := func(status string, tests []test) {
		for _, t := range tests {
			file := at.file(t.File)
			r.Cases = append(r.Cases, Case{ID: file + " > " + t.FullTitle, File: file, Unit: file, Status: status, Output: cmp.Or(t.Err.Stack, t.Err.Message)})
		}
	}
	add(Passed, parsed.Passes)
	add(Failed, parsed.Failures)
	add(Skipped, parsed.Pending)
	return r
}

var (
	tapPlan  = lazy.MustCompile(`(?m)^1\.\.\d+`)
	tapPoint = lazy.MustCompile(`^( *)(not ok|ok) \d+(?: -)? ?(.*?)(?: # ((?i:skip|todo))\b.*| # time=.*)?$`)
)

// maxDiagnostics is the most that is kept of what TAP says below one failing test.
const maxDiagnostics = 16 << 10

// TAP reads the Test Anything Protocol. A test with subtests counts only if it fails and none of them does.
func TAP(at Place, output string) Report {
	if !strings.Contains(output, "TAP version 1") && !tapPlan.MatchString(output) {
		return Report{}
	}
	r := Report{Known: true, Cut: !tapPlan.MatchString(output) || strings.Contains(output, "\nBail out!")}
	var depths []int
	current, indent := -1, 0
	for _, line := range lines(output) {
		m := tapPoint.FindStringSubmatch(line)
		if m == nil {
			if below := strings.HasPrefix(line, strings.Repeat(" ", indent+2)) || strings.HasPrefix(line, "#  "); current < 0 || !below {
				current = -1
			} else if len(r.Cases[current].Output) < maxDiagnostics {
				r.Cases[current].Output += strings.TrimSpace(line) + "\n"
			}
			continue
		}
		indent, current = len(m[1]), -1
		c := Case{ID: m[3], Status: map[string]string{"ok": Passed, "not ok": Failed}[m[2]]}
		if m[4] != "" {
			c.Status = Skipped
		}
		first := len(r.Cases)
		for ; first > 0 && depths[first-1] > indent; first-- {
			r.Cases[first-1].ID, depths[first-1] = c.ID+" > "+r.Cases[first-1].ID, indent
		}
		if inner := (Report{Cases: r.Cases[first:]}); len(inner.Cases) == 0 || c.Status == Failed && !inner.Failed() {
			if c.Status == Failed {
				current = len(r.Cases)
			}
			r.Cases, depths = append(r.Cases, c), append(depths, indent)
		}
	}
	for i := range r.Cases {
		if at.Dir != "." {
			r.Cases[i].ID = at.Dir + " > " + r.Cases[i].ID
		}
	}
	return r
}
