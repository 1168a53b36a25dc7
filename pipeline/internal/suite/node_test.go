package suite

import (
	"slices"
	"strings"
	"testing"
)

const (
	goodJS = "export const add = (a, b) => a + b;\n"
	badJS  = "export const add = (a, b) => a - b;\n"
)

func manifest(name, script, more string) string {
	return `{"name": "` + name + `", "version": "1.0.0", "type": "module", "scripts": {"test": "` + script + `"}` + more + `}`
}

func nodeCase(from string) string {
	return "import {describe, it} from 'node:test';\nimport assert from 'node:assert';\nimport {add} from '" + from + "';\n" +
		"describe('add', () => {\n  it('sums', () => assert.strictEqual(add(2, 2), 4));\n});\n"
}

func TestWorkspaceChangeBreaksItsSibling(t *testing.T) {
	for _, c := range []struct{ name, tool, version, install string }{
		{"npm", "npm", "*", "npm install --offline --no-audit --no-fund"},
		{"not installed", "npm", "*", ""},
		{"pnpm", "pnpm", "workspace:*", "pnpm install --offline --no-frozen-lockfile"},
		{"yarn", "yarn", "*", "yarn install --offline"},
	} {
		t.Run(c.name, func(t *testing.T) {
			need(t, "node", c.tool)
			base := files{
				"package.json":              `{"private": true, "workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}`,
				"packages/lib/package.json": `{"name": "@x/lib", "version": "1.0.0", "type": "module", "main": "index.js"}`,
				"packages/lib/index.js":     goodJS,
				"packages/app/package.json": manifest("app", "node --test", `, "dependencies": {"@x/lib": "`+c.version+`"}`),
				"packages/app/a.test.js":    nodeCase("@x/lib"),
				"packages/far/package.json": manifest("far", "exit 1", ""),
			}
			base[map[string]string{"npm": "README", "pnpm": "pnpm-workspace.yaml", "yarn": "yarn.lock"}[c.tool]] =
				map[string]string{"pnpm": "packages: ['packages/*']\n"}[c.tool]
			got := start(t, base, options{install: c.install}).change(files{"packages/lib/index.js": badJS}).
				want(Comparison{NewlyFailing: ids("packages/app/a.test.js > add > sums"), Untested: ids("packages/lib")})
			if got.explains("0 !== 4", "packages/app/a.test.js:5"); got.now.Steps[0].Command != c.tool+" test" {
				t.Errorf("steps: %+v", got.now.Steps)
			}
		})
	}
}

func TestSiblingIsRebuiltAndDependenciesAreBorrowed(t *testing.T) {
	need(t, "node", "npm")
	start(t, files{
		"package.json":     `{"workspaces": ["lib", "app"]}`,
		"lib/package.json": `{"name": "lib", "type": "module", "main": "out.js", "scripts": {"build": "bundle"}}`,
		"lib/src.js":       goodJS,
		"app/package.json": manifest("app", "node --test", `, "dependencies": {"lib": "*"}`),
		"app/a.test.js":    nodeCase("lib"),
	}, options{install: `mkdir -p node_modules/.bin node_modules/tool && cp lib/src.js lib/out.js && ln -s "$PWD/lib" node_modules/lib &&
		printf '#!/bin/sh\ncp src.js out.js\n' >node_modules/tool/cli && chmod +x node_modules/tool/cli && ln -s ../tool/cli node_modules/.bin/bundle`}).
		change(files{"lib/src.js": badJS}).want(Comparison{NewlyFailing: ids("app/a.test.js > add > sums"), Untested: ids("lib")})
}

