package results

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// Lines reads the report of Pullwright's own reporters for unittest and node --test: one JSON
// object a line, with a last one that says "end". A test that was started and has no later line failed.
func Lines(at Place, report, separator string) Report {
	r := Report{Known: true, Cut: true}
	started := map[string]int{}
	for _, line := range lines(report) {
		var e struct{ File, Name, Status, Output string }
		if json.Unmarshal([]byte(line), &e) != nil || !slices.Contains([]string{Passed, Failed, Skipped, "started", "end"}, e.Status) {
			continue
		}
		if e.Status == "end" {
			r.Cut = false
			continue
		}
		file := at.file(e.File)
		c := Case{ID: file + separator + e.Name, File: file, Unit: file, Status: e.Status, Output: e.Output}
		if e.Name == "" {
			c.ID, c.Whole = file, e.Status != Passed
		}
		if i, ok := started[c.ID]; ok && e.Status != "started" {
			r.Cases[i] = c
			delete(started, c.ID)
			continue
		}
		if e.Status == "started" {
			c.Status, c.Output, started[c.ID] = Failed, "the test did not finish", len(r.Cases)
		}
		r.Cases = append(r.Cases, c)
	}
	return r
}

var (
	unittestRan    = lazy.MustCompile(`(?m)^Ran (\d+) tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(.*)`)
	unittestStart  = lazy.MustCompile(`^(\w+) \(([\w.]+)\)(?: \.\.\. |$)`)
	unittestEnd    = lazy.MustCompile(`(?:^|\.\.\. )(ok|expected failure|skipped .*)$`)
	unittestFault  = lazy.MustCompile(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)`)
	unittestNotRun = lazy.MustCompile(`(?:skipped|expected failures)=(\d+)`)
)

// Unittest reads what Python's unittest prints. Without -v it names only the tests that fail.
func Unittest(at Place, output string) Report {
	summaries := unittestRan.FindAllStringSubmatch(output, -1)
	if summaries == nil {
		return Report{}
	}
	r := Report{Known: true, Cases: unittestVerbose(at, output)}
	failed := map[string]bool{}
	for _, block := range strings.Split(output, strings.Repeat("=", 70)+"\n")[1:] {
		if m := unittestFault.FindStringSubmatch(block); m != nil {
			c := unittestCase(at, m[1], m[2])
			_, body, _ := strings.Cut(block, strings.Repeat("-", 70)+"\n")
			c.Status = Failed
			c.Output, _, _ = strings.Cut(body, strings.Repeat("-", 70))
			r.Cases, failed[c.ID] = append(r.Cases, c), true
		}
	}
	if len(r.Cases) > 0 && slices.ContainsFunc(lines(output), unittestStart.MatchString) {
		return r
	}
	r.Unnamed = -len(failed)
	for _, m := range summaries {
		n, _ := strconv.Atoi(m[1])
		r.Unnamed += n
		for _, notRun := range unittestNotRun.FindAllStringSubmatch(m[2], -1) {
			n, _ := strconv.Atoi(notRun[1])
			r.Unnamed -= n
		}
	}
	r.Unnamed = max(r.Unnamed, 0)
	return r
}

// unittestVerbose finds the tests that passed or were skipped. A docstring, or what a test prints,
// may stand between a test's name and its verdict.
func unittestVerbose(at Place, output string) []Case {
	var cases []Case
	var running []string
	for _, line := range lines(output) {
		if m := unittestStart.FindStringSubmatch(line); m != nil {
			running = m
		}
		if m := unittestEnd.FindStringSubmatch(line); m != nil && running != nil {
			c := unittestCase(at, running[1], running[2])
			if m[1] != "ok" {
				c.Status, c.Output = Skipped, m[1]
			}
			cases, running = append(cases, c), nil
		}
	}
	return cases
}

func unittestCase(at Place, name, class string) Case {
	class = strings.TrimSuffix(class, "."+name) // Python 3.11 repeats the name
	if !strings.HasPrefix(class, "unittest.loader.") {
		return named(at, class, name, ".py")
	}
	c := named(at, name, "", ".py")
	c.ID, c.Whole = c.Unit, true
	return c
}
