package edit

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// fence is a line that opens or closes a code block.
type fence struct {
	indent, marks, info string
}

var fenceLine = lazy.MustCompile("^([ \t]*)(`{3,}|~{3,})[ \t]*([^`]*?)\\s*$")

func parseFence(line string) (fence, bool) {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return fence{}, false
	}
	m := fenceLine.FindStringSubmatch(line)
	if m == nil {
		return fence{}, false
	}
	return fence{m[1], m[2], m[3]}, true
}

// matches reports whether other is of the kind, length and depth to close f.
func (f fence) matches(other fence) bool {
	return strings.HasPrefix(other.marks, f.marks) && len(other.indent) <= len(f.indent)
}

var errOpenEnded = errors.New("cannot tell where the file ends, as it holds code fences itself: put it between fences of four backticks")

// block finds the end of the block that open starts just before rest. Ext is the extension of what
// it holds, if that is known. It returns the block's lines and the lines after it.
func (p *parser) block(open fence, rest []string, ext string) (body, after []string, err error) {
	candidates := fencesIn(rest, open)
	if len(candidates) == 0 { // closed carelessly: shorter, or indented
		candidates = fencesIn(rest, fence{indent: open.indent + "   ", marks: open.marks[:3]})
	}
	if isProse(ext) {
		return p.proseBlock(rest, candidates)
	}
	for _, i := range candidates {
		if inLiteral(ext, rest[:i]) && i != candidates[len(candidates)-1] {
			continue
		}
		if f, _ := parseFence(rest[i]); f.info == "" {
			return rest[:i], rest[i+1:], nil
		}
		if lang.Language(ext) == "" && i > 0 && p.pathLine(rest[i-1]) == "" {
			return p.proseBlock(rest, candidates)
		}
		// The next block starts before this one was closed.
		if i > 0 && p.pathLine(rest[i-1]) != "" {
			i--
		}
		return rest[:i], rest[i:], nil
	}
	if last := len(trimEnd(rest)) - 1; last >= 0 && lang.Language(ext) != "" { // the fence may end the last line of code
		rest = append(slices.Clone(rest[:last]), strings.TrimSuffix(rest[last], open.marks))
	}
	return rest, nil, nil
}

func trimEnd(lines []string) []string {
	for len(lines) > 0 && blank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// fencesIn lists the lines that could close open. Those within a search/replace block cannot.
func fencesIn(lines []string, open fence) []int {
	const enough = 1000
	var found, held []int
	replacing := false
	for i := 0; i < len(lines) && len(found) < enough; i++ {
		f, isFence := parseFence(lines[i])
		switch {
		case searchMark.MatchString(lines[i]):
			found, held, replacing = append(found, held...), nil, true
		case replacing && replaceMark.MatchString(lines[i]):
			held, replacing = nil, false
		case !isFence || !open.matches(f):
		case replacing:
			held = append(held, i)
		default:
			found = append(found, i)
		}
	}
	return append(found, held...)
}

// proseBlock pairs up the fences inside a document.
func (p *parser) proseBlock(rest []string, candidates []int) (body, after []string, err error) {
	depth, end := 0, -1
	for _, i := range candidates {
		f, _ := parseFence(rest[i])
		above := trimEnd(rest[:i])
		if end >= 0 && depth == 0 && len(above) > end+1 && p.label(above[len(above)-1:]).path != "" && i != candidates[len(candidates)-1] {
			break
		}
		switch {
		case f.info != "":
			depth++
		case depth > 0:
			depth--
		case end >= 0:
			return nil, nil, errOpenEnded
		default:
			end = i
		}
	}
	if end >= 0 {
		return rest[:end], rest[end+1:], nil
	}
	if len(candidates) > 0 {
		return nil, nil, errOpenEnded
	}
	return rest, nil, nil
}

// inLiteral reports whether code ends inside a docstring or a block comment.
func inLiteral(ext string, code []string) bool {
	if lang.Language(ext) == "" || len(code) == 0 {
		return false
	}
	mask := lang.Read(ext, join(code)).Mask
	return strings.Contains(mask, "'''") || mask[len(mask)-1] == lang.InComment
}

// isProse reports a document, by its path or its extension.
func isProse(name string) bool { return lang.Of(name).Use == source.Prose }

// outputTags mark a block that shows what a program prints.
var outputTags = source.Set("console terminal shell-session pycon log output")

// tagExt is the usual extension, with its dot, for a fence's language.
func tagExt(tag string) string {
	switch l := lang.Tagged(tag); {
	case tag == "":
		return ""
	case outputTags[strings.ToLower(tag)]:
		return ".output"
	case len(l.Extensions) > 0:
		return l.Extensions[0]
	case l.Name != "":
		return "." + l.Name
	}
	return "." + strings.ToLower(tag)
}

// fileExt is the same for a file. One without an extension, such as a Makefile, goes by its name.
func fileExt(name string) string {
	if name == "" {
		return ""
	}
	if l := lang.Of(name); l.Name != "" {
		return tagExt(l.Name)
	}
	base := path.Base(name)
	return tagExt(base[strings.LastIndexByte(base, '.')+1:])
}

// fitsFile reports whether a block tagged ext could be the content of a file.
func fitsFile(ext, name string) bool {
	own := fileExt(name)
	return ext == "" || ext == own || lang.Language(ext) != "" && lang.Of(ext).Family == lang.Of(name).Family ||
		ext == ".html" && lang.Of(name).Family == lang.JavaScript && lang.Of(name).Sound == nil || lang.Of(name).Use == source.List && ext != ".output" ||
		ext == ".go" && own == ".mod" || ext == ".txt" && lang.Language(name) == "" ||
		!strings.Contains(path.Base(name), ".") && own != ".mk" && own != ".dockerfile" && ext != ".output"
}
