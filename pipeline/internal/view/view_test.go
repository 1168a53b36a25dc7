package view

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	_ "github.com/pullwright/pullwright/internal/testing/seeded"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
)

func function(name string, lines int) string {
	source := []string{"def " + name + "(x):"}
	for i := range lines {
		source = append(source, fmt.Sprintf("    x = step(x, '%s-%d')", strings.ToUpper(name), i))
	}
	return strings.Join(source, "\n") + "\n    return x\n"
}

func shop() Reader {
	long := "import os\n"
	for i := range 60 {
		long += "\n\n" + function(fmt.Sprint("filler_", i), 8)
	}
	tree := memtree.Of(map[string]string{
		"shop/long.py":       long + "\n\n" + function("wanted_one", 150) + "\n\n" + function("huge_one", 4000),
		"shop/cart.py":       "class Cart:\n    def add(self, item):\n        self.items.append(item)\n\n    def total(self):\n        return sum(self.items)\n",
		"shop/order.py":      "from shop.cart import Cart\n\n\ndef bill(cart):\n    subtotal = 0\n    return cart.total()\n",
		"tests/test_cart.py": "def test_total():\n    assert Cart().total() == 0\n",
		"docs/my notes.md":   "Call `total` for the sum.\r\n",
		"logo.png":           "\x89PNG\x00total",
		"link.py":            "/etc/passwd",
	})
	tree.Modes["link.py"] = repofs.Symlink
	return NewReader(NewIndex(), tree)
}

func TestAnswers(t *testing.T) {
	for line, want := range map[string]string{
		"READ shop/cart.py":                      `(?s)shop/cart.py\n.*def add.*return sum`,
		"- `READ ./shop/cart.py total`":          `(?s)in part.*class Cart:\n\.\.\. lines 2-4 omitted\n    def total\(self\):\n        return sum`,
		"**READ** cart.py:Cart.total":            `return sum`,
		"READ shop/cart.py 2-3":                  `(?s)def add.*append\(item\)\n\.\.\.`,
		"READ shop/cart.py 90-99":                `has 6 lines`,
		"READ docs/my notes.md":                  "Call `total`",
		"READ bill":                              `return cart.total`,
		"READ shop/long.py":                      `too many to show(?s).*filler_0`,
		"READ shop/long.py wanted_one":           `(?s)WANTED_ONE-0'.*WANTED_ONE-149'\)\n    return x`,
		"READ shop/long.py huge_one":             `(?s)read it by lines.*HUGE_ONE-0.*The rest did not fit: READ shop/long.py \d+-\d+`,
		"READ shop/crat.py":                      `no such file. The nearest: shop/cart.py`,
		"READ shop/cart.py totl":                 `The nearest: Cart.total`,
		"READ shop/cart.py bill":                 `It is in shop/order.py`,
		"READ ../shop/cart.py":                   `no such file`,
		"READ /etc/passwd":                       `no such file`,
		"READ link.py":                           `links are not followed`,
		"READ logo.png":                          `not a text file`,
		"FIND sum(self":                          `shop/cart.py:6 in Cart.total: +return sum\(self.items\)`,
		"FIND \"CART.TOTAL\"":                    `shop/order.py:6 in bill`,
		"FIND nowhere at all":                    `No line holds`,
		"USES Cart.total":                        `Defined as Cart.total in shop/cart.py, lines 5-6\nshop/cart.py:5.*\nshop/order.py:6 in bill.*\ntests/test_cart.py:2.*\ndocs/my notes.md:1:.*\n\n$`,
		"USES subtotl":                           `The nearest: subtotal`,
		"LIST":                                   `docs/\nlink.py\nlogo.png\nshop/\ntests/`,
		"LIST shop/":                             `cart.py\nlong.py\norder.py`,
		"LIST shops":                             `The nearest: shop`,
		"READ shop/cart.py 99999999999999999999": `has 6 lines`,
	} {
		look, ok := ParseLook(line)
		reader := shop()
		if got, _ := reader.Answer([]Look{look}, 2000, 8000); !ok || !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: %.600q", line, got)
		}
	}
	for _, line := range []string{"READY to go", "Read the file", "READ", "I will FIND it"} {
		if look, ok := ParseLook(line); ok {
			t.Errorf("%q is taken for %v", line, look)
		}
	}
}

