package edit

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// op is one thing that a reply asks for. Code blocks have formWhole until they meet their file.
type op struct {
	label
	form    string
	ext     string // of the fence's language
	body    string // the code, or the replacement
	heading string // a first line that gave the path
	search  string
	number  int // of a search/replace block, from 1
	hunks   []hunk
	name    string // of a definition to delete or rename
	to      string
	mode    repofs.Mode
	// filled says that the body had notes of gaps, and now has their lines.
	filled bool
}

type parser struct {
	Target
	ops      []op
	replaces int
	tries    int    // to read a call
	lastPath string // search/replace blocks and hunks often name their file only once
}

// parse reads the operations in a reply. Their paths are as the model wrote them, or empty.
func parse(reply string, t Target) ([]op, error) {
	if strings.Contains(reply, "\x00") {
		return nil, errors.New("the reply holds binary data: send text only")
	}
	reply = strings.ReplaceAll(readable(strings.TrimPrefix(reply, byteOrderMark)), "\r\n", "\n")
	all := lines(StripReasoning(reply))
	p := &parser{Target: t}
	var prose []string
	fenced := false // the reply has marked out its code, so none is bare
	for rest := all; len(rest) > 0; {
		var err error
		open, isFence := parseFence(rest[0])
		switch {
		case isFence && len(p.ops) == 0 && open.info == "" && blank(join(rest[1:])) && slices.ContainsFunc(prose, startsCode):
			rest = nil // bare code, closed as if it had been opened
			continue
		case isFence:
			fenced = true
			rest, err = p.fenced(open, rest[1:], prose)
		case searchMark.MatchString(rest[0]):
			rest, err = p.searchReplace(rest, p.label(prose).path, false)
		case startsEnvelope(rest[0]):
			fenced = true
			rest, err = p.envelope(rest)
		case startsDiff(rest):
			rest, err = p.diff(rest, p.label(prose).path, false)
		case p.command(rest[0]):
			rest = rest[1:]
			continue
		default:
			var found bool
			if rest, found, err = p.calls(rest, p.pathLine(lastOf(trimEnd(prose)))); !found {
				prose, rest = append(prose, rest[0]), rest[1:]
				continue
			}
			fenced = true
		}
		if err != nil {
			return nil, err
		}
		prose = nil
	}
	if !fenced && !slices.ContainsFunc(p.ops, func(o op) bool { return o.form == formReplace || o.form == formDiff }) {
		p.bare(prose)
	}
	return p.ops, nil
}

// fenced reads one code block and returns the lines after it.
func (p *parser) fenced(open fence, rest, prose []string) ([]string, error) {
	o := op{form: formWhole, label: p.label(prose)}
	ext, name := p.info(open.info)
	if o.ext = ext; name != "" {
		o.label = label{path: name}
	}
	if o.mentioned && !fitsFile(ext, o.path) && ext != ".diff" {
		o.path = ""
	}
	if o.path != "" && ext != ".diff" {
		ext = fileExt(o.path)
	} else if ext == "" && len(p.Files) == 1 {
		ext = fileExt(p.Files[0])
	}
	body, after, err := p.block(open, rest, ext)
	if err != nil {
		return nil, err
	}
	body = slices.Clone(body)
	for i, line := range body {
		body[i] = strings.TrimPrefix(line, open.indent)
	}
	if len(body) > 0 {
		body[0] = strings.TrimPrefix(body[0], byteOrderMark)
	}
	if lang.Language(ext) != "" && len(body) > 0 && thinkOpen.MatchString(body[0]) {
		body = lines(StripReasoning(join(body)))
	}
	// The caller began a block for the model, which then opened its own.
	if _, reopened := parseFence(firstOf(after)); reopened && !slices.ContainsFunc(body, startsCode) && lang.Language(ext) != "" {
		if next, _ := parseFence(after[0]); next.info != "" {
			return p.fenced(next, after[1:], prose)
		}
	}
	if o.untouched {
		return after, nil
	}
	return after, p.content(o, trimBlankLines(body))
}

func firstOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return lines[0]
}

func lastOf(lines []string) string { return firstOf(lines[max(len(lines)-1, 0):]) }

// foreignForm reads a block that is a patch in an envelope, calls of tools, or commands that write files.
func (p *parser) foreignForm(o op, body []string) (found bool, err error) {
	name := o.path
	if o.mentioned {
		name = ""
	}
	if holdsEnvelope(body) && (fileExt(name) != ".diff" || slices.ContainsFunc(body, func(line string) bool { return strings.HasSuffix(line, ": "+name) })) {
		return true, p.envelopes(body)
	}
	for rest := body; len(rest) > 0 && err == nil; {
		var read bool
		if rest, read, err = p.calls(rest, name); !read && !found {
			return p.heredocs(body, name), nil
		} else if !read {
			rest = rest[1:]
		}
		found = true
	}
	return found, err
}

