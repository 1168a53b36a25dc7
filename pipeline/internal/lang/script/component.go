package script

import (
	"bytes"
	"context"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// component makes a language that of files with markup around their scripts.
func component(l *source.Language) *source.Language {
	l.Mask, l.Split, l.Check, l.Sound, l.TestFor = maskComponent, splitComponent, checkComponent, nil, nil
	return l
}

// part is a <script> or <style> element, or the markup between such.
type part struct {
	from, to   int
	tag        string // the opening one; "" for markup
	code, stop int    // the offsets of an element's content
}

func (p part) isScript() bool { return strings.HasPrefix(p.tag, "<script") }

var (
	element    = lazy.MustCompile(`(?m)^\x{FEFF}?(<(script|style)\b(?:"[^"]*"|'[^']*'|[^>"'])*>)`)
	markupLine = lazy.MustCompile(`^\x{FEFF}?\s*(?:<|\{[#@\w])`)
)

// parts divides a component. It gives none for a fragment that is only script.
func parts(src string) []part {
	var found []part
	at := 0
	for _, m := range element.FindAllStringSubmatchIndex(src, -1) {
		if m[2] < at {
			continue
		}
		p, closing := part{from: m[2], to: len(src), tag: src[m[2]:m[3]], code: m[3], stop: len(src)}, "</"+src[m[4]:m[5]]+">"
		if n := strings.Index(src[p.code:], closing); n >= 0 {
			p.stop, p.to = p.code+n, p.code+n+len(closing)
		}
		found, at = append(appendMarkup(found, src, at, m[0]), p), p.to
	}
	if len(found) == 0 && !markupLine.MatchString(src) {
		return nil
	}
	return appendMarkup(found, src, at, len(src))
}

func appendMarkup(found []part, src string, from, to int) []part {
	to = max(from, to)
	from = to - len(source.TrimLeft(src[from:to]))
	if markup := source.TrimRight(src[from:to]); markup != "" {
		return append(found, part{from: from, to: from + len(markup)})
	}
	return found
}

// maskComponent keeps the words of the markup, since they use what the script defines.
func maskComponent(src string) []byte {
	all := parts(src)
	if all == nil {
		return lexicon.Mask(src)
	}
	mask := []byte(src)
	for i, c := range mask {
		if source.Nesting(c) != 0 || c == source.InString || c == source.Unclosed {
			mask[i] = '~'
		}
	}
	for _, p := range all {
		if p.isScript() {
			copy(mask[p.code:], lexicon.Mask(src[p.code:p.stop]))
		}
	}
	return mask
}

func splitComponent(f *source.File) []source.Node {
	all := parts(f.Text)
	if all == nil {
		return grammar.Split(f)
	}
	var nodes []source.Node
	for _, p := range all {
		n := source.Node{Def: source.Def{Kind: source.Statement, End: p.to}, Code: p.from, Key: "the markup", Listing: true, Last: true}
		switch {
		case p.isScript():
			n.Kind, n.Key = source.Namespace, "the script"
			n.Signature, n.Body, n.Members = f.Signature(p.from, p.code), p.code, grammar.Between(f, p.code, p.stop)
		case p.tag != "":
			n.Key += "'s style"
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// checkComponent parses each script. The markup is not checked.
func checkComponent(_ context.Context, _ string, src []byte) ([]source.Finding, error) {
	var findings []source.Finding
	for _, p := range parts(string(src)) {
		if !p.isScript() {
			continue
		}
		name := "script.jsx"
		if m := scriptLanguage.FindStringSubmatch(p.tag); m != nil {
			name = "script." + m[1]
		}
		lines := bytes.Count(src[:p.code], []byte("\n"))
		for _, finding := range parseErrors(name, string(src[p.code:p.stop])) {
			if !strings.HasSuffix(finding.Message, "is not declared in this file") { // Svelte exports its markup's snippets
				findings = append(findings, source.Finding{Line: finding.Line + lines, Message: finding.Message})
			}
		}
	}
	return findings, nil
}

var scriptLanguage = lazy.MustCompile(`lang=["']?(tsx?)`)
