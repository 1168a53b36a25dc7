package script

import (
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var importedNames = lazy.MustCompile(`^(import(?:\s+type\b)?|const|let|var)?([^{"=]*?)(?:\{([^}]*)\})?\s*(?:from\s*|=?\s*require\()?("+)`)

func imports(f *source.File, n source.Node) []source.Imported {
	text, masked := f.Text[n.Code:n.End], f.Mask[n.Code:n.End]
	m := importedNames.FindStringSubmatchIndex(masked)
	if m == nil {
		return []source.Imported{{Module: n.Signature, Alone: text}}
	}
	module, keyword := strings.TrimPrefix(strings.Trim(text[m[8]:m[9]], "\"'`"), "node:"), masked[:m[4]]
	var all []source.Imported
	add := func(spec string, listed bool) {
		i := source.Imported{Module: module, Spec: spec, Binding: source.LastWord(spec), Listed: listed}
		if strings.HasSuffix(keyword, "type") {
			i.Form = "type"
		}
		if listed {
			i.Form, spec = i.Form+"{}", "{ "+spec+" }"
		}
		if i.Alone = keyword + " " + spec + " = require(" + text[m[8]:]; strings.HasPrefix(keyword, "import") {
			i.Alone = keyword + " " + spec + " from " + text[m[8]:]
		}
		all = append(all, i)
	}
	for _, spec := range source.SplitList(masked[m[4]:m[5]]) {
		add(spec, false)
	}
	if m[6] >= 0 {
		for _, spec := range source.SplitList(masked[m[6]:m[7]]) {
			add(spec, true)
		}
	}
	if len(all) == 0 {
		return []source.Imported{{Module: module, Alone: text}}
	}
	return all
}

func importGroup(module string, _ func(string) bool) int {
	switch {
	case standard(module):
		return 0
	case strings.HasPrefix(module, "."):
		return 3
	case strings.HasPrefix(module, "@/") || strings.IndexAny(module, "~#$") == 0: // the usual aliases of a project's own folders
		return 2
	}
	return 1
}

func isModule(module, file string) bool {
	ext := path.Ext(module)
	return strings.TrimSuffix(module, ext) == "./"+strings.TrimSuffix(path.Base(file), path.Ext(file)) &&
		(ext == "" || ext == ".js" || ext == path.Ext(file))
}

var (
	anyImport   = lazy.MustCompile(`(?:^|[^\w$.])(?:(?:import|export)\b[\w\s\x01{},*$]*?\bfrom\s*|import\s*|(?:import|require)\s*\(\s*)("+)\s*(\+?)`)
	packageName = lazy.MustCompile(`^(node:)?(@[\w.-]+/)?\w[\w.-]*(/[^${}\s]*)?$`)
)

func modules(f *source.File, found func(string, int)) {
	for _, m := range anyImport.FindAllStringSubmatchIndex(f.Mask, -1) {
		if module := strings.Trim(f.Text[m[2]:m[3]], "'\"`"); packageName.MatchString(module) && m[4] == m[5] {
			found(module, m[2])
		}
	}
}

var standardRoots = source.Set(`assert async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
	querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`)

func standard(module string) bool {
	first, _, _ := strings.Cut(module, "/")
	return strings.HasPrefix(module, "node:") || standardRoots[first]
}
