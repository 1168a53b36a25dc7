package lang

import (
	"path"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	testName = lazy.MustCompile(`_test\.(go|py|rs|sh|[cm]?[jt]sx?)$|^test_.*\.(py|sh)$|^(tests?|conftest)\.py$|^tests\.rs$` +
		`|(^test|[.-]test|\.spec|\.cy)\.[cm]?[jt]sx?$|^Test[A-Z].*\.java$|[a-z0-9](Tests?|TestCase|IT)\.java$|^test(-.*)?\.sh$|\.(bats|golden|snap)$`)
	testFolder    = lazy.MustCompile(`(^|/)(tests?|__tests__|__mocks__)/`)
	fixtureFolder = lazy.MustCompile(`(^|/)(testdata|__fixtures__|__snapshots__)/|(^|/)(tests?|__tests__|spec)/(.*/)?fixtures/`)
)

// IsTest reports whether a path is a test, or a helper or fixture of tests, by the conventions of
// Go, Python, JavaScript, TypeScript, Rust, Java and shell.
func IsTest(file string) bool {
	return testName.MatchString(path.Base(file)) || testFolder.MatchString(file) || fixtureFolder.MatchString(file)
}
