package libraries

import (
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// use is one import. For "from a import b", the module is a.b.
type use struct {
	module string
	line   int
}

var (
	pythonImport  = lazy.MustCompile(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:\\\n|[^\n;])+)`)
	pythonDynamic = lazy.MustCompile(`\b(?:import_module|__import__)\(\s*("+)\s*\)`)
	scriptImport  = lazy.MustCompile(`(?:^|[^\w$.])(?:(?:import|export)\b[\w\s\x01{},*$]*?\bfrom\s*|import\s*|(?:import|require)\s*\(\s*)("+)\s*(\+?)`)
	rustImport    = lazy.MustCompile(`(?m)^[ \t]*(?:pub(?:\([^)]*\))?\s+)?(?:use|extern\s+crate)\s+(?:::)?([\w:]+)(\{[^;]*)?`)
	javaImport    = lazy.MustCompile(`(?m)^[ \t]*import\s+(?:static\s+)?([\w.]*\w)`)
	cLikeNoise    = lazy.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|r#+"(?s:.*?)"#+|'(?:[^'\\]|\\.)'|"(?s:[^"\\]|\\.)*"`)
	listedName    = lazy.MustCompile(`(?:^|[,({])[\s\\\x01]*([\w.:]+|\*)`)
	packageName   = lazy.MustCompile(`^(node:)?(@[\w.-]+/)?\w[\w.-]*(/[^${}\s]*)?$`)
)

// importsOf lists the imports of a source file, except relative ones.
func importsOf(file, src string) []use {
	var uses []use
	add := func(module string, offset int) {
		if module != "" && module[0] != '.' {
			uses = append(uses, use{module, 1 + strings.Count(src[:offset], "\n")})
		}
	}
	switch languageOf(file) {
	case Go:
		fset := token.NewFileSet()
		f, _ := parser.ParseFile(fset, file, src, parser.ImportsOnly) // the syntax check reports errors
		for _, spec := range f.Imports {
			module, _ := strconv.Unquote(spec.Path.Value)
			add(module, fset.Position(spec.Pos()).Offset)
		}
	case Python:
		pythonImports(src, string(lang.Mask(file, []byte(src))), add)
	case JavaScript:
		for _, m := range scriptImport.FindAllSubmatchIndex(lang.Mask(file, []byte(src)), -1) {
			if module := strings.Trim(src[m[2]:m[3]], "'\"`"); packageName.MatchString(module) && m[4] == m[5] {
				add(module, m[2])
			}
		}
	case Rust:
		rustImports(blankNoise(src), add)
	case Java:
		for _, m := range javaImport.FindAllStringSubmatchIndex(blankNoise(src), -1) {
			add(src[m[2]:m[3]], m[2])
		}
	}
	return uses
}

func blankNoise(src string) string {
	return cLikeNoise.ReplaceAllStringFunc(src, func(s string) string { return strings.Repeat(" ", len(s)) })
}

func pythonImports(src, masked string, add func(module string, offset int)) {
	for _, m := range pythonImport.FindAllStringSubmatchIndex(masked, -1) {
		from := ""
		if m[2] >= 0 {
			from = masked[m[2]:m[3]] + "."
		}
		for _, name := range listedName.FindAllStringSubmatch(masked[m[4]:m[5]], -1) {
			add(strings.TrimSuffix(from+name[1], ".*"), m[4])
		}
	}
	for _, m := range pythonDynamic.FindAllStringSubmatchIndex(masked, -1) {
		if module := strings.Trim(src[m[2]:m[3]], `'"`); packageName.MatchString(module) {
			add(module, m[2])
		}
	}
}

var rustLocal = lazy.MustCompile(`\bmod\s+(\w+)|\buse\s[^;]*;`)

func rustImports(src string, add func(module string, offset int)) {
	var local []string // modules in scope, which a later use may start from
	for _, m := range rustLocal.FindAllStringSubmatch(src, -1) {
		words := strings.FieldsFunc(m[0], func(r rune) bool { return strings.ContainsRune(" \t\n:{},;", r) })
		local = append(append(local, m[1]), words[min(2, len(words)):]...)
	}
	for _, m := range rustImport.FindAllStringSubmatchIndex(src, -1) {
		module := src[m[2]:m[3]]
		top := topLevel(Rust, module)
		if top != strings.ToLower(top) || slices.Contains(local, top) && !strings.HasSuffix(module, "::"+top) {
			continue
		}
		if m[4] < 0 {
			add(strings.TrimSuffix(module, "::"), m[2])
			continue
		}
		for _, name := range listedName.FindAllStringSubmatch(src[m[4]:m[5]], -1) {
			add(module+strings.TrimSuffix(name[1], "::"), m[2])
		}
	}
}
