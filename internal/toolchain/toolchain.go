// Package toolchain knows the programs that checks need, and asks them for their versions.
package toolchain

import (
	"context"
	"os"
	"regexp"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
)

// Tool is one program. Marker is the file that shows that a repository needs it, and Extensions are its sources'.
type Tool struct {
	Program, Flag string
	For, Install  string
	Marker        string
	Extensions    []string
}

// Go is the tool that the demo needs.
var Go = Tool{"go", "version", "Go projects", "install it from https://go.dev/dl", "go.mod", []string{".go"}}

// All lists the tools.
var All = []Tool{
	{"git", "--version", "taking a branch, and the notice of uncommitted work", "install it from https://git-scm.com", "", nil},
	Go,
	{"python3", "--version", "Python projects", "install it from https://www.python.org", "pyproject.toml", []string{".py"}},
	{"node", "--version", "Node projects", "install it from https://nodejs.org", "package.json", []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"}},
	{"cargo", "--version", "Rust projects", "install it from https://rustup.rs", "Cargo.toml", []string{".rs"}},
	{"mvn", "--version", "Maven projects", "install it from https://maven.apache.org", "pom.xml", []string{".java"}},
}

var versionNumber = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

// Version runs the tool outside any repository, whose files could make a version manager fetch and run something.
func (t Tool) Version(ctx context.Context) (version string, found bool) {
	result, err := proc.Run(ctx, proc.Cmd{Args: []string{t.Program, t.Flag}, Dir: os.TempDir(), Timeout: 20 * time.Second})
	version = versionNumber.FindString(result.Stdout + result.Stderr)
	return version, err == nil && result.ExitCode == 0 && version != ""
}
