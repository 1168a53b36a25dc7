// Package view shows a commit's code to a model: excerpts, whole definitions, and the answers to READ, FIND, USES and
// LIST. It reads one tree and nothing else.
package view

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
)

// Reader shows code in one conversation, and remembers what it has shown. A copy goes on by itself.
type Reader struct {
	// Tree is read for every answer. Set it when the code changes.
	Tree  repofs.Tree
	index *Index

	// seen is the code that the model has read or written.
	seen string
	// shown are the files that it has read some of, and whole those that it has read all of.
	shown, whole []string
}

// NewReader starts a conversation about a tree.
func NewReader(index *Index, tree repofs.Tree) Reader {
	return Reader{Tree: tree, index: index}
}

// Wrote notes a reply of the model, and the files that the reply created.
func (r *Reader) Wrote(reply string, created ...string) {
	r.seen += reply + "\n"
	for _, path := range created {
		r.note(path, "", true)
	}
}

func (r *Reader) note(path, code string, whole bool) {
	r.seen += code
	if !slices.Contains(r.shown, path) {
		r.shown = append(slices.Clip(r.shown), path)
	}
	if whole && !slices.Contains(r.whole, path) {
		r.whole = append(slices.Clip(r.whole), path)
	}
}

// Shown lists the files that the model has seen some of.
func (r *Reader) Shown() []string { return slices.Clone(r.shown) }

// SawWhole reports whether the model has seen all of a file.
func (r *Reader) SawWhole(path string) bool { return slices.Contains(r.whole, path) }

// SawAll reports whether the model has seen all of every file.
func (r *Reader) SawAll() bool {
	entries, _ := r.Tree.Files() // as in Index.candidates
	return !slices.ContainsFunc(entries, func(e repofs.Entry) bool { return !r.SawWhole(e.Path) })
}

// Unseen returns the numbers of the lines that a new text of a file takes away, though the model has neither read nor
// quoted them. Only a model that has seen code can know what is lost with it.
func (r *Reader) Unseen(path string, after []byte) (lines []int) {
	f := r.open(path)
	if f == nil || r.SawWhole(path) {
		return nil
	}
	kept := map[string]int{}
	for line := range strings.Lines(decode(after)) {
		kept[strings.TrimSpace(line)]++
	}
	for i, line := range f.lines {
		line = strings.TrimSpace(line)
		if kept[line]--; kept[line] < 0 && !strings.Contains(r.seen, line) && !f.imports(i) && !partlyKept(line, kept) {
			lines = append(lines, i+1)
		}
	}
	return lines
}

// partlyKept reports whether a long line, of which a search shows only a piece, is still there but for a small change.
func partlyKept(line string, kept map[string]int) bool {
	if len(line) <= shownLineBytes {
		return false
	}
	for other := range kept {
		if strings.HasPrefix(other, line[:shownLineBytes/2]) || strings.HasSuffix(other, line[len(line)-shownLineBytes/2:]) {
			return true
		}
	}
	return false
}

// Files shows files in order, sharing the room among them. Each gets about `tokens`, and what q names comes whole
// even if it is longer.
func (r *Reader) Files(paths []string, q Query, tokens, room int) string {
	var blocks []string
	for i, path := range paths {
		f := r.open(path)
		if f == nil || r.SawWhole(path) {
			continue
		}
		others := min(len(paths)-1-i, room/tokens) // room is kept for these
		block := r.show(f, f.choose(q, min(tokens, room/(others+1)), room-others*min(tokens, room/(others+1))/2), room)
		blocks, room = append(blocks, block), room-text.Tokens(block)
	}
	return strings.Join(blocks, "")
}

// Glance shows a task's main file: whole if it fits in tokens, and otherwise the part that matches q best. More adds the rest.
func (r *Reader) Glance(path string, q Query, tokens, room int) string {
	if whole := r.Whole(path, min(tokens, room-2*labelTokens)); whole != "" {
		return whole
	}
	return r.Files([]string{path}, q, tokens/2, room)
}

// More shows the definitions that Files would, but for those that the model has seen.
func (r *Reader) More(path string, q Query, tokens, room int) string {
	f := r.open(path)
	if f == nil || r.SawWhole(path) {
		return ""
	}
	chosen, s := f.choose(q, tokens, 3*tokens), f.none()
	for _, p := range f.pieces {
		if !slices.Contains(chosen.shown[p.from:p.to], false) && !strings.Contains(r.seen, f.text(p.span)) && p.span != p.signature {
			s.addWhole(room, p)
		}
	}
	return r.show(f, s, room)
}

// Whole shows a file if all of it fits in tokens.
func (r *Reader) Whole(path string, tokens int) string {
	if f := r.open(path); f != nil {
		if s := f.none(); s.add(tokens+labelTokens, span{0, len(f.lines)}) {
			return r.show(f, s, tokens+2*labelTokens)
		}
	}
	return ""
}

// Without shows a file as Files does, but for one definition.
func (r *Reader) Without(path, name string, q Query, tokens int) string {
	f := r.open(path)
	if f == nil {
		return ""
	}
	s := f.choose(q, tokens, tokens)
	for _, def := range f.named(name) {
		r.Wrote(f.text(def.span))
		clear(s.shown[def.from:def.to])
	}
	return r.show(f, s, tokens+labelTokens)
}

// show renders a selection, unless that is empty or longer than the room.
func (r *Reader) show(f *file, s *selection, room int) string {
	code, whole := s.render()
	label := f.path
	if !whole && slices.Contains(r.shown, f.path) { // its gaps may be lines that were shown before
		label += " (another part)"
	} else if !whole {
		label += " (in part)"
	}
	block := label + "\n" + text.Fence(FenceLanguage(f.path), code) + "\n"
	if code == "" && !whole || text.Tokens(block) > room {
		return ""
	}
	r.note(f.path, code, whole)
	return block
}
