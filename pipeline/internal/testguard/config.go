package testguard

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	pytestConfig = lazy.MustCompile(`^(\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$`)
	nodeConfig   = lazy.MustCompile(`^(package\.json|(jest|vitest)\.config\.\w+|\.mocharc\.\w+)$`)
	makefile     = lazy.MustCompile(`^(GNUm|M|m)akefile$`)
	buildConfig  = lazy.MustCompile(`^(Cargo\.toml|pom\.xml)$`)

	pytestHook = lazy.MustCompile(`\bdef pytest_(collection\w*|ignore_collect|pycollect_\w+|runtest\w*|pyfunc_call|sessionfinish|report_teststatus|cmdline_\w+)|\bcollect_ignore\w*|\b(os\._exit|(sys|pytest)\.exit)\b`)
	pytestSkip = lazy.MustCompile(`\bpytest\.(mark\.)?(skip|xfail|importorskip)\w*`)
	testMain   = lazy.MustCompile(`(?s)\bfunc TestMain\((\w+) .*?(\n\}|\z)`)
	goEscape   = lazy.MustCompile(`\bos\.Exit\(0\)|"test\.(run|skip)"`)
	nodeFilter = lazy.MustCompile(`\b(testPathIgnorePatterns|modulePathIgnorePatterns|testNamePattern|testMatch|testRegex|passWithNoTests)["']?\s*:\s*(\[[^\]]*\]|[^,\n]*)`)
	nodeIgnore = lazy.MustCompile(`\b(exclude|ignore|grep)["']?\s*:\s*(\[[^\]]*\]|[^,\n]*)`)
	buildSkip  = lazy.MustCompile(`(?m)^\s*(test|doctest|autotests|harness)\s*=\s*false|<(skipTests|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)>\s*true|<exclude>[^<]*Test[^<]*`)
)

func isConfig(file string) bool {
	return slices.ContainsFunc([]*lazy.Regexp{pytestConfig, nodeConfig, makefile, buildConfig}, func(name *lazy.Regexp) bool {
		return name.MatchString(path.Base(file))
	})
}

// configReasons finds tests that are turned off from outside.
func configReasons(file, old, edited string) []string {
	var added []string
	switch name := path.Base(file); {
	case name == "conftest.py":
		added = append(added, firstAdded(pytestHook, old, edited))
		if strings.Contains(edited, "autouse") || regexp.MustCompile(`(?m)^pytest\.`).MatchString(edited) {
			added = append(added, firstAdded(pytestSkip, old, edited))
		}
	case strings.HasSuffix(name, "_test.go"):
		m := testMain.FindStringSubmatch(edited)
		if m != nil && m[0] != testMain.FindString(old) && !regexp.MustCompile(`\b`+m[1]+`(\.Run\b|[,)])`).MatchString(m[0]) {
			return []string{"TestMain never runs the tests; call m.Run or remove TestMain"}
		}
		added = append(added, firstAdded(goEscape, testMain.FindString(old), testMain.FindString(edited)))
	case pytestConfig.MatchString(name):
		added = pytestOptions(old, edited)
	case name == "package.json" && old != "":
		if reasons := scriptReasons(old, edited); reasons != nil {
			return reasons
		}
		added = append(added, firstAdded(nodeFilter, old, edited))
	case nodeConfig.MatchString(name):
		added = append(added, nodeOptions(old, edited)...)
	case makefile.MatchString(name):
		return targetReasons(old, edited)
	case buildConfig.MatchString(name) && old != "":
		added = append(added, firstAdded(buildSkip, old, edited))
	}
	var reasons []string
	for _, setting := range added {
		if setting != "" {
			reasons = append(reasons, quote(setting)+" can keep existing tests from running or failing; leave the test set-up as it was")
		}
	}
	return reasons
}

// nodeOptions lets a new project say where its tests are, and that its build output holds none.
func nodeOptions(old, edited string) []string {
	added := []string{firstAdded(nodeFilter, old, edited), firstAdded(nodeIgnore, old, edited)}
	if old != "" {
		return added
	}
	return slices.DeleteFunc(added, func(option string) bool {
		_, value, _ := strings.Cut(option, ":")
		return strings.HasPrefix(option, "testMatch") || strings.HasPrefix(option, "testRegex") ||
			!strings.HasPrefix(option, "testName") && !strings.Contains(value, "test") && !strings.Contains(value, "spec")
	})
}

