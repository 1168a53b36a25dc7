package task

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const pythonFile, pythonTestFile = "solution.py", "test_solution.py"

const pythonIgnored = "__pycache__/\n.*\n!.gitignore\n"

var (
	pythonCheck     = regexp.MustCompile(`(?m)^def check\((\w+)\):`)
	pythonCheckCall = regexp.MustCompile(`(?m)^check\(\w+\)\s*\z`)
	pythonDef       = regexp.MustCompile(`(?m)^def (\w+)`)
)

func pythonTask(p problem, mode string) (Function, string, error) {
	head := strings.TrimSpace(p.Prompt) + "\n"
	body, test, request := p.shown(mode, pythonFile, "    raise NotImplementedError\n", "docstring")
	if strings.TrimSpace(test) == "" {
		test = fmt.Sprintf("def check(%s):\n    assert callable(%[1]s)\n", p.Function)
	}
	visible, err := pytestFile(p, test)
	if err != nil {
		return Function{}, "", err
	}
	hidden, err := pytestFile(p, p.Test)
	return Function{
		File: pythonFile, TestFile: pythonTestFile, Head: head, Command: "python3 -m pytest -q", Limit: 20 * time.Second,
		Start:    Files{pythonFile: head + strings.TrimRight(body, " \n") + "\n", pythonTestFile: visible, ".gitignore": pythonIgnored},
		Solution: Files{pythonFile: head + p.Canonical}, Hidden: Files{pythonTestFile: hidden},
	}, request, err
}

// pytestFile turns the data set's check function into a test that imports what it uses.
func pytestFile(p problem, test string) (string, error) {
	check := pythonCheck.FindStringSubmatch(test)
	if check == nil {
		return "", errors.New("a test has no function `check` of one argument")
	}
	opening := "def test_" + p.Function + "():"
	if check[1] != p.Function {
		opening = fmt.Sprintf("def test_%s(%s=%[1]s):", p.Function, check[1])
	}
	test = pythonCheckCall.ReplaceAllString(strings.Replace(test, check[0], opening, 1), "")
	names := []string{p.Function}
	for _, def := range pythonDef.FindAllStringSubmatch(p.Prompt, -1) {
		if strings.Contains(test, def[1]+"(") && !slices.Contains(names, def[1]) {
			names = append(names, def[1])
		}
	}
	return "from solution import " + strings.Join(names, ", ") + "\n\n\n" + strings.TrimSpace(test) + "\n", nil
}
