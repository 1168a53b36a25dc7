package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

const (
	codeWords = `(?:code|file|class|module|script|program|functions?|methods?|implementations?|imports|definitions|logic|contents?|` +
		`tests|config(?:uration)?|settings|fields|routes|lines|body|document|sections?)`
	asBefore = `(?:unchanged|(?:the )?same|as (?:before|is|above|they (?:are|were))|omitted|(?:goes? )?here|not shown)`
)

var (
	commentStart = lazy.MustCompile(`^(?:\{?/\*+|#+|//+|<!--|--|;+|\*)`)
	commentEnd   = lazy.MustCompile(`(?:\*/\}?|-->)$`)
	// Words that stand for code after, or before, an ellipsis.
	elisionHint = lazy.MustCompile(`(?i)^(?:\.\.\.|…)(?:\W*(?:\w+\W+){0,2}(?:rest|others?|existing|remaining|previous|original|same|more|etc|so on|` + codeWords + `)\b|` +
		`.*(?:\bunchanged|\bomitted|\bthe same\W*$|\bas before|\.\.\.$|…$))|` +
		`^(?:the )?(?:rest|other|existing|remaining|previous|original|more)\b.{0,40}(?:\.\.\.|…)$`)
	// Phrases that stand for code by themselves.
	elisionPhrase = lazy.MustCompile(`(?i)^(?:keep |leave )?(?:the |all |your )*(?:` +
		`(?:rest|remainder) of (?:the |your )?(?:\w+ )?` + codeWords + `(?: (?:remains?|stays?|is|are))?(?: ` + asBefore + `)?|` +
		`(?:other|existing|remaining|previous|original) (?:\w+ )?` + codeWords + `(?: (?:remains?|stays?|is|are))? ` + asBefore + `|` +
		`(?:existing|previous|unchanged) (?:code|implementation)|(?:others|rest|everything else)(?: (?:remains?|stays?|is|are))? ` + asBefore + `|` +
		`(?:` + codeWords + ` )?(?:remains? |stays? )?(?:unchanged|(?:the )?same as before)|.*\b(?:omitted|truncated|skipped) for brevity)\W*$`)
	ellipsis = lazy.MustCompile(`^(?:\.\.\.|…)[;,]?$`)
)

// checkElision refuses new lines that stand for code which the model did not write out.
func (w *workspace) checkElision(f *file, body string) error {
	if isProse(fileExt(f.path)) && (f.text == "" || !lostLines(f.text, body)) {
		return nil
	}
	had := map[string]int{}
	for _, line := range lines(f.text) {
		had[strings.TrimSpace(line)]++
	}
	c := parseCode(f.path, body)
	at := 0
	for raw := range strings.Lines(body) {
		start, line := at+len(indentOf(raw)), strings.TrimSpace(raw)
		at += len(raw)
		if had[line]--; had[line] >= 0 || line == "" {
			continue
		}
		if elides(c, start, line, f.text != "") && (!w.lenient() || !c.inStub(start)) {
			return fmt.Errorf("%q stands for code that is left out: write each definition in full, with no such line, or use search/replace", text.Line(line, 80))
		}
	}
	return nil
}

func lostLines(old, body string) bool {
	given := map[string]bool{}
	for _, line := range lines(body) {
		given[line] = true
	}
	return slices.ContainsFunc(lines(old), func(line string) bool { return !given[line] && !blank(line) })
}

// elides judges the trimmed line that starts at an offset.
func elides(c *code, start int, line string, existing bool) bool {
	comment := commentStart.MatchString(line)
	if c.language != "" {
		if c.mask[start] == lang.InString {
			return false
		}
		// A comment after code counts only if the code itself is a placeholder.
		end := min(start+len(line), len(c.mask))
		if i := strings.IndexByte(c.mask[start:end], lang.InComment); i > 0 {
			code := strings.TrimSpace(line[:i])
			if comment = code == "..." || code == "pass" || strings.HasSuffix(code, "{"); comment {
				line = strings.TrimSuffix(line[i:], " }")
			}
		}
	}
	words := strings.TrimSpace(commentEnd.ReplaceAllString(commentStart.ReplaceAllString(line, ""), ""))
	bracketed := strings.Trim(words, "[]()<> ")
	if ellipsis.MatchString(bracketed) && (comment || c.language == "" || bracketed == words) {
		return bareEllipsis(c, start, comment, existing)
	}
	if comment && isRemark(c, start, line, bracketed, existing) {
		return false
	}
	dotted := strings.HasPrefix(bracketed, "... ") || strings.HasPrefix(bracketed, "…")
	return (comment || dotted || c.language == "" && bracketed != words) && (elisionHint.MatchString(bracketed) || elisionPhrase.MatchString(bracketed))
}

var (
	clauseStart = lazy.MustCompile(`(?i)^(?:\.\.\.|…) ?(?:and )?(?:then|or|but|unless|because|if|when|otherwise|until|which|while|except|so that)\b(?: \S+){3}`)
	keptWord    = lazy.MustCompile(`(?i)\b(?:unchanged|omitted|existing|brevity|as before|as above|here|code|logic|implementation)\b|(?:the same|\.\.\.|…)\W*$`)
)

