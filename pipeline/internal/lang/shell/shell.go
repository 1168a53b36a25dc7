// Package shell describes shell scripts.
package shell

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var interpreters = []string{"sh", "bash", "dash"}

var _ = source.Register(&source.Language{
	Name: "shell", Title: "Shell", Extensions: []string{".sh", ".bash"}, Interpreters: interpreters, Use: source.Program,
	TestName: lazy.MustCompile(`_test\.sh$|^test([_-].*)?\.sh$`),
	Check:    check,
})

func check(_ context.Context, file string, src []byte) ([]source.Finding, error) {
	if name := source.Interpreter(src); name != "" && !slices.Contains(interpreters, name) {
		return nil, source.Unable(name + " scripts are not supported")
	}
	_, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(bytes.NewReader(src), file)
	var syntaxErr syntax.ParseError
	var dialectErr syntax.LangError
	switch {
	case errors.As(err, &syntaxErr):
		return []source.Finding{{Line: int(syntaxErr.Pos.Line()), Message: syntaxErr.Text}}, nil
	case errors.As(err, &dialectErr):
		return []source.Finding{{Line: int(dialectErr.Pos.Line()), Message: "bash does not support " + dialectErr.Feature}}, nil
	}
	return nil, err
}
