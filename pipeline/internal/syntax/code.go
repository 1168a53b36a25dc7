package syntax

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	goparser "go/parser"
	"go/scanner"
	"go/token"
	"os"
	"path"
	"strings"
	"time"

	"github.com/evanw/esbuild/pkg/api"
	shell "mvdan.cc/sh/v3/syntax"

	"github.com/pullwright/pullwright/internal/proc"
)

func parseGo(_ context.Context, file string, src []byte) ([]Finding, error) {
	_, err := goparser.ParseFile(token.NewFileSet(), file, src, goparser.SkipObjectResolution)
	var errs scanner.ErrorList
	if !errors.As(err, &errs) {
		return nil, err
	}
	var findings []Finding
	for _, e := range errs {
		findings = append(findings, Finding{Line: lineAt(src, e.Pos.Offset), Message: e.Msg})
	}
	return findings, nil
}

//go:embed inspect.py
var inspectScript string

// inspectPython runs one job of inspect.py on src. The flags keep the user's site packages,
// start-up files and working folder out of the interpreter.
func inspectPython(ctx context.Context, job string, src []byte, answer any) error {
	python, ok := proc.Find("python3")
	if !ok {
		return unable("python3 is not installed")
	}
	result, err := proc.Run(ctx, proc.Cmd{
		Args:    []string{python, "-I", "-S", "-B", "-W", "ignore", "-c", inspectScript, job},
		Dir:     os.TempDir(),
		Stdin:   src,
		Timeout: 30 * time.Second,
	})
	if err != nil || result.ExitCode != 0 || json.Unmarshal([]byte(result.Stdout), answer) != nil {
		return unable("python3 could not read it")
	}
	return nil
}

func parsePython(ctx context.Context, _ string, src []byte) ([]Finding, error) {
	var findings []Finding
	err := inspectPython(ctx, "compile", src, &findings)
	return findings, err
}

func parseScript(_ context.Context, file string, src []byte) ([]Finding, error) {
	loader := api.LoaderJSX // React projects keep JSX in .js files too
	switch strings.ToLower(path.Ext(file)) {
	case ".ts", ".mts", ".cts":
		loader = api.LoaderTS
	case ".tsx":
		loader = api.LoaderTSX
	}
	result := api.Transform(string(src), api.TransformOptions{
		Loader:      loader,
		Sourcefile:  path.Base(file),
		LogLevel:    api.LogLevelSilent,
		TsconfigRaw: `{"compilerOptions":{"experimentalDecorators":true}}`,
	})
	var findings []Finding
	for _, e := range result.Errors {
		if strings.HasSuffix(e.Text, "must be initialized") && strings.Contains(path.Base(file), ".d.") {
			continue // a declaration file's constants have no values
		}
		finding := Finding{Message: e.Text}
		if e.Location != nil {
			finding.Line = e.Location.Line
		}
		findings = append(findings, finding)
	}
	if len(findings) > 0 && bytes.Contains(src, []byte("@flow")) {
		return nil, unable("Flow types are not supported")
	}
	return findings, nil
}

func parseShell(_ context.Context, file string, src []byte) ([]Finding, error) {
	if name := interpreter(src); name != "" && scriptExtensions[name] != ".sh" {
		return nil, unable(name + " scripts are not supported")
	}
	_, err := shell.NewParser(shell.Variant(shell.LangBash)).Parse(bytes.NewReader(src), file)
	var syntaxErr shell.ParseError
	var dialectErr shell.LangError
	switch {
	case errors.As(err, &syntaxErr):
		return []Finding{{Line: int(syntaxErr.Pos.Line()), Message: syntaxErr.Text}}, nil
	case errors.As(err, &dialectErr):
		return []Finding{{Line: int(dialectErr.Pos.Line()), Message: "bash does not support " + dialectErr.Feature}}, nil
	}
	return nil, err
}