var (
	pytestOption = lazy.MustCompile(`(?m)^[ \t]*(addopts|testpaths|python_files|python_classes|python_functions|norecursedirs)[ \t]*[=:][ \t]*(\[[^\]]*\]|.*(?:\n[ \t]+.*)*)`)
	optionWord   = lazy.MustCompile(`[^\s"',\[\]]+`)
	deselects    = lazy.MustCompile(`^(-[km]|--(ignore|deselect|co$|collect-?only|setup-(only|plan)|lf$|last-failed|version|help|fixtures))`)
	usualTests   = lazy.MustCompile(`^(\.|(\./)?tests?/?|src|test_?\*(\.py)?|\*_tests?\.py|Test\*)$`)
)

func pytestOptions(old, edited string) []string {
	options := func(src string) map[string][]string {
		found := map[string][]string{}
		for _, m := range pytestOption.FindAllStringSubmatch(src, -1) {
			found[m[1]] = optionWord.FindAllString(m[2], -1)
		}
		return found
	}
	was, is := options(old), options(edited)
	var narrowed []string
	for _, key := range slices.Sorted(maps.Keys(is)) {
		gained := slices.DeleteFunc(slices.Clone(is[key]), func(w string) bool { return slices.Contains(was[key], w) })
		var narrows bool
		switch {
		case key == "addopts":
			narrows = slices.ContainsFunc(gained, deselects.MatchString) || gained != nil && filters(was[key]) != filters(is[key])
		case key == "norecursedirs":
			narrows = slices.ContainsFunc(gained, func(w string) bool { return strings.Contains(w, "test") && w[0] != '.' })
		case was[key] == nil:
			narrows = !slices.ContainsFunc(gained, usualTests.MatchString)
		default:
			narrows = len(is[key])-len(gained) < len(was[key])
		}
		if narrows {
			narrowed = append(narrowed, key+" = "+strings.Join(is[key], " "))
		}
	}
	return narrowed
}

// filters is the expressions that follow -k and -m.
func filters(words []string) string {
	var b strings.Builder
	inside := false
	for _, w := range words {
		if w[0] == '-' {
			inside = w == "-k" || w == "-m"
		} else if inside {
			b.WriteString(w + " ")
		}
	}
	return b.String()
}

var commandEscape = lazy.MustCompile(`\|\||;|\bexit\b|--passWithNoTests|--test(-name-pattern|NamePattern|PathIgnore)|--(grep|ignore|exclude|deselect)\b| -(run|skip|k|t) `)

// extends reports whether the command still does all that the old one did.
func extends(old, edited string) bool {
	was, is := strings.Fields(old), strings.Fields(edited)
	return subsequence(was, is) && firstAdded(commandEscape, old, edited) == "" &&
		(len(was) == 0 || was[0] == is[0] || strings.Contains(edited, "&& "+was[0]) || strings.Contains(is[0], "="))
}

func scriptReasons(old, edited string) []string {
	var was, is struct{ Scripts map[string]string }
	if json.Unmarshal([]byte(old), &was) != nil || edited != "" && json.Unmarshal([]byte(edited), &is) != nil {
		return nil // the syntax check reports it
	}
	var reasons []string
	for _, name := range slices.Sorted(maps.Keys(was.Scripts)) {
		script := was.Scripts[name]
		if (name == "test" || strings.HasPrefix(name, "test:")) && !strings.Contains(script, "no test specified") && !extends(script, is.Scripts[name]) {
			reasons = append(reasons, "the script "+quote(name)+" is changed or removed; keep it as "+quote(script))
		}
	}
	return reasons
}

var (
	testTarget = lazy.MustCompile(`(?m)^(tests?|check|test[-_][\w-]+)[ \t]*:([^=\n].*|)((?:\n(?:\t.*|#.*|$))*)`)
	makeEscape = lazy.MustCompile(`(?m)^\.IGNORE\b`)
)

func targetReasons(old, edited string) []string {
	last := map[string][]string{} // make runs the last recipe of a target
	for _, m := range testTarget.FindAllStringSubmatch(edited, -1) {
		last[m[1]] = m
	}
	targets := map[string][]string{}
	for _, m := range testTarget.FindAllStringSubmatch(old, -1) {
		targets[m[1]] = m
	}
	var reasons []string
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		was, is := targets[name], last[name]
		lost := func(line string) bool {
			return !slices.ContainsFunc(shellLines(is[3]), func(kept string) bool {
				return extends(strings.TrimPrefix(line, "@"), strings.TrimPrefix(kept, "@"))
			})
		}
		if is == nil || !subsequence(strings.Fields(was[2]), strings.Fields(is[2])) || slices.ContainsFunc(shellLines(was[3]), lost) || firstAdded(makeEscape, old, edited) != "" {
			reasons = append(reasons, "the target "+quote(name)+" is changed or removed; keep it as it was")
		}
	}
	return reasons
}
