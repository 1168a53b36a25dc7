package undefined

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// globals are the names that JavaScript, Node or a test runner gives, and its keywords. Those of classes are left
// out, as there are hundreds: see isFault.
var globals = strings.Fields(`undefined globalThis eval isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent encodeURI
	encodeURIComponent escape unescape arguments require module exports process global console __dirname __filename setTimeout clearTimeout
	setInterval clearInterval setImmediate clearImmediate queueMicrotask structuredClone fetch atob btoa crypto performance navigator
	window document self location history localStorage sessionStorage indexedDB caches alert confirm prompt postMessage importScripts
	onmessage addEventListener requestAnimationFrame cancelAnimationFrame customElements chrome browser reportError define gc
	describe it test expect jest vi suite context specify before after beforeEach afterEach beforeAll afterAll setup teardown xit xtest
	xdescribe fit fdescribe fail jasmine spyOn cy JSON URL CSS
	await break case catch class const continue debugger default delete do else enum export extends false finally for function if import in
	instanceof new null return super switch this throw true try typeof var void while with yield let static async implements interface
	package private protected public`)

var (
	identifier = lazy.MustCompile(`[A-Za-z_][\w]*`)
	isModule   = lazy.MustCompile(`(?m)^\s*(import|export)\b|\brequire\(|\bexports\b`)
	inBrowser  = lazy.MustCompile(`\b(document|window|self)\.`)
	freeName   = lazy.MustCompile(`\$\$free\$\$(\w+)`)
)

func inScripts(_ context.Context, tree repofs.Tree, files []string) (all [][]use) {
	for _, file := range files {
		source := read(tree, file)
		all = append(all, slices.DeleteFunc(freeNames(file, source), func(u use) bool { return !isFault(tree, file, source, u.Name) }))
	}
	return all
}

// freeNames has esbuild replace every word of a file, which it does only where no scope declares that word.
func freeNames(file, source string) (uses []use) {
	mask, replaced := lang.Mask(file, []byte(source)), map[string]string{}
	for _, word := range identifier.FindAllString(source, -1) {
		if !slices.Contains(globals, word) {
			replaced[word] = "$$free$$" + word
		}
	}
	loader := map[string]api.Loader{".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX}[path.Ext(file)]
	if loader == api.LoaderNone {
		loader = api.LoaderJSX
	}
	result := api.Transform(source, api.TransformOptions{Loader: loader, Define: replaced, JSX: api.JSXPreserve, LogLevel: api.LogLevelSilent})
	for _, m := range freeName.FindAllSubmatch(result.Code, -1) {
		name := string(m[1])
		if slices.ContainsFunc(uses, func(u use) bool { return u.Name == name }) {
			continue
		}
		line := 1
		if at := regexp.MustCompile(`(^|[^\w$.])` + name + `\b`).FindIndex(mask); at != nil {
			line += bytes.Count([]byte(source[:at[1]]), []byte("\n"))
		}
		uses = append(uses, use{name, line})
	}
	return uses
}

// isFault tells a forgotten import or a slip from a name that a browser, another script or a declaration gives.
func isFault(tree repofs.Tree, file, source, name string) bool {
	given := regexp.MustCompile(`\b(typeof |global(s?\b[^\n]*|This\.)|(window|self)\.|declare [^\n]*)` + name + `\b`)
	defined := false
	for _, other := range naming(tree, file, name) {
		text := read(tree, other)
		if given.MatchString(text) || strings.Contains(text, "declare global") {
			return false
		}
		defined = defined || other != file && slices.ContainsFunc(lang.Scan(other, []byte(text)), func(d lang.Def) bool { return d.Name == name })
	}
	if defined {
		return isModule.MatchString(source) // plain scripts share their names
	}
	isClass := name[0] >= 'A' && name[0] <= 'Z' && name != strings.ToUpper(name)
	return !isClass && !inBrowser.MatchString(source) && !strings.HasPrefix(name, "_")
}
