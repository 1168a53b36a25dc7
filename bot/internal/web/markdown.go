package web

import (
	"html"
	"html/template"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// markdown renders a report, with the plan's graph for its Mermaid. The report escapes what it quotes, but this does
// not count on it: it makes no link or image, and takes no HTML but the report's folds.
func markdown(source string, plan *graph) (template.HTML, error) {
	var out strings.Builder
	err := goldmark.New(
		goldmark.WithExtensions(extension.Table),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{plan}, 0))),
	).Convert([]byte(source), &out)
	return template.HTML(out.String()), err
}

type inert struct{ plan *graph }

func (i inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	add := func(kind ast.NodeKind, render func(source []byte, n ast.Node) (string, error)) {
		r.Register(kind, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			markup, err := render(source, n)
			_, _ = w.WriteString(markup) // it goes to memory
			return ast.WalkContinue, err
		})
	}
	onlyItsText := func([]byte, ast.Node) (string, error) { return "", nil }
	add(ast.KindLink, onlyItsText)
	add(ast.KindImage, onlyItsText)
	add(ast.KindAutoLink, func(source []byte, n ast.Node) (string, error) {
		return html.EscapeString(string(n.(*ast.AutoLink).Label(source))), nil
	})
	add(ast.KindRawHTML, func(source []byte, n ast.Node) (string, error) {
		return html.EscapeString(string(n.(*ast.RawHTML).Segments.Value(source))), nil
	})
	add(ast.KindHTMLBlock, fold)
	add(ast.KindFencedCodeBlock, i.fence)
}

var foldStart = regexp.MustCompile(`^<details><summary>(.*)</summary>$`)

func fold(source []byte, n ast.Node) (string, error) {
	block := strings.TrimSpace(string(n.Lines().Value(source)))
	if summary := foldStart.FindStringSubmatch(block); summary != nil {
		return "<details><summary>" + html.EscapeString(summary[1]) + "</summary>", nil
	}
	if block == "</details>" {
		return block, nil
	}
	return "<p>" + html.EscapeString(block) + "</p>", nil
}

func (i inert) fence(source []byte, n ast.Node) (string, error) {
	content := string(n.Lines().Value(source))
	switch string(n.(*ast.FencedCodeBlock).Language(source)) {
	case "mermaid":
		return execute("graph", i.plan)
	case "diff":
		return execute("diff", content)
	default:
		return "<pre>" + html.EscapeString(content) + "</pre>", nil
	}
}
