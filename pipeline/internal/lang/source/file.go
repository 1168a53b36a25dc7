package source

import (
	"strings"
)

// File is a text with its mask, on which all structure is read.
type File struct {
	Path       string
	Language   *Language
	Text, Mask string

	closers []int32 // see pair
}

// MaxDepth bounds the nesting that is looked into, and so keeps the time linear for any file.
const MaxDepth = 40

// Read masks the text of a file, or of a fragment of one.
func Read(file, text string) *File {
	f := &File{Path: file, Language: Of(file), Text: text, Mask: text}
	if f.Language.Mask != nil {
		f.Mask = string(f.Language.Mask(text))
	}
	return f
}

// Nodes divides the file into its top-level statements, which never overlap.
func (f *File) Nodes() []Node {
	if !f.Language.HasDefinitions() {
		return nil
	}
	nodes := f.Language.Split(f)
	f.finish(nodes, 0, len(f.Text), "", false)
	number(nodes, f.Text, 0, 1)
	return nodes
}

// Sound is a quick guess at whether the file is free of syntax errors.
func (f *File) Sound() bool {
	if f.Language.Sound != nil {
		return f.Language.Sound(f)
	}
	return Unpaired(f.Mask) < 0
}

// finish gives nodes their full names, and extends each over its comments, staying between from and to.
func (f *File) finish(nodes []Node, from, to int, prefix string, local bool) {
	for i := range nodes {
		n := &nodes[i]
		n.Head, n.Own, n.Local, n.Stub = max(n.Head, n.Code), n.Name, local, n.Stub && !local
		if n.Signature == "" {
			n.Signature = f.FirstLine(n.Head, n.End)
		}
		inner := prefix
		if n.Name != "" {
			if n.Name = prefix + n.Name; !n.Transparent {
				inner = n.Name + "."
			}
		}
		f.finish(n.Members, max(n.Body, n.Head), n.End, inner, local || !n.IsContainer())
		n.Start = f.docStart(n.Code, from, n.Name != "" || n.Kind == Group || n.Kind == Statement)
		end := n.End
		for end < to && (f.Mask[end] == ' ' || f.Mask[end] == '\t' || f.Mask[end] == InComment) {
			end++
		}
		if end == len(f.Mask) || f.Mask[end] == '\n' || f.Mask[end] == '\r' {
			n.End = end
		}
		from = n.End
	}
}

// docStart is the start of code's line or, with comments, of the comment lines directly above it.
func (f *File) docStart(code, from int, comments bool) int {
	start := code
	for start > from && (f.Mask[start-1] == ' ' || f.Mask[start-1] == '\t') {
		start--
	}
	if start > 0 && f.Mask[start-1] != '\n' {
		return code
	}
	for comments && start > from {
		above := strings.LastIndexByte(f.Mask[:start-1], '\n') + 1
		line := f.Mask[above:start]
		if above < from || strings.IndexByte(line, InComment) < 0 || Trim(line) != "" || isFileHeader(f.Text[above:start]) {
			break
		}
		start = above
	}
	return start
}

// isFileHeader reports a comment that is about the file, even if it touches a definition.
func isFileHeader(comment string) bool {
	for _, mark := range []string{"#!/", "coding:", "Copyright", "SPDX-License", "@ts-check", "@flow", "frozen_string_literal:"} {
		if strings.Contains(comment, mark) {
			return true
		}
	}
	return strings.HasPrefix(comment, "//!")
}

// number sets line numbers, given that offset at is on the given line.
func number(nodes []Node, text string, at, line int) {
	for i := range nodes {
		n := &nodes[i]
		n.Line = line + strings.Count(text[at:n.Start], "\n")
		n.EndLine = n.Line + strings.Count(text[n.Start:n.End], "\n")
		number(n.Members, text, n.Start, n.Line)
		at, line = n.End, n.EndLine
	}
}

// Signature is the code from one offset to another, on one line and without comments.
func (f *File) Signature(from, to int) string {
	const limit = 300
	code := make([]byte, 0, min(to-from, limit)+3)
	for i := from; i < to; i++ {
		if len(code) >= limit {
			code = append(code, "…"...)
			break
		}
		if !IsBlank(f.Mask[i]) && !IsBlank(f.Text[i]) {
			code = append(code, f.Text[i])
		} else if len(code) > 0 && code[len(code)-1] != ' ' {
			code = append(code, ' ')
		}
	}
	return strings.ToValidUTF8(strings.TrimSpace(string(code)), "")
}

// FirstLine is the signature of a statement that has no body.
func (f *File) FirstLine(from, to int) string {
	if i := strings.IndexByte(f.Text[from:to], '\n'); i >= 0 {
		return f.Signature(from, from+i) + " …"
	}
	return f.Signature(from, to)
}

// LineAt is the line of an offset, from 1.
func LineAt[Text string | []byte](text Text, offset int) int {
	return 1 + strings.Count(string(text[:max(0, min(offset, len(text)))]), "\n")
}