// content decides what a block holds.
func (p *parser) content(o op, body []string) error {
	if name := p.firstLinePath(firstOf(body), o.ext); name != "" && (o.path == "" || o.mentioned || strings.HasSuffix("/"+o.path, "/"+name)) {
		if o.path == "" || o.mentioned {
			o.path, o.mentioned = name, false
		}
		if o.heading, body = body[0], body[1:]; untouched.MatchString(o.heading) {
			return nil
		}
	}
	if found, err := p.foreignForm(o, body); found {
		return err
	}
	body = withUsualMarkers(body)
	first := slices.IndexFunc(body, searchMark.MatchString)
	if first >= 0 && !slices.ContainsFunc(body[:first], func(l string) bool { return !blank(l) && p.pathLine(l) == "" && !commentLine.MatchString(l) }) {
		return p.replacements(body, o.path)
	}
	if fileExt(o.path) != ".diff" && (startsDiff(body) || o.ext == ".diff" && slices.ContainsFunc(body, isChange)) {
		_, err := p.diff(body, o.path, true)
		return err
	}
	if len(body) > 0 && !slices.ContainsFunc(body, func(l string) bool { return !blank(l) && !commandLine.MatchString(l) }) && fileExt(o.path) != ".http" {
		for _, line := range body {
			p.command(line)
		}
		return nil
	}
	if first >= 0 && lang.Language(o.path) != "" && !inLiteral(fileExt(o.path), body[:first]) && !strings.Contains(join(body[:first]), "`") {
		return errors.New("a block mixes code with search/replace: give each its own block")
	}
	o.body = join(body)
	p.ops = append(p.ops, o)
	if o.path != "" {
		p.lastPath = o.path
	}
	return nil
}

const quotedPath = "[`*]*(\"[^\"]+\"|[^`]+?(?:` `[^`]+)?)[`*]*"

var commandLine = lazy.MustCompile("^[-*`\\s]*(?:DELETE[*:]* +" + quotedPath + "|RENAME[*:]* +" + quotedPath + " +(?:->|=>|→|to|TO) +" + quotedPath + `)\s*$`)

// command reads a DELETE or RENAME line.
func (p *parser) command(line string) bool {
	m := commandLine.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	name := func(i int) string { return tidyPath(strings.Trim(m[i], `"`)) }
	o := op{form: formDelete, label: label{path: name(1)}}
	if m[1] == "" {
		o = op{form: formRename, label: label{path: name(2)}, to: name(3)}
	}
	if !p.exists(o.path) {
		o.path, o.name = p.cutDefinition(o.path)
	}
	if o.name != "" && o.form == formRename {
		_, o.to = p.cutDefinition(o.path + " " + strings.TrimPrefix(o.to, o.path+" "))
	}
	if o.form == formDelete && strings.Contains(o.path, " ") && !p.knows(o.path) { // SQL, or a sentence
		return false
	}
	p.ops = append(p.ops, o)
	return true
}

var definitionWord = lazy.MustCompile(`^(?:def|func|fn|function|method|class|struct|type|const|var|test) +`)

// cutDefinition divides "path name" or "path::name", if what comes first is a file.
func (p *parser) cutDefinition(both string) (file, name string) {
	for i, c := range []byte(both[:min(len(both), 1000)]) {
		if file = strings.Trim(both[:i], "`"); (c == ' ' || c == ':' || c == '#') && file != "" && (p.exists(file) || p.knows(file) && !strings.Contains(file, " ")) {
			if name = strings.Trim(both[i:], " :#`"); strings.HasPrefix(name, "(") || strings.HasPrefix(name, "- ") { // a remark
				return both, ""
			}
			return file, definitionWord.ReplaceAllString(name, "")
		}
	}
	return both, ""
}

// startsCode reports a line that starts a declaration in some language.
func startsCode(line string) bool {
	return strings.HasPrefix(line, "#!/") || slices.ContainsFunc(lang.All(), func(l *source.Language) bool {
		return l.CodeStart != nil && l.CodeStart.MatchString(line)
	})
}

// bare reads a reply without fences: code, perhaps under path lines and between sentences.
func (p *parser) bare(all []string) {
	name, from := "", 0
	for i := 0; i <= len(all); i++ {
		next := ""
		if i < len(all) {
			next = p.pathLine(all[i])
			if next == "" || indentOf(all[i]) != "" || !p.knows(next) && lang.Language(next) == "" || commentLine.MatchString(all[i]) && name != "" && !p.knows(next) {
				continue
			}
		}
		if code := bareCode(all[from:i], name); code != nil && (from == 0 || !untouched.MatchString(all[from-1])) {
			p.ops = append(p.ops, op{form: formWhole, label: label{path: name}, body: join(code), ext: bareExt(code)})
		}
		name, from = next, i+1
	}
}

// unfenced marks a block that is only code if it goes to a language that can be scanned.
const unfenced = ".unfenced"

func bareExt(code []string) string {
	if strings.HasPrefix(code[0], "#!") || json.Valid([]byte(join(code))) {
		return ""
	}
	return unfenced
}

func bareCode(all []string, name string) []string {
	all = trimBlankLines(all)
	if fileExt(name) == ".json" && json.Valid([]byte(join(all))) {
		return all
	}
	first := slices.IndexFunc(all, startsCode)
	if first < 0 {
		return nil
	}
	for i := first - 1; i >= 0 && (!sentence.MatchString(all[i]) || strings.Count(join(all[:i]), `"""`)%2 == 1); i-- {
		first = i
	}
	return trimBlankLines(all[first:])
}

// sentence matches a line of prose, which no statement of the scanned languages looks like.
var sentence = lazy.MustCompile(`^(?:\*\*)?\p{Lu}[\pL']*(?:[,!.]? [\pL` + "`" + `][^\s=]* [^=]|[\pL ]*[:!.]\**$)`)
