package results

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

type goEvent struct {
	Action, Package, ImportPath, Test, Output, FailedBuild string

	terse bool // a verdict in plain output that has no sign of -v
	empty bool // a verdict that says "no tests to run"
}

type goTest struct {
	name, status string
	output       strings.Builder
}

type goPackage struct {
	name, status, failedBuild string
	tests                     []*goTest
	byName                    map[string]*goTest
	output                    strings.Builder // printed outside any test
	finished                  bool            // the test program printed its last word, PASS or FAIL
	terse, empty              bool            // of plain output; see goEvent
}

func (p *goPackage) test(name string) *goTest {
	if p.byName[name] == nil {
		p.byName[name] = &goTest{name: name}
		p.tests = append(p.tests, p.byName[name])
	}
	return p.byName[name]
}

var (
	goStatus  = map[string]string{"pass": Passed, "fail": Failed, "skip": Skipped}
	goMarker  = lazy.MustCompile(`(?:^=== (?:RUN|CONT|NAME|PAUSE)\s*(\S*)|--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\))$`)
	goVerdict = lazy.MustCompile(`^(ok  |FAIL|\?   )\t(\S+)[\t ](.*)`)
	goBareLoc = lazy.MustCompile(`(?m)^(\s+)([\w.-]+\.go:\d+:)`)
)

// Go reads the output of go test, with -json or without.
func Go(at Place, output string) Report {
	var order []*goPackage
	packages, builds := map[string]*goPackage{}, map[string]string{}
	var readable strings.Builder
	for _, e := range goEvents(at, output, &readable) {
		if e.Package == "" {
			builds[e.ImportPath] += e.Output
			continue
		}
		if packages[e.Package] == nil {
			packages[e.Package] = &goPackage{name: e.Package, byName: map[string]*goTest{}}
			order = append(order, packages[e.Package])
		}
		packages[e.Package].record(e)
	}
	report := Report{Known: len(order) > 0 || strings.Contains(output, "matched no packages"), Text: readable.String()}
	for _, p := range order {
		report.Cases = append(report.Cases, p.cases(GoDir(at.Repo, p.name), builds)...)
	}
	return report
}

func (p *goPackage) record(e goEvent) {
	line := strings.TrimSuffix(e.Output, "\n")
	switch {
	case line == "PASS" || line == "FAIL":
		p.finished = true
	case goMarker.MatchString(line) || goVerdict.MatchString(line):
	case e.Test != "":
		t := p.test(e.Test)
		t.output.WriteString(e.Output)
		if status := goStatus[e.Action]; status != "" && t.status != Failed {
			t.status = status
		}
	case goStatus[e.Action] != "":
		p.status, p.failedBuild, p.terse, p.empty = goStatus[e.Action], e.FailedBuild, e.terse, e.empty
	default:
		p.output.WriteString(e.Output)
	}
}

func (p *goPackage) cases(dir string, builds map[string]string) []Case {
	var cases []Case
	fault := ""
	for _, t := range p.tests {
		c := Case{ID: p.name + "." + t.name, File: dir, Status: t.status, Unit: p.name}
		if c.Status == "" && p.status == Passed {
			continue // a benchmark, or the output of a go test that a test ran
		}
		if c.Status != Passed {
			c.Output = goBareLoc.ReplaceAllStringFunc(t.output.String(), func(s string) string {
				return path.Join(dir, strings.TrimSpace(s))
			})
		}
		if c.Status == "" {
			c.Status, c.Output = Failed, c.Output+"the test did not finish\n"
		}
		if c.Status == Failed {
			fault += c.Output
		}
		cases = append(cases, c)
	}
	own := p.output.String()
	switch {
	case p.status == Skipped || p.finished && p.status == Passed:
	case p.status == Passed && len(cases) > 0:
	case p.status == Passed && p.terse: // without -v, the package is all that is named
		if !p.empty {
			cases = append(cases, Case{ID: p.name, File: dir, Status: Passed, Unit: p.name, Whole: true})
		}
	case p.status == Passed && own != "": // a TestMain that says why it runs nothing
		cases = append(cases, Case{ID: p.name, File: dir, Status: Skipped, Output: own, Unit: p.name, Whole: true})
	case p.status == Passed:
		cases = append(cases, unloaded(p.name, dir, "the test program exited before it ran any test"))
	case !p.finished || !(Report{Cases: cases}).Failed():
		cases = append(cases, unloaded(p.name, dir, p.buildOutput(builds)+fault+own))
	}
	return cases
}

