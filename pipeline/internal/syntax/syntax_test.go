package syntax

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

type files = map[string]string

func needPython(t *testing.T, file string) {
	t.Helper()
	if _, ok := proc.Find("python3"); !ok && strings.HasSuffix(file, ".py") {
		t.Skip("python3 is not installed")
	}
}

// expect compares a report with "ok", "unchecked", "nothing" or a part of its first finding.
func expect(t *testing.T, report Report, err error, want string) {
	t.Helper()
	got := "nothing"
	switch {
	case err != nil:
		t.Fatal(err)
	case len(report.Findings) > 0:
		if got = report.Findings[0].String(); strings.Contains(want, ":") && strings.Contains(got, want) {
			return
		}
	case len(report.Unchecked) > 0:
		got = "unchecked"
	case len(report.Checked) > 0:
		got = "ok"
	}
	if got != want {
		t.Errorf("got %q, want %q; report: %+v", got, want, report)
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct{ file, src, want string }{
		{"a.go", "package a\n\nfunc F[T any]() {}\n", "ok"},
		{"a.go", "package a\n\nfunc F() {\n\tx := \n}\n", "a.go:5: expected operand"},
		{"a.py", bom + "def f():\r\n    return 1\r\n", "ok"},
		{"a.py", "# coding: latin-1\n# Gr\xfcn\nn = 1\n", "ok"},
		{"a.py", "x = 1\ndef f()\n    pass\n", "a.py:2: "},
		{"a.py", "x = 1\nreturn x\n", "a.py:2: 'return' outside function\n    return x"},
		{"a.py", "x = 1\x00\n", "a.py:"},
		{"a.js", "#!/usr/bin/env node\nexport const A = () => <b>{await0}</b>\nawait 1\n", "ok"},
		{"a.js", "const a = 1\nconst a = 2\n", "a.js:2: "},
		{"a.js", "// @flow\nfunction f(a: number) {}\n", "unchecked"},
		{"a.ts", "class A { constructor(@Inject() private b: B) {} }\nconst n = <number>x\n", "ok"},
		{"a.d.ts", "export const n: number;\nexport function f(): void;\n", "ok"},
		{"a.tsx", "const a: = <b/>\n", "a.tsx:1: "},
		{"a.ipynb", "{\"cells\": [\n}", "a.ipynb:2:"},
		{"a.csproj", "<Project>\n</Item>", "a.csproj:2:"},
		{"a.rs", "fn f() { '}'; }\n", "ok"},
		{"A.java", "class A {\n  void f() {\n}\n", "A.java:1:"},
		{"a.vue", "<p>it's</p>\n<script>\nconst = 1\n</script>\n", "a.vue:3:"},
		{"a.json", bom + `{"a": 1}`, "ok"},
		{"a.json", "{\n\"a\": 1,\n}", "a.json:3: "},
		{"a.json", "{} {}", "a.json:1: "},
		{"tsconfig.app.json", "{\n// note\n\"paths\": [\"a/*\", \"b,]\",], /* x */\n}", "ok"},
		{"tsconfig.json", "{\n/* a\nb */\n\"a\" 1}", "tsconfig.json:4: "},
		{"a.yaml", "a: !Ref b\nc: &c {d: 1}\ne: {<<: *c, d: 2}\n---\na: 2\n", "ok"},
		{"a.yaml", "# nothing\n", "ok"},
		{"a.yaml", "a: 1\n---\nb:\n  c: 1\n  c: 2\n", `a.yaml:5: key "c" is already set on line 4`},
		{"a.yml", "a: ${{ b }}\nc:\n\t- d\n", "a.yml:3: "},
		{"a.yaml", "{{- if .Values.a }}\na: 1\n{{- end }}\n", "unchecked"},
		{"a.toml", "[a]\nb = 1\n", "ok"},
		{"a.toml", "[a]\nb = \n", "a.toml:2: "},
		{"a.sh", "a=(1 2)\n[[ -n $a ]] && echo\n", "ok"},
		{"bin/run", "#!/usr/bin/env bash\nif true; then\n", "bin/run:2: "},
		{"a.sh", "#!/bin/zsh\nfor a (1 2) echo\n", "unchecked"},
		{"testdata/bad.json", "{", "unchecked"},
		{"a.md", "{", "nothing"},
	} {
		t.Run(c.file, func(t *testing.T) {
			needPython(t, c.file)
			report, err := Check(t.Context(), memtree.Of(nil), memtree.Of(files{c.file: c.src}), []string{c.file, "deleted.go"})
			expect(t, report, err, c.want)
		})
	}
}

func TestCheckExcusesOnlyWhatWasBroken(t *testing.T) {
	after := memtree.Of(files{"a.json": "{{"})
	for before, want := range map[string]string{"{": "unchecked", "{}": "a.json:1: "} {
		report, err := Check(t.Context(), memtree.Of(files{"a.json": before}), after, []string{"a.json"})
		expect(t, report, err, want)
	}
}

func TestCheckSkipsLinks(t *testing.T) {
	tree := memtree.Of(files{"a.json": "../b.json"})
	tree.Modes["a.json"] = repofs.Symlink
	report, err := Check(t.Context(), memtree.Of(nil), tree, []string{"a.json"})
	expect(t, report, err, "nothing")
}

func TestPythonIsNeverRun(t *testing.T) {
	needPython(t, "a.py")
	marker := filepath.Join(t.TempDir(), "ran")
	tree := memtree.Of(files{"a.py": "import sqlite3\nopen(" + strconv.Quote(marker) + ", 'w')\ndb.execute('SELECT 1')\n"})
	report, err := Check(t.Context(), memtree.Of(nil), tree, []string{"a.py"})
	expect(t, report, err, "ok")
	report, err = SQLite(t.Context(), memtree.Of(nil), tree, []string{"a.py"}, false)
	expect(t, report, err, "ok")
	if _, err := os.Stat(marker); err == nil {
		t.Error("the file was run")
	}
}

func TestNoPython(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	report, err := Check(t.Context(), memtree.Of(nil), memtree.Of(files{"a.py": "def"}), []string{"a.py"})
	expect(t, report, err, "unchecked")
}

func TestSchemas(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.json")
	if err := os.WriteFile(outside, []byte(`{"type": "object"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ file, src, want string }{
		{"a.schema.json", `{"type": "object"}`, "ok"},
		{"a.json", `{"$schema": "http://json-schema.org/draft-07/schema#", "type": "text"}`, "a.json: is not a valid JSON Schema: at '/type'"},
		{"a.schema.json", `{"$ref": "#/$defs/gone"}`, "a.schema.json: "},
		{"a.schema.json", `{"pattern": "^(?!x)"}`, "unchecked"},
		{"a.schema.json", `{"$ref": "file://` + filepath.ToSlash(outside) + `"}`, "unchecked"},
		{"a.schema.json", `{"$ref": "../../../../../..` + filepath.ToSlash(outside) + `"}`, "unchecked"},
		{"conf/a.json", `{"$schema": "../s/app.json", "port": 80}`, "ok"},
		{"conf/a.json", `{"$schema": "../s/app.json", "port": "80"}`, "conf/a.json: does not match its schema: at '/port'"},
		{"a.yaml", "$schema: s/app.json\nport: 80\nday: 2024-01-02\n", "ok"},
		{"a.yaml", "$schema: s/app.json\n", "a.yaml: does not match"},
		{"a.json", `{"$schema": "https://example.invalid/s.json"}`, "unchecked"},
		{"a.json", `{"type": "text"}`, "nothing"},
	} {
		tree := memtree.Of(files{
			c.file:        c.src,
			"s/app.json":  `{"properties": {"port": {"$ref": "port.json"}, "day": {"maxLength": 10}}, "required": ["port"], "additionalProperties": false}`,
			"s/port.json": `{"type": "integer"}`,
		})
		expect(t, Schemas(tree, []string{c.file}), nil, c.want)
	}
}
