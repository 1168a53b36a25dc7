package syntax

import (
	"go/format"
	goparser "go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/pullwright/pullwright/internal/repofs"
)

// Format applies the fixes that need no model to a change of tree. For Go these are a missing
// package clause, the imports and gofmt. Anything else, and Go that does not parse, stays as it is.
func Format(tree repofs.Tree, c repofs.Change) repofs.Change {
	if c.Delete || c.Mode == repofs.Symlink || path.Ext(c.Path) != ".go" || fixturePath.MatchString(c.Path) {
		return c
	}
	src, marked := strings.CutPrefix(string(c.Data), bom)
	eol := "\n"
	if 2*strings.Count(src, "\r\n") > strings.Count(src, "\n") {
		eol = "\r\n"
	}
	src, ok := fixImports(tree, c.Path, withPackageClause(tree, c.Path, src, eol), eol)
	if !ok {
		return c
	}
	formatted := gofmt(src, eol)
	old, existed := read(tree, c.Path)
	if original := strings.TrimPrefix(string(old), bom); existed && gofmt(original, eol) != original {
		formatted = formatTouched(original, src, formatted, eol)
	}
	if formatted == "" {
		return c
	}
	if marked {
		formatted = bom + formatted
	}
	c.Data = []byte(formatted)
	return c
}

// gofmt returns "" for source that does not parse.
func gofmt(src, eol string) string {
	formatted, _ := format.Source([]byte(strings.ReplaceAll(src, "\r\n", "\n")))
	return strings.ReplaceAll(string(formatted), "\n", eol)
}

// formatTouched takes gofmt's spacing only for the lines of edited that original lacks.
func formatTouched(original, edited, formatted, eol string) string {
	lines, tidy := strings.SplitAfter(edited, "\n"), strings.SplitAfter(formatted, "\n")
	kept, twin := align(edited, original), align(squeeze(edited), squeeze(formatted))
	for i, line := range lines {
		if kept[i] < 0 && twin[i] >= 0 {
			ending := line[len(strings.TrimRight(line, "\r\n")):]
			lines[i] = strings.TrimRight(tidy[twin[i]], "\r\n") + ending
		}
	}
	if merged := strings.Join(lines, ""); gofmt(merged, eol) == formatted {
		return merged
	}
	return edited
}

var squeeze = strings.NewReplacer(" ", "", "\t", "", "\r", "").Replace

// align gives, for each line of a, the index of the same line in b, or -1.
func align(a, b string) []int {
	a, b = a+"\n", b+"\n"
	var twins []int
	offset, next := 0, 0
	same := func(end int) {
		for range strings.Count(a[offset:end], "\n") {
			twins = append(twins, next)
			next++
		}
	}
	for _, edit := range udiff.Lines(a, b) {
		same(edit.Start)
		for range strings.Count(a[edit.Start:edit.End], "\n") {
			twins = append(twins, -1)
		}
		offset, next = edit.End, next+strings.Count(edit.New, "\n")
	}
	same(len(a))
	return twins
}

func withPackageClause(tree repofs.Tree, file, src, eol string) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile(file, -1, len(src)), []byte(src), nil, 0)
	if _, first, _ := s.Scan(); first == token.PACKAGE || first == token.EOF {
		return src
	}
	// Comments that a blank line sets apart, such as build constraints, belong above the clause.
	header, offset := 0, 0
	for line := range strings.Lines(src) {
		offset += len(line)
		if strings.TrimSpace(line) == "" {
			header = offset
		} else if !strings.HasPrefix(line, "//") {
			break
		}
	}
	return src[:header] + "package " + packageName(tree, file) + eol + eol + src[header:]
}

// packageName is the package of the file's old version or of its siblings, else main.
func packageName(tree repofs.Tree, file string) string {
	for i, sibling := range append([]string{file}, goFiles(tree, path.Dir(file))...) {
		src, _ := read(tree, sibling)
		f, err := goparser.ParseFile(token.NewFileSet(), sibling, src, goparser.PackageClauseOnly)
		switch {
		case err != nil:
		case i == 0:
			return f.Name.Name
		case !strings.Contains(string(src), "//go:build ignore"):
			return strings.TrimSuffix(f.Name.Name, "_test")
		}
	}
	return "main"
}

func goFiles(tree repofs.Tree, dir string) []string {
	return list(tree, func(file string) bool { return strings.HasSuffix(file, ".go") && path.Dir(file) == dir })
}
