package pullwright_test

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

type page struct{ links, anchors []string }

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func readPage(t *testing.T, path string) (p page) {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(title, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return p
}

func TestDocsLinksResolve(t *testing.T) {
	paths, _ := filepath.Glob("docs/*.md") // the pattern is valid
	pages := map[string]page{}
	for _, path := range append(paths, "README.md", "CHANGELOG.md") {
		pages[path] = readPage(t, path)
	}
	for path, p := range pages {
		for _, link := range p.links {
			address, err := url.Parse(link)
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			if address.IsAbs() {
				continue
			}
			target := path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(path), address.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", path, link)
			} else if linked, ours := pages[target]; ours && address.Fragment != "" && !slices.Contains(linked.anchors, address.Fragment) {
				t.Errorf("%s links to %s, and that page has no such heading", path, link)
			}
		}
	}
}
