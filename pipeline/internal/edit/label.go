package edit

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// label is what the text before a block says about it.
type label struct {
	path      string
	mentioned bool // the path is only part of a sentence
	untouched bool
	example   bool // the block is announced as usage or output
}

var (
	lineLead = lazy.MustCompile(`(?i)^(?:#+\s|//|<!--|/\*|--\s|[-*>]\s|={3,}|-{3,}\s|\d+[.)]\s|[\s*` + "`" + `"']+|` +
		`(?:(?:new|updated|modified|changed) )?(?:file ?name|file ?path|file|path)(?:\s*\d+)?\**\s*[:=])+`)
	lineTail   = lazy.MustCompile(`(?:[\s*:` + "`" + `"']+|\s\([^()]*\)|-->|\*/|\s[=-]{3,})+$`)
	backticked = lazy.MustCompile("`[^`]+`")
	pathToken  = lazy.MustCompile(`[\pL\pN_.~/\\@+\[\]$-]+`)
	fileName   = lazy.MustCompile(`^[^\s(){}<>=,;"'` + "`" + `*|#!?]*(?:\.[A-Za-z][\w-]*|(?:^|/)(?:[A-Z][a-z]+file|makefile|LICENSE|CODEOWNERS|README))$`)
	slashName  = lazy.MustCompile(`^(?:[A-Za-z]:)?[\pL\pN_.~-]*(?:[/\\][\pL\pN_.~-]+)+$`)
	untouched  = lazy.MustCompile(`(?i)(?:[(\[]|[-:–—] |\b(?:is|remains|stays) )\s*(?:untouched|unchanged|unmodified|no changes?(?: needed| required)?|not (?:changed|modified)|for reference(?: only)?)[\s)\].:*]*$`)
	announces  = lazy.MustCompile(`(?i)\b(?:examples?|usage|outputs?|prints?|(?:to|can|then) (?:run|use|test|call|verify|install))\b`)
	revises    = lazy.MustCompile(`(?i)\b(?:updated?|fixed|corrected|modified|changed|revised|implementation|complete|full)\b`)
	infoPath   = lazy.MustCompile(`^(?:[\w+-]+[:\s]\s*)?(?:(?:title|file|filename|path|name)=)?["']?([^\s"']+)["']?$`)
)

// hasKnownExtension tells a file's name from a dotted name in code. An extension of one letter is too weak a sign, but for C's.
func hasKnownExtension(name string) bool {
	l := lang.Of(name)
	return l.Name != "" && (len(path.Ext(name)) > 2 || l.HasDefinitions()) || path.Base(name) == "go.mod"
}

func tidyPath(name string) string {
	for strings.HasPrefix(name, "./") {
		name = name[2:]
	}
	return name
}

// pathLine is the path on a line that holds nothing else but decoration.
func (p *parser) pathLine(line string) string {
	if len(line) > 2000 || strings.Contains(line, "```") {
		return ""
	}
	name := strings.ReplaceAll(lineTail.ReplaceAllString(lineLead.ReplaceAllString(line, ""), ""), `\_`, "_")
	name = tidyPath(strings.TrimSpace(name))
	if name != "" && (p.knows(name) && !strings.Contains(name, " ") || p.isSpacedPath(name) ||
		fileName.MatchString(name) && !strings.Contains(name, "://") || slashName.MatchString(name)) {
		return name
	}
	return ""
}

// isSpacedPath tells a path with spaces from a sentence or a command that ends in a path: the file, or its folder, exists
// or is planned.
func (p *parser) isSpacedPath(name string) bool {
	if !strings.Contains(name, " ") {
		return false
	}
	if slices.Contains(p.known(), name) || p.exists(name) {
		return true
	}
	folder, _ := path.Split(name)
	if !strings.Contains(folder, " ") || !fileName.MatchString(strings.ReplaceAll(name, " ", "_")) {
		return false
	}
	entries, _ := p.Tree.Files() // a tree that cannot be listed has no such folder
	return repofs.HasFolder(entries, strings.TrimSuffix(folder, "/"))
}

// label reads the prose before a block, the nearest line first.
func (p *parser) label(prose []string) label {
	prose = trimBlankLines(prose)
	if len(prose) == 0 {
		return label{}
	}
	last := prose[len(prose)-1]
	l := label{path: p.pathLine(last), untouched: untouched.MatchString(last)}
	if l.path != "" {
		return l
	}
	l.path, l.mentioned = p.mention(last), true
	l.untouched = l.untouched && l.path != ""
	l.example = announces.MatchString(pathless(last)) && !revises.MatchString(last)
	for i := len(prose) - 2; i >= max(len(prose)-6, 0) && l.path == ""; i-- {
		if !untouched.MatchString(prose[i]) {
			l.path = p.pathLine(prose[i])
		}
	}
	return l
}

// pathless drops file names, so that "examples/output.py" announces nothing.
func pathless(sentence string) string {
	return pathToken.ReplaceAllStringFunc(sentence, func(token string) string {
		if fileName.MatchString(strings.TrimRight(token, ".")) {
			return ""
		}
		return token
	})
}

// mention is the one file that a sentence is about, preferring those of the task.
func (p *parser) mention(sentence string) string {
	var planned, others []string
	for _, quoted := range backticked.FindAllString(sentence, 100) {
		if name := strings.Trim(quoted, "`"); p.isSpacedPath(name) {
			planned, sentence = append(planned, name), strings.Replace(sentence, quoted, " ", 1)
		}
	}
	for _, at := range pathToken.FindAllStringIndex(sentence, 100) {
		name := tidyPath(strings.TrimRight(sentence[at[0]:at[1]], "."))
		// What follows a space inside backticks may be only the end of a path.
		inside := strings.Count(sentence[:at[0]], "`")%2 == 1
		quoted := at[0] > 0 && strings.ContainsAny(sentence[at[0]-1:at[0]], "`*\"'") || strings.Contains(name, "/") && !inside
		switch {
		case !fileName.MatchString(name) && !slices.Contains(p.known(), name) || strings.HasPrefix(name, "//"):
		case slices.ContainsFunc(p.Files, func(f string) bool { return strings.HasSuffix("/"+f, "/"+name) }):
			planned = append(planned, name)
		case p.knows(name) || quoted && hasKnownExtension(name):
			others = append(others, name)
		}
	}
	if len(planned) == 0 {
		planned = others
	}
	if planned = slices.Compact(planned); len(planned) == 1 {
		return planned[0]
	}
	return ""
}

// info reads a fence's info string: "go", "go:pkg/a.go", `go title="a.go"` or "a.go".
func (p *parser) info(info string) (ext, name string) {
	if m := infoPath.FindStringSubmatch(info); m != nil && (fileName.MatchString(m[1]) && m[1] != info || strings.ContainsAny(m[1], "./")) {
		if name = p.pathLine(m[1]); name != "" {
			return "", name
		}
	}
	tag, _, _ := strings.Cut(info, " ")
	return tagExt(tag), ""
}

var commentLine = lazy.MustCompile(`^\s*(?:#|//|/\*|<!--|--)`)

// firstLinePath is the path that a block's first line gives, by itself or in a comment.
func (p *parser) firstLinePath(line, ext string) string {
	name := p.pathLine(line)
	if name == "" || !fitsFile(ext, name) || strings.HasPrefix(line, "#!") {
		return ""
	}
	plausible := hasKnownExtension(name)
	if commentLine.MatchString(line) && (p.knows(name) || plausible) || p.knows(name) && name == strings.TrimSpace(line) {
		return name
	}
	return ""
}
