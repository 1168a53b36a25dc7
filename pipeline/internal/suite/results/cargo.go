package results

import (
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	// On one core a test is named before it runs, so one that exits leaves its line open for the next program.
	cargoProgram = lazy.MustCompile(`^(?:test .+ \.\.\. )?\s+(?:Running (?:unittests )?(\S+) \(.*?([\w-]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$`)
	cargoTest    = lazy.MustCompile(`^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)`)
	cargoOutput  = lazy.MustCompile(`^---- (.+) stdout ----$`)
	cargoDocLine = lazy.MustCompile(` \(line \d+\)`)
)

// Cargo reads the output of cargo test, with both streams in the order they were written.
func Cargo(at Place, output string) Report {
	var r Report
	var header []string
	all, from := lines(output), 0
	for i, line := range all {
		if m := cargoProgram.FindStringSubmatch(line); m != nil {
			r.Add(cargoCases(at, header, all[from:i]))
			header, from = m, i+1
		}
	}
	r.Add(cargoCases(at, header, all[from:]))
	return r
}

// cargoCases reads the output of one test program.
func cargoCases(at Place, header, output []string) Report {
	unit, file := path.Join(at.Dir, "cargo"), ""
	switch {
	case header == nil: // cargo --quiet does not name its programs
	case header[3] != "":
		unit = header[3] + "(doc)"
	default:
		unit, file = header[2]+"("+path.Join(at.Dir, header[1])+")", at.Repo.Locate(at.Dir, header[1])
	}
	var r Report
	byName := map[string]int{}
	started, finished, current := false, false, -1
	for _, line := range output {
		if m := cargoTest.FindStringSubmatch(line); m != nil {
			status := map[string]string{"ok": Passed, "FAILED": Failed, "ignored": Skipped}[m[2]]
			byName[m[1]] = len(r.Cases) + 1
			// A doctest is named by its line, which any edit above it moves.
			r.Cases = append(r.Cases, Case{ID: unit + "::" + cargoDocLine.ReplaceAllString(m[1], ""), File: file, Unit: unit, Status: status})
		} else if m := cargoOutput.FindStringSubmatch(line); m != nil {
			current = byName[m[1]] - 1
		} else if strings.HasPrefix(line, "test result: ") || line == "failures:" {
			finished, current = finished || line != "failures:", -1
		} else if current >= 0 {
			r.Cases[current].Output += line + "\n"
		}
		started = started || strings.HasPrefix(line, "running ")
	}
	r.Known = header != nil || len(r.Cases) > 0
	if r.Known && started && !finished {
		r.Cases = append(r.Cases, unloaded(unit, file, strings.Join(output, "\n")+"\nthe test program exited before its last test"))
	}
	return r
}
