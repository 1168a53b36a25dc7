package suite

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

var (
	located = lazy.MustCompile(`^(?:\[ERROR\] |vet: )?([^\s:()"'][^:()"']*\.\w+)(?::\[?|\()(\d+)(?:[:,]\d+)?[\])]?:? +(\S.*)`)
	stylish = lazy.MustCompile(`^\s+(\d+):\d+\s+(?:error|warning)\s+(.*)`) // ESLint: below a line with the file
	arrow   = lazy.MustCompile(`^\s*--> (.+?):(\d+):\d+$`)                 // rustc and ruff: below the message
	thrown  = lazy.MustCompile(`^(?:E\s+|\s*)(?:[\w.]*(?:Error|Exception|Exit)\b|error:|panic:|Cannot find)`)
	// What a test says when it needs a name that is still to be written.
	unwritten = lazy.MustCompile(`(?i)undefined|ImportError|ModuleNotFound|has no attribute|cannot find|not provide an export|unresolved import|could not compile|failed to (load|resolve)|is not a function`)
	places    = lazy.MustCompile(`\bline \d+|:\d+(:\d+)?`)
)

// findings lists the lines of a compiler or a linter that name a place, as "file:line: message".
func findings(at results.Place, output string) []string {
	var found []string
	add := func(file, line, message string) {
		if at.Repo != nil {
			if known := at.Repo.Locate(at.Dir, path.Clean(file)); known != "" {
				file = known
			}
		}
		if !strings.HasPrefix(message, "note:") && !strings.HasPrefix(message, "warning:") {
			found = append(found, path.Clean(file)+":"+line+": "+strings.Join(strings.Fields(message), " "))
		}
	}
	heading := ""
	for line := range strings.SplitSeq(output, "\n") {
		if m := stylish.FindStringSubmatch(line); m != nil {
			add(heading, m[1], m[2])
		} else if m := arrow.FindStringSubmatch(line); m != nil {
			add(m[1], m[2], heading)
		} else if m := located.FindStringSubmatch(line); m != nil {
			add(m[1], m[2], m[3])
		} else if line != "" && line[0] != ' ' {
			heading = line
		}
	}
	return found
}

// fresh lists the lines of now that base lacks. Line numbers do not count, since edits move them.
func fresh(base, now []string) []string {
	exact, moved := map[string]int{}, map[string]int{}
	shape := func(line string) string { return places.ReplaceAllString(steady(line), "") }
	for _, line := range base {
		exact[line]++
		moved[shape(line)]++
	}
	now = slices.DeleteFunc(slices.Clone(now), func(line string) bool {
		if exact[line]--; exact[line] < 0 {
			return false
		}
		moved[shape(line)]--
		return true
	})
	return slices.DeleteFunc(now, func(line string) bool {
		moved[shape(line)]--
		return moved[shape(line)] >= 0
	})
}

// broken returns what is newly wrong with a step, apart from failing tests.
func (d diff) broken(step Step) (string, bool) {
	before, _ := d.base.step(step.Name)
	switch {
	case step.Kind == test && !step.TimedOut:
		faults := d.newFaults(step)
		return strings.Join(faults, "\n"), len(faults) > 0
	case !step.failed():
		return "", false
	case step.TimedOut:
		return cmp.Or(d.now.byKey[key{step.Name, step.Name}].Output, step.Output) + "; look for an endless loop or a wait that never ends", !before.TimedOut
	case len(step.Findings) > 0:
		news := fresh(before.Findings, step.Findings)
		if before.Skipped != "" || before.failed() && len(before.Findings) == 0 {
			// The base was never linted, so only what lies in the changed files is held against the change.
			news = slices.DeleteFunc(news, func(line string) bool { return !d.namesChanged(line) })
		}
		return strings.Join(news, "\n"), len(news) > 0
	case !before.failed():
		return step.Output, true
	}
	news := fresh(strings.Split(before.Output, "\n"), strings.Split(step.Output, "\n"))
	news = slices.DeleteFunc(news, func(line string) bool { return !d.namesChanged(line) })
	return strings.Join(news, "\n"), len(news) > 0
}

func (d diff) namesChanged(line string) bool {
	return slices.ContainsFunc(d.changed, func(file string) bool { return mentions(line, path.Base(file)) })
}

// newFaults lists the output of a step's groups that fail now and did not, or that fail for a new reason.
func (d diff) newFaults(step Step) []string {
	var faults []string
	for _, t := range d.now.Tests {
		if t.Step != step.Name || t.Kind != Group || t.Status != Failed || slices.Contains(faults, t.Output) {
			continue
		}
		if d.newlyFailing(t) || d.worse(d.base.byKey[key{t.Step, t.ID}], t) {
			faults = append(faults, t.Output)
		}
	}
	return faults
}

// worse reports whether a group that failed to load on the base has a new cause. A test that now
// misses another name than before has none: a later task may write that one.
func (d diff) worse(before, now Test) bool {
	blamed := slices.ContainsFunc(d.changed, func(file string) bool {
		name := regexp.QuoteMeta(path.Base(file))
		return workspace.KindOf(file) != "" && regexp.MustCompile(`(^|\W)`+name+`(:\[?\d|", line \d)`).MatchString(now.Output)
	})
	return slices.ContainsFunc(fresh(causes(before.Output), causes(now.Output)), func(cause string) bool {
		return blamed || !unwritten.MatchString(cause)
	})
}

// causes lists the lines that say why something failed to build or load.
func causes(output string) []string {
	lines := slices.DeleteFunc(findings(results.Place{}, output), func(line string) bool { return strings.Contains(line, ": in ") })
	for line := range strings.SplitSeq(output, "\n") {
		if thrown.MatchString(line) && !strings.Contains(line, "could not compile") {
			lines = append(lines, line)
		}
	}
	return lines
}

// mentions reports whether word stands in s, and not as a part of a longer name.
func mentions(s, word string) bool {
	return word != "" && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(word)+`(\W|$)`).MatchString(s)
}
