package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file shows what a text names, wherever in the tree that is, and who uses it.

// mostSought is how many names of one text are searched for in the whole tree.
const mostSought = 12

// Definition is a function, a class or the like in a file.
type Definition struct {
	Path, Name string
	Function   bool
}

// Existing returns the file that a path, as a text spells it, can only mean, or "". Of several, one in a folder of near counts.
func (r *Reader) Existing(spelled string, near ...string) string {
	if _, exists := r.Tree.Stat(path.Clean(spelled)); exists {
		return path.Clean(spelled)
	}
	entries, _ := r.Tree.Files() // as in Index.candidates
	var found []string
	for _, entry := range entries {
		if path.Base(entry.Path) == path.Base(spelled) && means(spelled, entry.Path) {
			found = append(found, entry.Path)
		}
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(file string) bool {
			return !slices.ContainsFunc(near, func(other string) bool { return path.Dir(other) == path.Dir(file) })
		})
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// IsFolder reports whether a path is a folder of the tree.
func (r *Reader) IsFolder(folder string) bool {
	entries, _ := r.Tree.Files() // as in Index.candidates
	return repofs.HasFolder(entries, folder)
}

// NamedIn returns the definitions of some files that q names.
func (r *Reader) NamedIn(paths []string, q Query) (defs []Definition) {
	for _, path := range paths {
		if f := r.open(path); f != nil {
			for _, def := range f.namedBy(q) {
				if found := (Definition{path, def.name, def.function}); !slices.Contains(defs, found) {
					defs = append(defs, found)
				}
			}
		}
	}
	return defs
}

// BestIn returns the function of a file that matches q best, if any does.
func (r *Reader) BestIn(path string, q Query) []Definition {
	if f := r.open(path); f != nil {
		for _, p := range f.rank(q) {
			if p.function && p.score > 0 {
				return []Definition{{path, p.name, true}}
			}
		}
	}
	return nil
}

// Homes returns near, then the other files that q points into, then those that alone define a name of q.
func (r *Reader) Homes(q Query, near []string) []string {
	homes := slices.Clone(near)
	for _, p := range q.Places {
		if p.Line > 0 && len(homes) < len(near)+mostSought {
			if file := r.Existing(p.Path, near...); file != "" {
				homes = appendNew(homes, file)
			}
		}
	}
	for _, name := range q.Names[:min(len(q.Names), mostSought)] {
		if len(r.NamedIn(near, Query{Names: []string{name}, words: q.words, identifiers: q.identifiers})) > 0 {
			continue
		}
		matches, more := r.search(lastPart(name), true)
		files, _ := r.definers(name, matches)
		if len(files) == 0 && strings.Contains(lastPart(name), "_") { // a function, after its module's name
			files, _ = r.definers(lastPart(name), matches)
		}
		if !more && (len(files) == 1 || len(files) == 2 && kindOf(files[1].path) != sourceFile) {
			homes = appendNew(homes, files[0].path)
		}
	}
	return homes
}

// Named shows, whole, the definitions of some files that q names or points into, unless the model has seen them as
// they are now. A class may take half of tokens, and a function all the room.
func (r *Reader) Named(paths []string, q Query, tokens, room int) string {
	var blocks []string
	for _, path := range paths {
		f := r.open(path)
		if f == nil {
			continue
		}
		s := f.none()
		s.addNamed(q, tokens, room, r.seen)
		block := r.show(f, s, room)
		blocks, room = append(blocks, block), room-text.Tokens(block)
	}
	return strings.Join(blocks, "")
}

// Changed returns the places in a file where it differs from an earlier text, for Named.
func (r *Reader) Changed(path string, earlier []byte) (places []Place) {
	f := r.open(path)
	if f == nil {
		return nil
	}
	old := map[string]int{}
	for line := range strings.Lines(decode(earlier)) {
		old[strings.TrimSuffix(line, "\n")]++
	}
	for i, line := range f.lines {
		if old[line]--; old[line] < 0 && strings.TrimSpace(line) != "" {
			places = append(places, Place{path, i + 1})
		}
	}
	return places
}

// Callers lists the lines of code, tests and docs that use some definitions, but for those that the model has seen. The
// rarest names come first. In the files of own, which are to be edited, every use of such a name is listed.
func (r *Reader) Callers(defs []Definition, own []string, tokens int) string {
	const mostSearched, mostNames, ownLines = 8, 3, 16
	type used struct {
		name        string
		own, others []match
		lines       int
	}
	var all []used
	for _, def := range defs {
		u := used{name: calledAs(def.Name)}
		if len(all) == mostSearched || slices.ContainsFunc(all, func(other used) bool { return other.name == u.name }) {
			continue
		}
		matches, _ := r.search(u.name, true)
		for _, m := range matches {
			m.hits = slices.DeleteFunc(m.hits, func(h hit) bool { return slices.Contains(r.shown, m.path) && r.sawLine(m.path, h) })
			if u.lines += len(m.hits); len(m.hits) > 0 && len(m.hits) <= ownLines && slices.Contains(own, m.path) {
				u.own = append(u.own, m)
			} else if len(m.hits) > 0 {
				u.others = append(u.others, m)
			}
		}
		if u.lines > 0 && len(matches) <= mostMatches/2 { // more is a common word
			all = append(all, u)
		}
	}
	slices.SortStableFunc(all, func(a, b used) int { return cmp.Compare(a.lines/manyUses, b.lines/manyUses) })
	var parts []string
	all = all[:min(len(all), mostNames)]
	for i, u := range all {
		part := u.name + ":\n"
		for _, m := range u.own {
			if lines := r.listHits(m, ownLines); text.Tokens(part+lines) <= tokens*3/4 {
				part += lines
			} else {
				u.others = slices.Insert(u.others, 0, m)
			}
		}
		r.Wrote(part)
		left := (tokens - text.Tokens(part)) / min(len(all)-i, 2)
		if len(own) > 0 || i > 0 && u.lines >= manyUses {
			left /= 3
		}
		if part += r.listMatches(u.others, false, left); text.Tokens(part) <= tokens {
			parts, tokens = append(parts, part), tokens-text.Tokens(part)
		}
	}
	return strings.Join(parts, "")
}

// calledAs is the word that a definition's callers have. For a constructor or an operator, that is its class's name.
func calledAs(name string) string {
	own := lastPart(name)
	if class := classOf(name); class != "" && (strings.HasPrefix(own, "__") || own == "constructor" || own == "initialize") {
		return class
	}
	return own
}

// manyUses is how many lines make a name one that is used all over.
const manyUses = 40

// sawLine reports whether the model has seen a line in its place, and not merely another like it.
func (r *Reader) sawLine(path string, h hit) bool {
	f := r.open(path)
	return strings.Contains(r.seen, f.text(span{h.line, min(h.line+2, len(f.lines))})) || strings.Contains(r.seen, f.text(span{max(h.line-1, 0), h.line + 1}))
}

// Briefly names files, each with the definitions that match q best, in at most `each` tokens.
func (r *Reader) Briefly(paths []string, q Query, each int) string {
	var lines []string
	for _, path := range paths {
		var names []string
		if f := r.open(path); f != nil && kindOf(path) == sourceFile {
			for _, p := range f.rank(q) {
				if p.name != "" && p.score > 0 {
					names = appendNew(names, p.name)
				}
			}
		}
		lines = append(lines, strings.TrimSuffix(path+": "+fitList(names, ", ", each), ": "))
	}
	return strings.Join(lines, "\n")
}

// Main returns the located file that a change most likely goes into: the best source file, unless a file of another kind
// matches far better. The planner and the coder both show it first.
func Main(located []record.Located) string {
	located = slices.DeleteFunc(slices.Clone(located), func(l record.Located) bool { return lang.IsTest(l.Path) })
	if len(located) == 0 {
		return ""
	}
	at := slices.IndexFunc(located, func(l record.Located) bool { return kindOf(l.Path) == sourceFile && 2*l.Score >= located[0].Score })
	return located[max(at, 0)].Path
}
