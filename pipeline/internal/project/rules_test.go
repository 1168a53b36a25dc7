package project

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/internal/text"
)

type files = map[string]string

// treeOf makes a link of each content that starts with "-> ".
func treeOf(contents files) memtree.Tree {
	tree := memtree.Of(files{})
	for path, content := range contents {
		target, isLink := strings.CutPrefix(content, "-> ")
		if tree.Data[path] = target; isLink {
			tree.Modes[path] = repofs.Symlink
		}
	}
	return tree
}

func TestRuleSources(t *testing.T) {
	const copilot = ".github/copilot-instructions.md"
	nested := files{"AGENTS.md": "root", "CLAUDE.md": "unused", copilot: "copilot", "a/CLAUDE.md": "a", "a/b/AGENTS.md": "b", "c/AGENTS.md": "c"}
	for name, c := range map[string]struct {
		tree         files
		edited, want string
	}{
		"none":             {files{"README.md": "x"}, "a.go", ""},
		"root only":        {nested, "", "AGENTS.md " + copilot},
		"root downwards":   {nested, "a/b/new/x.go a/y.go", "AGENTS.md " + copilot + " a/CLAUDE.md a/b/AGENTS.md"},
		"path outside":     {nested, "../c/x.go /c/x.go", "AGENTS.md " + copilot},
		"override":         {files{"AGENTS.md": "x", "AGENTS.override.md": "y"}, "", "AGENTS.override.md"},
		"empty":            {files{"AGENTS.md": " \n<!-- todo -->\n", "CLAUDE.md": "y"}, "", "CLAUDE.md"},
		"binary":           {files{"AGENTS.md": "\x00\x01", "GEMINI.md": "y"}, "", "GEMINI.md"},
		"copy":             {files{"AGENTS.md": "same\n", copilot: "same\r\n"}, "", "AGENTS.md"},
		"twins":            {files{"a/AGENTS.md": "same", "b/AGENTS.md": "same"}, "a/x b/x", "a/AGENTS.md b/AGENTS.md"},
		"links":            {files{"AGENTS.md": "-> CLAUDE.md", "CLAUDE.md": "x", copilot: "-> ../AGENTS.md"}, "", "CLAUDE.md"},
		"linked folder":    {files{".claude": "-> docs", "docs/CLAUDE.md": "x"}, "", "docs/CLAUDE.md"},
		"link as text":     {files{"AGENTS.md": "CLAUDE.md", "CLAUDE.md": "x"}, "", "CLAUDE.md"},
		"links outside":    {files{"AGENTS.md": "-> /x.md", "CLAUDE.md": "-> ../x.md", "x.md": "x"}, "", ""},
		"link loop":        {files{"AGENTS.md": "-> CLAUDE.md", "CLAUDE.md": "-> AGENTS.md"}, "", ""},
		"one-line import":  {files{"a/CLAUDE.md": "@../AGENTS.md\n", "AGENTS.md": "x"}, "a/x", "AGENTS.md"},
		"import loop":      {files{"AGENTS.md": "See @docs/s.md.", "docs/s.md": "x\n@../AGENTS.md"}, "", "AGENTS.md docs/s.md"},
		"imports outside":  {files{"AGENTS.md": "x @../s.md @/s.md @~/s.md me@s.md", "s.md": "s"}, "", "AGENTS.md"},
		"imports in code":  {files{"AGENTS.md": "` @s.md`\n```\n@s.md\n```", "s.md": "s"}, "", "AGENTS.md"},
		"scoped, no files": {files{".github/instructions/a.instructions.md": "---\napplyTo: '**'\n---\nx"}, "", ""},
	} {
		g := Rules(treeOf(c.tree), strings.Fields(c.edited), 1000)
		if got := strings.Join(g.Sources, " "); got != c.want || len(g.Truncated) > 0 || (g.Text == "") != (c.want == "") {
			t.Errorf("%s: got %+v, want the sources %q", name, g, c.want)
		}
	}
}

