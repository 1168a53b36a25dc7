package edit

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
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
	to      string
	mode    repofs.Mode
}

type parser struct {
	Target
	ops      []op
	replaces int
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
	fenced := false
	for rest := all; len(rest) > 0; {
		var err error
		open, isFence := parseFence(rest[0])
		switch {
		case isFence && len(p.ops) == 0 && open.info == "" && blank(join(rest[1:])) && slices.ContainsFunc(prose, codeStart.MatchString):
			rest = nil // bare code, closed as if it had been opened
			continue
		case isFence:
			fenced = true
			rest, err = p.fenced(open, rest[1:], prose)
		case searchMark.MatchString(rest[0]):
			rest, err = p.searchReplace(rest, p.label(prose).path, false)
		case startsDiff(rest):
			rest, err = p.diff(rest, p.label(prose).path, false)
		case p.command(rest[0]):
			rest = rest[1:]
			continue
		default:
			prose, rest = append(prose, rest[0]), rest[1:]
			continue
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
	if lang.Language(ext) != "" && len(body) > 0 && thinkOpen.MatchString(body[0]) {
		body = lines(StripReasoning(join(body)))
	}
	// The caller began a block for the model, which then opened its own.
	if _, reopened := parseFence(firstOf(after)); reopened && !slices.ContainsFunc(body, codeStart.MatchString) && lang.Language(ext) != "" {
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

const quotedPath = "[`*]*(\"[^\"]+\"|[^`]+?)[`*]*"

var commandLine = lazy.MustCompile("^[-*`\\s]*(?:DELETE[*:]* +" + quotedPath + "|RENAME[*:]* +" + quotedPath + " +(?:->|=>|→|to|TO) +" + quotedPath + `)\s*$`)

// command reads a DELETE or RENAME line.
func (p *parser) command(line string) bool {
	m := commandLine.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	name := func(i int) string { return tidyPath(strings.Trim(m[i], `"`)) }
	switch {
	case m[1] == "":
		p.ops = append(p.ops, op{form: formRename, label: label{path: name(2)}, to: name(3)})
	case strings.Contains(m[1], " ") && !p.knows(name(1)): // SQL, or a sentence
		return false
	default:
		p.ops = append(p.ops, op{form: formDelete, label: label{path: name(1)}})
	}
	return true
}

var codeStart = lazy.MustCompile(`^\s*(?:(?:async )?def \w+\s*[(\[]|class \w+.*[:{]|func [\w(]|package \w+$|import [\w("'{*][^ ]*(?:$|[,;]| as | from |.*["'}])|from [\w.]+ import |` +
	`(?:export |async |default )*function\b.*\(|export (?:const|let|class|default|type|interface|\{)|(?:const|let|var) [\w{\[(].*[=(]|(?:const|var) \($|` +
	`type \w+.*[={]|interface \w+.*\{|@\w[\w.]*(?:\(.*)?$|#!/|[A-Za-z_][\w.]* :?= \S|(?:async |static )*\w+\(.*\) \{$)`)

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
	first := slices.IndexFunc(all, codeStart.MatchString)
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
