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
	if isProse(f.path) && (f.text == "" || !lostLines(f.text, body)) {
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
	if c.Language.HasDefinitions() {
		if c.Mask[start] == lang.InString {
			return false
		}
		// A comment after code counts only if the code itself is a placeholder.
		end := min(start+len(line), len(c.Mask))
		if i := strings.IndexByte(c.Mask[start:end], lang.InComment); i > 0 {
			code := strings.TrimSpace(line[:i])
			if comment = code == "..." || code == "pass" || strings.HasSuffix(code, "{"); comment {
				line = strings.TrimSuffix(line[i:], " }")
			}
		}
	}
	words := strings.TrimSpace(commentEnd.ReplaceAllString(commentStart.ReplaceAllString(line, ""), ""))
	bracketed := strings.Trim(words, "[]()<> ")
	if ellipsis.MatchString(bracketed) && (comment || !c.Language.HasDefinitions() || bracketed == words) {
		return bareEllipsis(c, start, comment, existing)
	}
	if comment && isRemark(c, start, line, bracketed, existing) {
		return false
	}
	dotted := strings.HasPrefix(bracketed, "... ") || strings.HasPrefix(bracketed, "…")
	return (comment || dotted || !c.Language.HasDefinitions() && bracketed != words) && (elisionHint.MatchString(bracketed) || elisionPhrase.MatchString(bracketed))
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
	if existing || !c.Language.HasDefinitions() || c.Mask[start] != lang.InComment {
		return false
	}
	before, after := strings.TrimRight(c.Mask[:start], " \t"), strings.TrimLeft(c.Mask[min(start+len(line), len(c.Mask)):], " \t\n")
	return strings.HasSuffix(before, "\x01\n") && strings.HasPrefix(after, "\x01")
}

// bareEllipsis judges a line that is only "...". As all of a Python body, it is a matter for checkStubs.
func bareEllipsis(c *code, start int, comment, existing bool) bool {
	switch {
	case !c.Language.HasDefinitions():
		return existing && (comment || fileExt(c.Path) != ".yaml" || start > 0 && c.Text[start-1] != '\n')
	case comment:
		return !c.inStub(start) && !strings.HasSuffix(strings.TrimRight(c.Mask[:start], " \t\n"), "\x01")
	case !c.Language.Indented: // it may be the last parameter of a function
		return !strings.HasSuffix(strings.TrimRight(c.Mask[:start], " \t\n\x01"), ",") || !strings.HasPrefix(strings.TrimLeft(c.Mask[start:], ". \t\n\x01"), ")")
	}
	before := strings.TrimRight(c.Mask[:start], " \t\n\x01\"")
	if opened(before) > 0 {
		return false
	}
	next := firstOf(trimBlankLines(lines(c.Text[start:])[1:]))
	indent := start - strings.LastIndexByte(c.Text[:start], '\n') - 1
	return !strings.HasSuffix(before, ":") || len(indentOf(next)) >= indent && !commentLine.MatchString(next)
}

func (c *code) inStub(at int) bool {
	return slices.ContainsFunc(c.flat, func(it *item) bool { return it.Stub && it.Code <= at && at < it.End })
}

// lenient reports whether the reply is one of the steps that write a long file.
func (t Target) lenient() bool { return t.AllowStubs || len(t.Only) > 0 }

// ignoresStubs reports whether a block has stubs that must not reach the file.
func (t Target) ignoresStubs(old, reply *code) bool {
	return t.lenient() && slices.ContainsFunc(reply.flat, func(it *item) bool {
		return it.Stub && (len(t.Only) > 0 || slices.ContainsFunc(old.flat, func(o *item) bool { return o.Own == it.Own && !o.Stub }))
	})
}

// checkStubs refuses a new text with definitions that have no real body, unless the file had them so.
func (w *workspace) checkStubs(f *file, text string) error {
	if lang.Language(f.path) == "" || text == f.text {
		return nil
	}
	before, after := f.code(f.text), f.code(text)
	old := before.byName()
	// A stub that was there may be reworded in passing, by a reply that writes other code.
	writesCode := slices.ContainsFunc(after.flat, func(it *item) bool { return it.IsFunction() && !it.Stub && !it.Empty && !before.repeats(it) })
	for _, it := range after.flat {
		wasStub := slices.ContainsFunc(old[it.fullKey()], func(was *item) bool { return was.Stub })
		if !it.Stub && !it.Empty || it.Local || before.repeats(it) || wasStub && writesCode {
			continue
		}
		overwrites := slices.ContainsFunc(old[it.fullKey()], func(was *item) bool { return !was.Stub && !was.Empty && was.Body > 0 }) &&
			!slices.ContainsFunc(old[it.fullKey()], func(was *item) bool { return was.Stub || was.Empty })
		if overwrites || it.Stub && !w.lenient() && !emptyByDesign(it, after.flat) {
			return noBody(it.Name)
		}
	}
	return nil
}

func noBody(name string) error {
	return fmt.Errorf("%s has no real body: write its code in full (a plain return if it must do nothing)", name)
}

// emptyByDesign reports a test's fake, or a base class's method that another class implements.
func emptyByDesign(it *item, all []*item) bool {
	if lang.IsTest(it.in.Path) {
		return !strings.HasPrefix(strings.ToLower(it.shortName()), "test")
	}
	return it.Kind == lang.Method && it.parent != nil && slices.ContainsFunc(all, func(other *item) bool {
		owner := it.parent.Own
		return other.Kind == lang.Class && other.Own != owner && uses(other.Signature, owner) &&
			slices.ContainsFunc(other.children, func(m *item) bool { return m.shortName() == it.shortName() && !m.Stub })
	})
}

// checkOnly makes sure that the definitions which this step is for now exist, with bodies.
func (w *workspace) checkOnly() error {
	if len(w.Only) == 0 {
		return nil
	}
	var all []*item
	for name, f := range w.files {
		if f.text != f.original.text || slices.Contains(w.Files, name) {
			all = append(all, parseCode(name, f.text).flat...)
		}
	}
	for _, name := range w.Files {
		if _, loaded := w.files[name]; !loaded {
			all = append(all, parseCode(name, w.peek(name)).flat...)
		}
	}
	for _, name := range w.Only {
		named := slices.DeleteFunc(slices.Clone(all), func(it *item) bool { return it.Name != name && !strings.HasPrefix(it.Name, name+".") })
		// Of several overloads, one step need write only one.
		stubs := len(filter(named, func(it *item) bool { return it.Stub }))
		if len(named) == 0 || stubs > 0 && (named[0].Name != name || named[0].IsContainer() || stubs >= w.stubsBefore(name)) {
			return noBody(name)
		}
	}
	return nil
}

// stubsBefore counts the stubs with a name that the files had before the reply.
func (w *workspace) stubsBefore(name string) int {
	count := 0
	for path, f := range w.files {
		count += len(filter(parseCode(path, f.original.text).flat, func(it *item) bool { return it.Stub && it.Name == name }))
	}
	return count
}
