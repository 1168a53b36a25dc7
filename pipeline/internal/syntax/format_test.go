package syntax

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func module(old string) memtree.Tree {
	all := files{
		"go.mod":                    "module example.com/m\n\nrequire gopkg.in/yaml.v3 v3.0.1\n",
		"a/sibling.go":              "package a\n\nimport pb \"example.com/proto\"\n\nvar log = pb.Logger{}\n",
		"internal/store/s.go":       "package store\n\nfunc Open() {}\n",
		"b/internal/secret/s.go":    "package secret\n\nfunc Open() {}\n",
		"internal/go-odd/differ.go": "package different\n\nfunc Open() {}\n",
	}
	if old != "" {
		all["a/a.go"] = old
	}
	return memtree.Of(all)
}

func TestFormat(t *testing.T) {
	t.Setenv("PATH", "") // no go command
	const head = "package a\n\n"
	crlf := func(s string) string { return bom + strings.ReplaceAll(s, "\n", "\r\n") }
	for _, c := range []struct{ name, old, src, want string }{
		{"gofmt", "", "package a\nfunc f( ) {\n    return\n}", head + "func f() {\n\treturn\n}\n"},
		{"standard imports", "", head + "import \"os\"\n\nvar _ = fmt.Sprint(rand.Intn(2))\n", head + "import (\n\t\"fmt\"\n\t\"math/rand\"\n)\n\nvar _ = fmt.Sprint(rand.Intn(2))\n"},
		{"secure rand", "", head + "var _ = rand.Read\n", head + "import \"crypto/rand\"\n\nvar _ = rand.Read\n"},
		{"last import", "", head + "import \"os\" // why\n\n// F is.\nfunc F() {}\n", head + "// F is.\nfunc F() {}\n"},
		{"module, sibling and requirement", "", head + "var _ = []any{store.Open, pb.X, yaml.Marshal, io.EOF}\n",
			head + "import (\n\t\"io\"\n\n\t\"example.com/m/internal/store\"\n\tpb \"example.com/proto\"\n\t\"gopkg.in/yaml.v3\"\n)\n\nvar _ = []any{store.Open, pb.X, yaml.Marshal, io.EOF}\n"},
		{"not packages", "", head + "func f(url T) { log.Print(url.Parse, user.Name, secret.Open) }\n", ""},
		{"name differs from path", "", head + "import \"example.com/m/internal/go-odd\"\n\nvar _ = different.Open\n", ""},
		{"name unknown", "", head + "import \"example.org/x\"\n\nvar _ = y.Open\n", ""},
		{"name inside the path", "", head + "import \"example.org/go-nice-errors\"\n\nvar _ = errors.New\n", ""},
		{"blank, dot and C", "", head + "// #include <a.h>\nimport \"C\"\n\nimport (\n\t_ \"embed\"\n\t. \"math\"\n)\n", ""},
		{"package clause", "", "//go:build linux\n\n// F is.\nfunc F() {}\n", "//go:build linux\n\n" + head + "// F is.\nfunc F() {}\n"},
		{"CRLF and BOM", crlf(head), crlf(head + "var _ =  io.EOF\n"), crlf(head + "import \"io\"\n\nvar _ = io.EOF\n")},
		{"untidy file", head + "var  a=1\n\n\nfunc f() {\n  g( )\n}\n", head + "var  a=1\n\n\nfunc f() {\n  g( )\n  h( io.EOF )\n}\n",
			head + "import \"io\"\n\nvar  a=1\n\n\nfunc f() {\n  g( )\n\th(io.EOF)\n}\n"},
		{"unparsable", "", "func f( {\n", ""},
		{"prose", "", "Here is the file.\n", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.want == "" {
				c.want = c.src
			}
			got := Format(module(c.old), repofs.Change{Path: "a/a.go", Data: []byte(c.src), Mode: repofs.Executable})
			if string(got.Data) != c.want || got.Mode != repofs.Executable {
				t.Errorf("got %q, mode %o\nwant %q", got.Data, got.Mode, c.want)
			}
		})
	}
}

func TestFormatDefaultsToMain(t *testing.T) {
	got := Format(memtree.Of(nil), repofs.Change{Path: "x.go", Data: []byte("func main() {}")})
	if want := "package main\n\nfunc main() {}\n"; string(got.Data) != want {
		t.Errorf("got %q, want %q", got.Data, want)
	}
}

func BenchmarkFormat(b *testing.B) {
	tree := module("")
	src := "package a\n" + strings.Repeat("func _() {\n  fmt.Println(store.Open)\n}\n", 100)
	for b.Loop() {
		Format(tree, repofs.Change{Path: "a/a.go", Data: []byte(src)})
	}
}