func TestOnlyCodeNamesADefinition(t *testing.T) {
	for said, want := range map[string][]string{
		"Add a discount to the total":                       nil,
		"Fix `add`, total() and parse_line in shop/cart.py": {"add", "total", "parse_line"},
		"Cart.add and DisplayName, e.g. for HTTP":           {"Cart.add", "DisplayName"},
		"It fails:\n```\nprint(some_name)\n```":             nil,
	} {
		if got := NewQuery(said).Names; !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", said, got, want)
		}
	}
}

func TestWhatIsNamedComesWhole(t *testing.T) {
	for _, said := range []string{"Mend `wanted_one`", "shop/long.py:760: bad step", `File "/app/shop/long.py", line 760, in x`} {
		reader := shop()
		q := NewQuery(said)
		got := reader.Files([]string{"shop/long.py"}, q, 400, 8000) + reader.Named([]string{"shop/long.py"}, q, 400, 8000)
		if strings.Count(got, function("wanted_one", 150)) != 1 || strings.Contains(got, "HUGE_ONE") {
			t.Errorf("%s: %.300q", said, got)
		}
	}
}

func TestALineIsNotShownTwice(t *testing.T) {
	table := ""
	for i := range 200 {
		table += fmt.Sprintf("RATE_%d = %d\n", i+1, i)
	}
	reader := NewReader(NewIndex(), memtree.Of(map[string]string{"rates.py": table}))
	at := func(line int) string {
		return reader.Named([]string{"rates.py"}, Query{Places: []Place{{"rates.py", line}}}, 2000, 2000)
	}
	if first, beside, apart := at(100), at(102), at(112); !strings.Contains(first, "RATE_102 =") || beside != "" || !strings.Contains(apart, "RATE_115 =") {
		t.Errorf("line 100:\n%s\nline 102:\n%s\nline 112:\n%s", first, beside, apart)
	}
}

func TestAClassTellsNamesakesApart(t *testing.T) {
	source := ""
	for _, class := range []string{"Field", "DateRange", "Date", "Money", "Email"} {
		source += "class " + class + ":\n    def render(self):\n        return 1\n\n\n"
	}
	reader := NewReader(NewIndex(), memtree.Of(map[string]string{"a.py": source}))
	for said, want := range map[string][]string{
		"Mend render()":                              nil,
		"render() drops the cents of money":          {"Money.render"},
		"render() cuts emails short":                 {"Email.render"},
		"render() swaps the ends of date ranges":     {"DateRange.render", "Date.render"},
		"render() of Money is wrong in every field":  {"Money.render"},
		"render() each date, email, money and field": nil,
	} {
		var got []string
		for _, def := range reader.NamedIn([]string{"a.py"}, NewQuery(said)) {
			got = append(got, def.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", said, got, want)
		}
	}
}

func TestExcerptHasNoHoleAndKeepsItsRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var functions []string
		for i, lines := range rapid.SliceOfN(rapid.IntRange(1, 90), 1, 12).Draw(t, "lengths") {
			functions = append(functions, function(fmt.Sprintf("part_%c", 'a'+i), lines))
		}
		reader := NewReader(NewIndex(), memtree.Of(map[string]string{"a.py": strings.Join(functions, "\n\n")}))
		said := rapid.SampledFrom([]string{"Mend part_a", "part_c and `part_f`", "Each step is wrong", "Nothing"}).Draw(t, "request")
		room := rapid.IntRange(0, 3000).Draw(t, "room")
		got := reader.Files([]string{"a.py"}, NewQuery(said), rapid.IntRange(1, 2000).Draw(t, "tokens"), room)
		for i, source := range functions {
			if strings.Contains(got, fmt.Sprintf("'PART_%c-", 'A'+i)) && !strings.Contains(got, source) {
				t.Fatalf("function %d has a hole:\n%s", i, got)
			}
		}
		if text.Tokens(got) > room {
			t.Fatalf("%d tokens in a room of %d", text.Tokens(got), room)
		}
	})
}