// buildOutput is the compiler's complaint about this package or the one that it waited for.
// Plain output does not say which that was, and neither does Go before 1.24.
func (p *goPackage) buildOutput(builds map[string]string) string {
	if p.failedBuild != "" && builds[p.failedBuild] != "" {
		return builds[p.failedBuild]
	}
	if len(p.tests) > 0 {
		return ""
	}
	if own := builds[p.name] + builds[p.name+"_test"]; own != "" {
		return own
	}
	return builds[""]
}

// GoDir is the folder of a package of the repository, or "".
func GoDir(repo *workspace.Repo, importPath string) string {
	dir, longest := "", 0
	for _, p := range repo.Projects {
		if p.Kind == workspace.Go && len(p.Name) > longest && workspace.Within(importPath, p.Name) {
			dir, longest = path.Join(p.Dir, strings.TrimPrefix(importPath, p.Name)), len(p.Name)
		}
	}
	return dir
}

func goEvents(at Place, output string, readable *strings.Builder) []goEvent {
	var events []goEvent
	plain := plainGo{terse: !strings.Contains(output, "=== RUN") && !at.Verbose}
	for _, line := range lines(output) {
		var e goEvent
		if strings.HasPrefix(line, `{"`) && json.Unmarshal([]byte(line), &e) == nil && e.Action != "" {
			events = append(events, e)
			line = strings.TrimSuffix(e.Output, "\n")
		} else {
			events = append(events, plain.read(line)...)
		}
		if m := goMarker.FindStringSubmatch(line); line != "" && line != "PASS" && (m == nil || m[2] == "FAIL") {
			readable.WriteString(line + "\n")
		}
	}
	return events
}

// plainGo makes events of plain output, in which a package is named only after its tests.
type plainGo struct {
	pending        []goEvent
	test, building string
	terse          bool
}

func (g *plainGo) read(line string) []goEvent {
	if m := goVerdict.FindStringSubmatch(line); m != nil {
		action := map[string]string{"ok  ": "pass", "FAIL": "fail", "?   ": "skip"}[m[1]]
		events := append(g.pending, goEvent{Action: action, terse: g.terse, empty: strings.Contains(m[3], "no tests to run")})
		for i := range events {
			events[i].Package = m[2]
		}
		*g = plainGo{terse: g.terse}
		return events
	}
	m := goMarker.FindStringSubmatch(line)
	switch {
	case m != nil && m[2] != "":
		g.test, g.building = m[3], ""
		g.pending = append(g.pending, goEvent{Action: strings.ToLower(m[2]), Test: g.test})
	case m != nil:
		g.test, g.building = m[1], ""
		g.pending = append(g.pending, goEvent{Action: "run", Test: g.test})
	case line == "PASS" || line == "FAIL":
		g.test = ""
		g.pending = append(g.pending, goEvent{Output: line + "\n"})
	case g.test == "" && strings.HasPrefix(line, "# "):
		g.building, _, _ = strings.Cut(line[2:], " ")
	case g.building != "":
		return []goEvent{{ImportPath: g.building, Output: line + "\n"}, {Output: line + "\n"}}
	default:
		g.pending = append(g.pending, goEvent{Test: g.test, Output: line + "\n"})
	}
	return nil
}
