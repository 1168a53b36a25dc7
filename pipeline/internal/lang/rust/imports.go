package rust

import (
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

func imports(f *source.File, n source.Node) []source.Imported {
	ts := item(f.Tokens(n.Code, n.End))
	if ts.At(0).Text != "use" {
		return []source.Imported{{Module: ts.At(0).Text + " " + ts.At(len(ts)-2).Text, Alone: f.Text[n.Code:n.End]}}
	}
	lead := f.Text[n.Code:ts[0].To] + " "
	var all []source.Imported
	leaves(f, ts[1:], "", 0, func(module, spec string, depth int) {
		all = append(all, source.Imported{
			Module: module, Spec: spec, Binding: strings.TrimSuffix(source.LastWord(strings.TrimSuffix(module+"::"+spec, "::self")), "_"),
			Rebinds: strings.Contains(lead, "#"), Form: strings.Join(strings.Fields(lead), ""), Listed: depth == 1 && strings.Count(n.Signature, "{") == 1,
			Alone: lead + strings.TrimSuffix(strings.TrimPrefix(module+"::"+spec, "::"), "::self") + ";",
		})
	})
	return all
}

// leaves visits each name in a tree of paths.
func leaves(f *source.File, ts source.Tokens, prefix string, depth int, visit func(module, spec string, depth int)) {
	if ts.Last().Text == ";" {
		ts = ts[:len(ts)-1]
	}
	cut := len(ts)
	for cut > 0 && ts[cut-1].Text != "::" {
		cut--
	}
	module := strings.Trim(prefix+"::"+f.Join(ts[:cut]), ":")
	switch {
	case cut == len(ts) || depth >= source.MaxDepth:
	case ts[cut].Text == "{":
		for _, entry := range f.Inside(ts[cut]).Entries() {
			leaves(f, entry, module, depth+1, visit)
		}
	default:
		visit(module, f.Signature(ts[cut].From, ts.Last().To), depth)
	}
}

func crateOf(module string) string {
	name, _, _ := strings.Cut(module, "::")
	return name
}

var ownCrates, standardCrates = source.Set("crate self super"), source.Set("std core alloc proc_macro test")

func standard(module string) bool {
	return ownCrates[crateOf(module)] || standardCrates[crateOf(module)]
}

func importGroup(module string, _ func(string) bool) int {
	switch {
	case strings.HasPrefix(module, "extern "):
		return 0
	case standardCrates[crateOf(module)]:
		return 1
	case ownCrates[crateOf(module)]:
		return 3
	case strings.HasPrefix(module, "mod "):
		return 4
	}
	return 2
}

// modules leaves out paths that start from a module or a type which is in scope already.
func modules(f *source.File, found func(string, int)) {
	type use struct {
		path string
		at   int
	}
	var uses []use
	inScope := map[string]bool{}
	source.Walk(source.Grammar{Length: length, Read: keepImports}.Split(f), func(n source.Node) {
		if n.Kind == source.Namespace {
			inScope[n.Name] = true
		}
		if n.Kind != source.Import {
			return
		}
		for _, i := range imports(f, n) {
			name, _, _ := strings.Cut(i.Spec, " ")
			path := strings.TrimSuffix(strings.TrimPrefix(i.Module+"::"+name, "::"), "::*")
			switch ts := item(f.Tokens(n.Code, n.End)); ts.At(0).Text {
			case "mod":
				inScope[ts.At(1).Text] = true
			case "extern":
				uses = append(uses, use{ts.At(2).Text, n.Head})
			default:
				inScope[source.LastWord(i.Spec)] = inScope[source.LastWord(i.Spec)] || source.LastWord(i.Spec) != crateOf(path)
				uses = append(uses, use{path, n.Head})
			}
		}
	})
	for _, u := range uses {
		if crate := crateOf(u.path); crate == strings.ToLower(crate) && !inScope[crate] {
			found(u.path, u.at)
		}
	}
}

// keepImports reads as read does, but gives imports a key, so that those inside functions are kept.
func keepImports(f *source.File, ts source.Tokens, in source.Place) (source.Node, source.Token) {
	n, body := read(f, ts, in)
	if n.Kind == source.Import {
		n.Key = n.Signature
	}
	return n, body
}