func TestUnseenCodeIsNotLost(t *testing.T) {
	reader := shop()
	reader.Answer([]Look{{Read, "shop/cart.py total"}}, 2000, 8000)
	source, _ := reader.Tree.Read("shop/cart.py")
	replaced := func(old, with string) []int {
		return reader.Unseen("shop/cart.py", []byte(strings.Replace(string(source), old, with, 1)))
	}
	if seen, unseen := replaced("sum(self.items)", "0"), replaced("self.items.append(item)", "pass"); seen != nil || !slices.Equal(unseen, []int{3}) {
		t.Errorf("what it has seen: %v; what it has not: %v", seen, unseen)
	}
	if reader.Wrote("<<<<<<< SEARCH\n self.items.append(item)\n"); replaced("self.items.append(item)", "pass") != nil {
		t.Error("a line that the model quoted counts as unseen")
	}
}

func TestAGapIsNeverWrittenToAFile(t *testing.T) {
	reader := shop()
	shown, _ := reader.Answer([]Look{{Read, "shop/cart.py 5-6"}}, 2000, 8000)
	for _, file := range []string{"copy.py", "copy.txt"} {
		if _, err := edit.Apply(file+"\n"+shown[strings.Index(shown, "```"):], edit.Target{Tree: reader.Tree, Files: []string{file}}); err == nil {
			t.Errorf("%s takes the note for a gap", file)
		}
	}
}

func TestACopiedGapStandsForItsLines(t *testing.T) {
	code, script, notes := "import os\n", "class Cart {\n", "# Notes\n"
	for i := range 30 {
		code += "\n\n" + function(fmt.Sprint("part_", i), 3)
		script += fmt.Sprintf("  part%d() {\n    const x = step('PART_%d-1');\n    return x;\n  }\n\n", i, i)
		notes += fmt.Sprintf("\n## Part %d\n\n- The step is PART_%d-1, as it was.\n- Note %d.\n", i, i, i)
	}
	for _, c := range []struct{ file, content, look string }{
		{"a.py", code, "part_20"}, {"a.js", script + "}\n", "part20"}, {"a.md", notes, "103-106"},
	} {
		reader := NewReader(NewIndex(), memtree.Of(map[string]string{c.file: c.content}))
		answer, _ := reader.Answer([]Look{{Read, c.file + " " + c.look}}, 2000, 8000)
		shown := strings.Split(answer, "```")[1]
		shown = shown[strings.Index(shown, "\n")+1:]
		change := strings.NewReplacer("PART_20-1", "PART_20-one").Replace
		if !strings.Contains(shown, " omitted\n") || change(shown) == shown {
			t.Fatalf("%s is shown as\n%s", c.file, shown)
		}
		for _, block := range []string{change(shown), "<<<<<<< SEARCH\n" + shown + "=======\n" + change(shown) + ">>>>>>> REPLACE\n"} {
			reply := c.file + "\n```\n" + block + "```\n"
			target := edit.Target{Tree: reader.Tree, Files: []string{c.file}, Partial: []string{c.file}}
			if got, err := edit.Apply(reply, target); err != nil || string(got.Changes[0].Data) != change(c.content) {
				t.Errorf("%s\ngives %v, %v", reply, err, got.Changes)
			}
			target.Tree = memtree.Of(map[string]string{c.file: "one\ntwo\nthree\n" + c.content})
			if _, err := edit.Apply(reply, target); err == nil {
				t.Errorf("%s\nis applied although its lines have moved", reply)
			}
		}
	}
}

