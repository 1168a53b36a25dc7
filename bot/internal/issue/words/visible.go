// Package words reads what people write on a forge: the part of a text that its readers saw, and commands.
package words

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	mdtext "github.com/yuin/goldmark/text"

	"github.com/pullwright/pullwright/internal/text"
)

// In each pattern, the groups are what a page does not show.
var (
	hiddenInProse = []*regexp.Regexp{
		regexp.MustCompile(`(?s)(<!--.*?-->)`),
		regexp.MustCompile(`!\[((?:\\.|[^\[\]\\]|\[[^\[\]]*\])*)\][(\[]`),                            // an image's alt text
		regexp.MustCompile(`\]\([^\s)]*(\s+(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\([^)]*\)))\s*\)`), // a link's title
	}
	hiddenInHTML = []*regexp.Regexp{
		regexp.MustCompile(`(?s)(<!--.*?(?:-->|\z)|<\?.*?(?:\?>|\z)|<![^>]*(?:>|\z))`),
		regexp.MustCompile(`</?[A-Za-z][\w-]*(\s(?:"[^"]*"|'[^']*'|[^>])*)(?:>|\z)`), // a tag's attributes
	}
	afterLanguage = regexp.MustCompile(`^\S{0,20}`)
)

// Visible returns Markdown without what its page hides, so that whoever labels an issue has read all that the
// model will: no comments, invisible characters, alt texts, link titles and definitions, or attributes.
// Inside code these are shown, and so they stay.
func Visible(markdown string) string {
	source := []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(markdown))
	p := layOut(source)
	p.hide(hiddenInProse, p.prose)
	p.hide(hiddenInHTML, p.html)
	var shown []byte
	for i, b := range source {
		if !p.hidden[i] {
			shown = append(shown, b)
		}
	}
	return strings.TrimSpace(Printable(string(shown)))
}

// Printable removes the characters that take up no room. It is enough for a title, which is not Markdown.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, text.Clean(s))
}

// page has two copies of a source, byte for byte: prose with its code blanked, and html with all else blanked.
type page struct {
	prose, html []byte
	hidden      []bool
}

func layOut(source []byte) *page {
	p := &page{prose: bytes.Clone(source), html: bytes.Repeat([]byte{' '}, len(source)), hidden: make([]bool, len(source))}
	blank := func(s mdtext.Segment) { copy(p.prose[s.Start:s.Stop], bytes.Repeat([]byte{'x'}, s.Stop-s.Start)) }
	markup := func(s mdtext.Segment) { copy(p.html[s.Start:s.Stop], source[s.Start:s.Stop]) }
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(mdtext.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.FencedCodeBlock:
			each(n.Lines(), blank)
			if n.Info != nil {
				p.drop(n.Info.Segment.Start+len(afterLanguage.Find(n.Info.Segment.Value(source))), n.Info.Segment.Stop)
			}
		case *ast.CodeBlock:
			each(n.Lines(), blank)
		case *ast.Text:
			if inImage(n) {
				p.drop(n.Segment.Start, n.Segment.Stop)
			} else if n.Parent().Kind() == ast.KindCodeSpan {
				blank(n.Segment)
			}
		case *ast.RawHTML:
			each(n.Segments, markup)
		case *ast.HTMLBlock:
			each(n.Lines(), markup)
			if n.HasClosure() {
				markup(n.ClosureLine)
			}
		case *ast.LinkReferenceDefinition:
			each(n.Lines(), func(s mdtext.Segment) { p.drop(s.Start, s.Stop) })
		}
		return ast.WalkContinue, nil
	})
	return p
}

func inImage(node ast.Node) bool {
	for ; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindImage {
			return true
		}
	}
	return false
}

func each(segments *mdtext.Segments, visit func(mdtext.Segment)) {
	for i := range segments.Len() {
		visit(segments.At(i))
	}
}

func (p *page) hide(patterns []*regexp.Regexp, in []byte) {
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllSubmatchIndex(in, -1) {
			p.drop(match[2], match[3])
		}
	}
}

func (p *page) drop(from, to int) {
	for i := from; i < to; i++ {
		p.hidden[i] = true
	}
}
