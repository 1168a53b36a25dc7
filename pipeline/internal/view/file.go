package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

const (
	// maxFileBytes is the size of the largest file that is shown. Hand-written files are far smaller.
	maxFileBytes = 4 << 20
	// paragraphLines is the most lines in one piece of text that has no definitions.
	paragraphLines = 25
)

// span is a range of lines, counted from 0, without its end.
type span struct{ from, to int }

func (s span) holds(line int) bool { return s.from <= line && line < s.to }

// piece is a part of a file that is shown whole, by its signature, or not at all.
type piece struct {
	span
	name string
	// heads are the first lines of the definitions around it, and signature its own.
	heads     []span
	signature span
	function  bool
	imports   bool
	test      bool
}

// file is a text file, divided for showing.
type file struct {
	path  string
	lines []string
	// pieces never overlap: a class is divided into its members. defs are all definitions, classes too.
	pieces, defs []piece
}

// FenceLanguage is the label for a fenced block of a file.
func FenceLanguage(file string) string {
	return cmp.Or(lang.Language(file), strings.TrimPrefix(path.Ext(file), "."))
}

// decode is a file's text, or "" if it is binary.
func decode(data []byte) string {
	content, _ := text.Decode(data)
	return content
}

// readText returns a regular file's text. ok is false for any other entry, and for a binary or huge file.
func readText(tree repofs.Tree, entry repofs.Entry) (content string, ok bool) {
	if entry.Mode == repofs.Symlink || entry.Mode == repofs.Submodule {
		return "", false
	}
	data, err := tree.Read(entry.Path) // a tree refuses a huge file without loading it
	if err != nil || len(data) > maxFileBytes {
		return "", false
	}
	content, exact := text.Decode(data)
	return content, exact || content != ""
}

// open returns nil for a path that is not a text file of the tree.
func (r *Reader) open(path string) *file {
	entry, exists := r.Tree.Stat(path)
	if !exists {
		return nil
	}
	return r.index.opened(entry, func() *file {
		content, ok := readText(r.Tree, entry)
		if !ok {
			return nil
		}
		return divide(path, content)
	})
}

func divide(path, content string) *file {
	f := &file{path: path}
	if content != "" {
		f.lines = strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	}
	f.add(lang.Split(path, []byte(content)), content, nil, true)
	if len(f.pieces) == 0 {
		f.addParagraphs(span{0, len(f.lines)}, nil)
	}
	return f
}

// add notes the definitions among nodes and, if they are not inside a function, the pieces.
func (f *file) add(nodes []lang.Node, content string, heads []span, asPieces bool) {
	for _, n := range nodes {
		line := func(offset int) int { return n.Line - 1 + strings.Count(content[n.Start:max(offset, n.Start)], "\n") }
		p := piece{
			span: span{f.withLooseComment(n.Line - 1), min(n.EndLine, len(f.lines))}, name: n.Name, heads: heads,
			signature: span{line(n.Head), min(line(max(n.Body, n.Head))+1, len(f.lines))},
			function:  n.Kind == lang.Function || n.Kind == lang.Method, imports: n.Kind == lang.Package || n.Kind == lang.Import,
		}
		p.test = n.Test || p.function && slices.ContainsFunc(wordPart.FindAllString(n.Own, 1), isTestWord)
		if p.name != "" {
			f.defs = append(f.defs, p)
		}
		divided := len(n.Members) > 0 && n.IsContainer() && p.to-p.from > paragraphLines
		switch {
		case !asPieces || divided:
		case p.name == "" && !p.imports && p.to-p.from > 2*paragraphLines:
			f.addParagraphs(p.span, append(slices.Clip(heads), p.signature))
		default:
			f.pieces = append(f.pieces, p)
		}
		around := p.signature
		if n.Kind == lang.Group && !divided { // a constant means little without those that it is counted among
			around = p.span
		}
		f.add(n.Members, content, append(slices.Clip(heads), around), asPieces && divided)
	}
}

// withLooseComment returns the first line of a /** comment */ that stands one blank line above a line, as in older
// JavaScript, or else that line. A comment at the top of a file is about the file.
func (f *file) withLooseComment(line int) int {
	if line < 2 || line > len(f.lines) || f.lines[line-1] != "" || strings.TrimSpace(f.lines[line-2]) != "*/" {
		return line
	}
	start := line - 2
	for start > 0 && strings.HasPrefix(strings.TrimSpace(f.lines[start]), "*") {
		start--
	}
	if start > 0 && strings.TrimSpace(f.lines[start]) == "/**" {
		return start
	}
	return line
}

func (f *file) addParagraphs(within span, heads []span) {
	from := within.from
	for i := from; i < within.to; i++ {
		if length := i + 1 - from; i+1 == within.to || length == paragraphLines || length >= 8 && strings.TrimSpace(f.lines[i]) == "" {
			f.pieces, from = append(f.pieces, piece{span: span{from, i + 1}, heads: heads}), i+1
		}
	}
}

func (f *file) text(s span) string { return strings.Join(f.lines[s.from:s.to], "\n") + "\n" }

// nearLine is a line with some lines on each side.
func (f *file) nearLine(line, each int) span {
	return span{max(line-each, 0), min(line+each+1, len(f.lines))}
}

func (f *file) imports(line int) bool {
	return slices.ContainsFunc(f.pieces, func(p piece) bool { return p.imports && p.holds(line) })
}

// named returns the definitions with a name. "get" finds "Cache.get", and so does "cache.Cache.get".
func (f *file) named(name string) (defs []piece) {
	name = separators.Replace(name)
	for _, def := range f.defs {
		if own := separators.Replace(def.name); own == name || strings.HasSuffix(own, "."+name) || strings.Contains(own, ".") && strings.HasSuffix(name, "."+own) {
			defs = append(defs, def)
		}
	}
	return defs
}

var separators = strings.NewReplacer("::", ".", "#", ".")

// lastPart is a name without its class or module.
func lastPart(name string) string { return name[strings.LastIndexAny(name, ".:#")+1:] }

// classOf is the name of what directly holds a definition, as Cart does Cart.total, or "".
func classOf(name string) string {
	return lastPart(strings.TrimRight(strings.TrimSuffix(name, lastPart(name)), ".:#"))
}

// around returns the function that holds a line or, outside any, the innermost definition. Its name is "" if there is none.
func (f *file) around(line int) (found piece) {
	for _, def := range f.defs {
		if def.holds(line) && (!found.function || !found.holds(def.from)) {
			found = def
		}
	}
	return found
}