func TestEveryCallerIsNamed(t *testing.T) {
	files := map[string]string{"misc.py": function("func_name", 2)}
	for i := range 30 {
		files[fmt.Sprintf("pkg/user%d.py", i)] = "from misc import func_name\n\n\ndef use(x):\n    return func_name(x)\n"
	}
	reader := NewReader(NewIndex(), memtree.Of(files))
	q := NewQuery("Make `short` of `func_name` required")
	got := reader.Callers(reader.NamedIn(reader.Homes(q, nil), q), nil, 800)
	for file := range files {
		if !strings.Contains(got, file) {
			t.Errorf("%s is not in\n%s", file, got)
		}
	}
}

func TestIndexMissesNoMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		content := rapid.StringMatching(`[a-cA-C_ é\n(]{1,200}`).Draw(t, "content")
		from := rapid.IntRange(0, len(content)-1).Draw(t, "from")
		if sought := content[from:rapid.IntRange(from+1, len(content)).Draw(t, "to")]; !newFilter(content).mayHold(sought) {
			t.Fatalf("%q is missed", sought)
		}
	})
}

func TestWhatComesWithAName(t *testing.T) {
	long := ""
	for i := range 80 {
		long += fmt.Sprintf("func helperTotal%d() int {\n\treturn total(%d)\n}\n\n", i, i)
	}
	tree := memtree.Of(map[string]string{
		"kinds.go":      "package p\n\nconst (\n\tkindSmall = iota\n\tkindLargeAndHeavyAndSlowToMove\n)\n\n" + long,
		"kinds_test.go": "package p\n\n" + long + "func TestOther(t *testing.T) {\n\tcheck(t, other(), \"the whole example\")\n}\n",
		"app.js":        "var app = {};\n\n/**\n * Renders a view.\n */\n\nfunction render() {\n  return 1;\n}\n",
		"cart.py":       "class Cart:\n    def __init__(self):\n        pass\n",
		"order.py":      "class Order:\n    def __init__(self):\n        self.cart = Cart()\n",
	})
	for want, show := range map[string]func(Reader) string{
		"kindLargeAndHeavyAndSlowToMove": func(r Reader) string {
			return r.Named([]string{"kinds.go"}, NewQuery("Add one after kindSmall"), 400, 400)
		},
		"the whole example":  func(r Reader) string { return r.Files([]string{"kinds_test.go"}, NewQuery("Mend the total"), 300, 900) },
		"Renders a view.":    func(r Reader) string { return r.Named([]string{"app.js"}, NewQuery("Mend render()"), 400, 400) },
		"self.cart = Cart()": func(r Reader) string { return r.Callers([]Definition{{"cart.py", "Cart.__init__", true}}, nil, 400) },
	} {
		if got := show(NewReader(NewIndex(), tree)); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestAFailureLeadsToItsSnapshot(t *testing.T) {
	const snapshot = "tests/__snapshots__/renderUserCard.test.js.snap"
	reader := NewReader(NewIndex(), memtree.Of(map[string]string{
		snapshot: strings.Repeat("<g/>\n", 300) + `<rect width="6.6495"/>` + "\n", "src/user-card.js": `// width="6.6495"`,
		"tests/api.test.js": "", "tests/renderUserCard.test.js": "",
	}))
	got := reader.Expected("- Snapshot  - 1\n+ Received  + 1\n-   <rect width=\"6.6495\"/>\n+   <rect width=\"415\"/>\n", 1000)
	if !strings.HasPrefix(got, snapshot) || !strings.Contains(got, "6.6495") {
		t.Errorf("got %q", got)
	}
	if got := reader.NearestTest("src/user-card.js", nil); got != "tests/renderUserCard.test.js" {
		t.Errorf("the nearest test is %s", got)
	}
}