func TestRulesText(t *testing.T) {
	tree := treeOf(files{
		"AGENTS.md":     "\uFEFFUse tabs.\r\n\r\n<!-- hidden\r\nnote -->\r\n\r\n@style.md\r\nAsk @alice.\x1b[2J",
		"style.md":      "```sh\nmake",
		"web/AGENTS.md": "---\ntitle: x\n---\nUse spaces.",
	})
	want := "Rules from AGENTS.md:\nUse tabs.\n\nAsk @alice.\n\n" +
		"Rules from style.md:\n```sh\nmake\n```\n\n" +
		"Rules from web/AGENTS.md (in web/, these win over the rules above):\nUse spaces."
	if got := Rules(tree, []string{"web/a.js"}, 1000).Text; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestApplyTo(t *testing.T) {
	for header, want := range map[string]bool{
		`applyTo: "**"`:                           true,
		`applyTo: **/*.ts`:                        true,
		`applyTo: '*.ts' # any folder`:            true,
		`applyTo: "**/*.go, src/**/*.{js,ts}"`:    true,
		`applyTo: ["*.go", "src/**"]`:             true,
		"applyTo:\n  - '*.go'\n  - src/a/*\nx: y": true,
		"applyTo: '*.go'\ndescription: '**'":      false,
		`applyTo: "src/*.ts"`:                     false,
		`applyTo: "["`:                            false,
		`applyTo: ""`:                             false,
		`description: none`:                       false,
	} {
		tree := treeOf(files{".github/instructions/web/x.instructions.md": "---\n" + header + "\n---\nBe brief."})
		got := Rules(tree, []string{"README.md", "src/a/b.ts"}, 100).Text
		if strings.HasSuffix(got, ":\nBe brief.") != want {
			t.Errorf("%s: got %q", header, got)
		}
	}
}

func TestLongRootDoesNotCrowdOutTheNearestRules(t *testing.T) {
	tree := treeOf(files{"AGENTS.md": strings.Repeat("A general rule.\n", 1000), "a/AGENTS.md": "The nearest rule."})
	g := Rules(tree, []string{"a/x"}, 200)
	if !strings.Contains(g.Text, "A general rule."+cutMark) || !strings.HasSuffix(g.Text, "The nearest rule.") ||
		!slices.Equal(g.Truncated, []string{"AGENTS.md"}) || text.Tokens(g.Text) < 185 {
		t.Errorf("got %+v", g)
	}
	g = Rules(tree, []string{"a/x"}, 40)
	if !slices.Equal(g.Sources, []string{"a/AGENTS.md"}) || !slices.Equal(g.Truncated, []string{"AGENTS.md"}) {
		t.Errorf("got %+v", g)
	}
}

func TestRulesKeepToTheBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a rule ", "規則", "\n", "\n```go\n", "\n```\n", "\n~~~~\n", strings.Repeat("x", 200)}
	for range 300 {
		contents, dir := files{}, ""
		for i := range 1 + random.IntN(4) {
			body := fmt.Sprintf("file %d ", i)
			for range random.IntN(40) {
				body += pieces[random.IntN(len(pieces))]
			}
			contents[dir+"AGENTS.md"] = body + "end"
			dir += "d/"
		}
		budget := random.IntN(900) - 10
		g := Rules(treeOf(contents), []string{dir + "x"}, budget)
		if text.Tokens(g.Text) > max(budget, 0) || !utf8.ValidString(g.Text) || closeFence(g.Text) != g.Text {
			t.Fatalf("budget %d, %d tokens:\n%s", budget, text.Tokens(g.Text), g.Text)
		}
		for path, body := range contents {
			if whole := strings.Contains(g.Text, tidy(body)); !whole && !slices.Contains(g.Truncated, path) {
				t.Fatalf("%s was cut without a report: %+v", path, g)
			}
		}
	}
}
