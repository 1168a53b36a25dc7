// Package ruby describes Ruby.
package ruby

import (
	"context"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var _ = source.Register(&source.Language{
	Name: "ruby", Title: "Ruby", Extensions: []string{".rb", ".rake"}, Interpreters: []string{"ruby"}, Use: source.Program,
	TestName: lazy.MustCompile(`_(spec|test)\.rb$|^test_.*\.rb$|^(spec|test|rails)_helper\.rb$`),
	TestPath: lazy.MustCompile(`(^|/)spec/.*\.rb$`),
	Mask:     lexicon.Mask, Split: split, Sound: sound, StubBody: `raise NotImplementedError, "TODO"`, Runs: true,
	CodeStart: lazy.MustCompile(`^\s*(?:def [\w.]+[?!=]?(?:\(.*\))?$|(?:class|module) [A-Z][\w:]*(?: < \S+)?$|require(?:_relative)? ['"])`),
	Imports:   imports, ImportGroup: importGroup, IsModule: isModule,
	Check: check, Manifest: manifest,
})

func imports(f *source.File, n source.Node) []source.Imported {
	keyword, rest := source.CutWord(n.Signature)
	module := strings.Trim(rest, `'"() `)
	if keyword == "require_relative" {
		module = "./" + module
	}
	return []source.Imported{{Module: module, Alone: f.Text[n.Code:n.End]}}
}

func importGroup(module string, _ func(string) bool) int {
	if strings.HasPrefix(module, ".") {
		return 1
	}
	return 0
}

func isModule(module, file string) bool {
	return module == "./"+strings.TrimSuffix(path.Base(file), ".rb")
}

var syntaxError = lazy.MustCompile(`(?m)^(?:\S*ruby\S*: )?-:(\d+): (.*)`)

// check has Ruby parse the file, which runs none of it.
func check(ctx context.Context, _ string, src []byte) ([]source.Finding, error) {
	ruby, ok := proc.Find("ruby")
	if !ok {
		return nil, source.Unable("ruby is not installed")
	}
	if strings.HasPrefix(string(src), "#!") { // Ruby obeys the options there, and -r would load a file
		src = append([]byte("# "), src...)
	}
	result, err := proc.Run(ctx, proc.Cmd{
		Args: []string{ruby, "--disable=gems,rubyopt", "-W0", "-c"}, Dir: os.TempDir(), Stdin: src, Timeout: 30 * time.Second,
	})
	var findings []source.Finding
	for _, m := range syntaxError.FindAllStringSubmatch(result.Stderr, -1) {
		line, _ := strconv.Atoi(m[1]) // digits only
		findings = append(findings, source.Finding{Line: line, Message: m[2]})
	}
	if err != nil || result.ExitCode != 0 && len(findings) == 0 {
		return nil, source.Unable("ruby could not read it")
	}
	return findings, nil
}

var gem = lazy.MustCompile(`(?m)^([ \t]*)(?:gem|\w+\.add_(development_|runtime_)?dependency)[ (]+['"]([\w.-]+)['"](?:, *['"]([^'"]+)['"])?`)

// manifest finds only gems that are written out; the file is never run.
func manifest(file string) func(string) source.Manifest {
	name, isSpec := strings.CutSuffix(path.Base(file), ".gemspec")
	if !isSpec && name != "Gemfile" {
		return nil
	}
	return func(content string) (m source.Manifest) {
		if isSpec {
			m.Names = []string{name}
		}
		for _, match := range gem.FindAllStringSubmatch(content, -1) {
			inGroup := !isSpec && match[1] != ""
			m.Dependencies = append(m.Dependencies, source.Dependency{Name: match[3], Version: match[4], Extra: inGroup || match[2] == "development_"})
		}
		return m
	}
}