// isRemark reports a comment whose ellipsis belongs to its prose: it goes on with a clause or, in a
// new file, it lies within a longer comment, as a line of an example does.
func isRemark(c *code, start int, line, words string, existing bool) bool {
	if clauseStart.MatchString(words) && !keptWord.MatchString(words) {
		return true
	}
	if existing || c.language == "" || c.mask[start] != lang.InComment {
		return false
	}
	before, after := strings.TrimRight(c.mask[:start], " \t"), strings.TrimLeft(c.mask[min(start+len(line), len(c.mask)):], " \t\n")
	return strings.HasSuffix(before, "\x01\n") && strings.HasPrefix(after, "\x01")
}

// bareEllipsis judges a line that is only "...". As all of a Python body, it is a matter for checkStubs.
func bareEllipsis(c *code, start int, comment, existing bool) bool {
	switch {
	case c.language == "":
		return existing && (comment || fileExt(c.path) != ".yaml" || start > 0 && c.text[start-1] != '\n')
	case comment:
		return !c.inStub(start) && !strings.HasSuffix(strings.TrimRight(c.mask[:start], " \t\n"), "\x01")
	case c.language != lang.Python:
		return true
	}
	before := strings.TrimRight(c.mask[:start], " \t\n\x01\"")
	if opened(before) > 0 {
		return false
	}
	next := firstOf(trimBlankLines(lines(c.text[start:])[1:]))
	indent := start - strings.LastIndexByte(c.text[:start], '\n') - 1
	return !strings.HasSuffix(before, ":") || len(indentOf(next)) >= indent && !commentLine.MatchString(next)
}

func (c *code) inStub(at int) bool {
	return slices.ContainsFunc(c.all(), func(it item) bool { return it.Stub && it.Code <= at && at < it.End })
}

// lenient reports whether the reply is one of the steps that write a long file.
func (t Target) lenient() bool { return t.AllowStubs || len(t.Only) > 0 }

// ignoresStubs reports whether a block has stubs that must not reach the file.
func (t Target) ignoresStubs(old, reply *code) bool {
	return t.lenient() && slices.ContainsFunc(reply.all(), func(it item) bool {
		return it.Stub && (len(t.Only) > 0 || slices.ContainsFunc(old.all(), func(o item) bool { return o.key() == it.key() && !o.Stub }))
	})
}

// checkStubs refuses a new text with definitions that have no real body, unless the file had them so.
func (w *workspace) checkStubs(f *file, text string) error {
	if lang.Language(f.path) == "" || text == f.text {
		return nil
	}
	before, after := parseCode(f.path, f.text).all(), parseCode(f.path, text).all()
	for _, it := range after {
		bodiless := it.in.language == lang.Go && it.Body == 0 && (it.Kind == lang.Function || it.Kind == lang.Method) && !strings.Contains(it.masked(), "{")
		if !it.Stub && !bodiless || slices.ContainsFunc(before, it.sameCode) {
			continue
		}
		overwrites := slices.ContainsFunc(before, func(old item) bool { return old.key() == it.key() && !old.Stub && old.Body > 0 })
		if overwrites || !w.lenient() && !emptyByDesign(it, after) {
			return noBody(it.Name)
		}
	}
	return nil
}

func noBody(name string) error {
	return fmt.Errorf("%s has no real body: write its code in full (a plain return if it must do nothing)", name)
}

// emptyByDesign reports a test's fake, or a base class's method that another class implements.
func emptyByDesign(it item, all []item) bool {
	if testFile.MatchString(it.in.path) {
		return !strings.HasPrefix(strings.ToLower(it.shortName()), "test")
	}
	return it.Kind == lang.Method && it.in.language != lang.Go && slices.ContainsFunc(all, func(other item) bool {
		owner, _, _ := strings.Cut(it.Name, ".")
		return other.Kind == lang.Class && other.Name != owner && uses(other.Signature, owner) &&
			slices.ContainsFunc(other.members(), func(m item) bool { return m.shortName() == it.shortName() && !m.Stub })
	})
}

// checkOnly makes sure that the definitions which this step is for now exist, with bodies.
func (w *workspace) checkOnly() error {
	if len(w.Only) == 0 {
		return nil
	}
	var all []item
	for name, f := range w.files {
		if f.text != f.original.text || slices.Contains(w.Files, name) {
			all = append(all, parseCode(name, f.text).all()...)
		}
	}
	for _, name := range w.Files {
		if _, loaded := w.files[name]; !loaded {
			all = append(all, parseCode(name, w.peek(name)).all()...)
		}
	}
	for _, name := range w.Only {
		named := slices.DeleteFunc(slices.Clone(all), func(it item) bool { return it.Name != name && !strings.HasPrefix(it.Name, name+".") })
		if len(named) == 0 || slices.ContainsFunc(named, func(it item) bool { return it.Stub }) {
			return noBody(name)
		}
	}
	return nil
}
