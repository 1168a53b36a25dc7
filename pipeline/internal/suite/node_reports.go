package suite

import (
	_ "embed"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

//go:embed reporters/node_test.mjs
var nodeReporter []byte

//go:embed reporters/preload.cjs
var nodePreload []byte

//go:embed reporters/mocha.cjs
var mochaReporter []byte

// ownReportPattern matches a command whose own report may be read by a later one, or that never ends. It is also used in JavaScript.
const ownReportPattern = `--outputFile|--watch |mocha.* (-O|--reporter-options?)[ =]|mocha.* (-R|--reporter)[ =](tap|json|xunit|markdown|doc|\S*[-/.])`

var (
	lastRunner = lazy.MustCompile(`(?:^|[\s/])(jest|vitest|mocha|react-scripts test)(?:\.js)?(?:\s[^&;|<>#()\n]*)?$`)
	ownReport  = lazy.MustCompile(ownReportPattern)
	nodeTest   = lazy.MustCompile(`\b(node|tsx)\s([^&;|]*\s)?--test(\s|$)`)
	scriptName = lazy.MustCompile(`[\w:.-]+`)
)

// reportFlags make each runner write a report to the file $REPORT.
var reportFlags = map[string][]string{
	"jest":   {"--passWithNoTests", "--json", "--outputFile=$REPORT"},
	"vitest": {"--run", "--passWithNoTests", "--reporter=default", "--reporter=json", "--outputFile.json=$REPORT"},
	"mocha":  {"--reporter-options=output=$REPORT"},
}

// watchNode asks each JavaScript runner that a command starts for a report, and returns the command to run.
func (j *job) watchNode(command string) (string, error) {
	if !j.holds(workspace.Node) && !nodeTest.MatchString(command) && !lastRunner.MatchString(command) {
		return command, nil
	}
	flags := map[string][]string{}
	for runner, own := range reportFlags {
		flags[runner] = slices.Concat(own, j.onlyNode(runner))
	}
	forMocha := filepath.Join(j.reports, "mocha.cjs")
	flags["mocha"] = append(flags["mocha"], "--reporter="+forMocha)
	settings, _ := json.Marshal(map[string]any{"flags": flags, "only": j.onlyPaths(), "ownReport": ownReportPattern}) // only strings
	preload, reporter := filepath.Join(j.reports, "preload.cjs"), filepath.Join(j.reports, "reporter.mjs")
	options := "--require " + strconv.Quote(preload)
	if scripts := j.scriptsBehind(command); nodeTest.MatchString(scripts) && !strings.Contains(scripts, "test-reporter") {
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(reporter), "/")}
		options += " --test-reporter=" + strconv.Quote(address.String())
	}
	j.env = append(j.env, "NODE_OPTIONS="+options)

	// A script that sets NODE_OPTIONS loses the preload. Arguments still reach its last command.
	script, separator := j.expandScript(command)
	if m := lastRunner.FindStringSubmatch(script); m != nil && strings.Contains(script, "NODE_OPTIONS") && !ownReport.MatchString(script) {
		runner := strings.Replace(m[1], "react-scripts test", "jest", 1)
		command += separator
		for _, flag := range flags[runner] {
			if !slices.Contains(strings.Fields(m[0]), flag) {
				command += " " + quote(strings.Replace(flag, "$REPORT", filepath.Join(j.reports, runner+"-last.json"), 1))
			}
		}
	}
	return command, errors.Join(os.WriteFile(preload, nodePreload, 0o600), os.WriteFile(reporter, nodeReporter, 0o600),
		os.WriteFile(forMocha, mochaReporter, 0o600), os.WriteFile(filepath.Join(j.reports, "preload.json"), settings, 0o600))
}

// scriptsBehind is a command with the text of every package script that it may call, a line each.
func (j *job) scriptsBehind(command string) string {
	p := j.repo.Owner(workspace.Node, path.Join(j.dir, "package.json"))
	texts, seen := []string{command}, map[string]bool{}
	for i := 0; p != nil && i < len(texts); i++ {
		for _, name := range scriptName.FindAllString(texts[i], -1) {
			if script := p.Node.Scripts[name]; script != "" && !seen[name] {
				texts, seen[name] = append(texts, script), true
			}
		}
	}
	return strings.Join(texts, " ;\n")
}

// nodeReports joins the reports of every JavaScript runner that ran.
func (j *job) nodeReports() (report results.Report) {
	for _, name := range j.reportsLike("*-*.json") {
		parse := results.Jest
		if strings.HasPrefix(name, "mocha-") {
			parse = results.Mocha
		}
		text, _ := j.report(name)
		report.Add(parse(j.place(), text))
	}
	if lines, ok := j.report("node.jsonl"); ok {
		own := results.Lines(j.place(), lines, " > ")
		if len(j.scope.Only) > 0 { // the preload ended the other files
			own.Cases = slices.DeleteFunc(own.Cases, func(c results.Case) bool { return c.ID == c.File && !slices.Contains(j.scope.Only, c.File) })
		}
		report.Add(own)
	}
	return report
}