func TestNodeTestFileThatDoesNotLoad(t *testing.T) {
	need(t, "node")
	b := start(t, files{"package.json": `{"type": "module"}`, "add.js": "", "a.test.js": nodeCase("./add.js")}, options{Config: Config{Test: "node --test"}})
	b.change(files{"add.js": goodJS}).want(Comparison{Passed: 1, Fixed: ids("a.test.js", "a.test.js > add > sums")})
	got := b.change(files{"add.js": goodJS + "process.exit(0);\n"})
	got.want(Comparison{FailingBefore: ids("a.test.js"), Untested: ids("."), CommandFailed: true}, test).explains("exited before")
}

func TestNpmDefaultScriptIsNoTest(t *testing.T) {
	need(t, "node", "npm")
	base := files{"package.json": manifest("a", `echo \"Error: no test specified\" && exit 1`, "")}
	for _, command := range []string{"", "npm test"} {
		start(t, base, options{Config: Config{Test: command}}).change(files{"a.js": goodJS}).want(Comparison{NoTests: true, Untested: ids(".")})
	}
}

func TestNodeRunners(t *testing.T) {
	const spec = "const {add} = require('../add.js');\ndescribe('add', () => {\n  it('sums', () => require('assert').strictEqual(add(2, 2), 4));\n  it.skip('later', () => {});\n});\n"
	for script, joint := range map[string]string{"jest": " > ", "vitest --run --passWithNoTests --globals": " > ", "mocha": " "} {
		tool := strings.Fields(script)[0]
		t.Run(tool, func(t *testing.T) {
			need(t, "npm", tool)
			id := "test/a.test.js > add" + joint
			b := start(t, files{"package.json": `{"scripts": {"test": "` + script + `"}}`, "add.js": "exports.add = (a, b) => a + b;\n", "test/a.test.js": spec}, options{})
			b.change(files{"add.js": "exports.add = (a, b) => a - b;\n"}).
				want(Comparison{NewlyFailing: ids(id + "sums"), Skipped: ids(id + "later"), Untested: ids(".")}).explains("test/a.test.js:3", "4")
			for _, code := range []string{"throw new Error('boom');\n", "process.exit(0);\n"} {
				got := b.change(files{"add.js": code})
				if t.Log(got.explanation()); got.Passed > 0 || len(got.NewlyFailing) != 1 || len(got.Broken) != 1 {
					t.Errorf("%q: %+v", code, got.Comparison)
				}
			}
		})
	}
}

func TestNodeLinters(t *testing.T) {
	for tool, c := range map[string]struct{ config, settings, file, old, added, finding string }{
		"tsc":    {"tsconfig.json", `{"compilerOptions": {"lib": ["es5"]}}`, "a.ts", "let a: number = '';\n", "let b: string = 1;\n", "TS2322"},
		"eslint": {"eslint.config.mjs", "export default [{rules: {'no-undef': 'error'}}];\n", "a.js", "a();\n", "b();\n", "'b' is not defined"},
	} {
		t.Run(tool, func(t *testing.T) {
			need(t, tool)
			b := start(t, files{"web/package.json": "{}", "web/" + c.config: c.settings, "web/" + c.file: c.old}, options{})
			got := b.change(files{"web/" + c.file: c.added + c.old}).want(Comparison{NoTests: true, Untested: ids("web")}, lint)
			if got.explains("web/"+c.file+":1: ", c.finding); slices.ContainsFunc(got.Broken, func(s Step) bool { return strings.Contains(s.Output, "\n") }) {
				t.Errorf("the base's finding is held against the change: %+v", got.Broken)
			}
		})
	}
}

func TestAScriptThatNamesAFileOfAMissingPackage(t *testing.T) {
	need(t, "node", "npm")
	base := files{"package.json": manifest("x", "node node_modules/runner/bin/run.js", `, "devDependencies": {"runner": "1"}`), "package-lock.json": "{}"}
	b := start(t, base, options{Config: Config{Declares: func(_, module string) bool { return module == "runner" }}})
	if got := b.suite.Lacking(b.baseline, nil); len(got) != 1 || !strings.HasPrefix(got[0].Command, "npm ci") {
		t.Errorf("the downloads are %v", got)
	}
}
