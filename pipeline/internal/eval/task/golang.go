package task

import (
	_ "embed" // for the assert package
	"fmt"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/pipeline/internal/syntax"
)

const goFile, goTestFile, goPackage, goStub = "solution.go", "solution_test.go", "package solution\n\n", "\tpanic(\"not implemented\")\n}\n"

// goAssert stands in for testify, of which the tests use only Equal, so that no task needs a download.
//
//go:embed assert.go.txt
var goAssert string

func goTask(p problem, mode string) (Function, string, error) { //nolint:unparam // it is one of the builders
	module := Files{"go.mod": "module solution\n\ngo 1.22\n", "assert/assert.go": goAssert}
	source := func(body string) string { return module.Tidied(goFile, goPackage+p.Prompt+body) }
	tests := func(test string) string {
		return module.With(Files{goFile: source(p.Canonical)}).Tidied(goTestFile, goPackage+"import (\n\"testing\"\n\n\"solution/assert\"\n)\n\n"+test)
	}
	body, test, request := p.shown(mode, goFile, goStub, "comment")
	if strings.TrimSpace(test) == "" {
		test = fmt.Sprintf("func Test%s(t *testing.T) {\n_ = %[1]s\n}\n", p.Function)
	}
	return Function{
		File: goFile, TestFile: goTestFile, Head: strings.TrimSuffix(source(goStub), goStub),
		Command: "go test -timeout 20s -vet=off .", Limit: 10 * time.Minute, // it may have to compile the standard library
		Start:    module.With(Files{goFile: source(body), goTestFile: tests(test)}),
		Solution: Files{goFile: source(p.Canonical)}, Hidden: Files{goTestFile: tests(p.Test)},
	}, request, nil
}

// Tidied gives a Go file among f the imports that it needs, and formats it. Other files stay as they are.
func (f Files) Tidied(file, source string) string {
	if !strings.HasSuffix(file, ".go") {
		return source
	}
	others := f.With(nil)
	delete(others, file)
	return string(syntax.Format(memtree.Of(others), repofs.Change{Path: file, Data: []byte(source)}).Data)
}
