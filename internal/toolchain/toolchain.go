// Package toolchain describes the programs that checks need, and asks them for their versions.
package toolchain

import (
	"context"
	"os"
	"regexp"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
)

// Tool is one program. Each language lists its own.
type Tool struct {
	Program, VersionFlag string
	For, Home            string // what needs it, and where to get it
	// Kind names its projects, and Markers are the files that make a folder one. The first is the usual one.
	Kind    string
	Markers []string
}

// The tools that Pullwright itself uses: Git always, and Go for the demo.
var (
	Git = Tool{Program: "git", VersionFlag: "--version", For: "taking a branch, and the notice of uncommitted work", Home: "https://git-scm.com"}
	Go  = Tool{Program: "go", VersionFlag: "version", For: "Go projects", Home: "https://go.dev/dl", Kind: "go", Markers: []string{"go.mod"}}
)

var versionNumber = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

// Version runs the tool outside any repository, whose files could make a version manager fetch and run something.
func (t Tool) Version(ctx context.Context) (version string, found bool) {
	result, err := proc.Run(ctx, proc.Cmd{Args: []string{t.Program, t.VersionFlag}, Dir: os.TempDir(), Timeout: 20 * time.Second})
	version = versionNumber.FindString(result.Stdout + result.Stderr)
	return version, err == nil && result.ExitCode == 0 && version != ""
}
