package suite

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

type files = map[string]string

// deleted, as a file's content in a change, removes the file.
const deleted = "\x00"

// sharedCache spares each test a cold build of Go's standard library.
var sharedCache string

func TestMain(m *testing.M) {
	sharedCache, _ = os.MkdirTemp("", "suite-cache-")
	code := m.Run()
	os.RemoveAll(sharedCache)
	os.Exit(code)
}

// bench uses a Suite as the pipeline does, with real tools in the real sandbox.
type bench struct {
	*testing.T
	suite    *Suite
	base     files
	baseline Result
	keep     map[string]bool
}

type options struct {
	Config
	install string // a shell command that installs dependencies in the user's work tree
	timeout time.Duration
}

func need(t *testing.T, tools ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs real tools")
	}
	for _, tool := range append(tools, "sh") {
		if _, ok := proc.Find(tool); !ok {
			t.Skipf("%s is not installed", tool)
		}
	}
}

func needModule(t *testing.T, module string) {
	t.Helper()
	need(t, "python3")
	if res, err := proc.Run(t.Context(), proc.Cmd{Args: []string{"python3", "-c", "import " + module}}); err != nil || res.ExitCode != 0 {
		t.Skipf("Python has no %s", module)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir string, content files) {
	t.Helper()
	for name, data := range content {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(data), 0o644))
	}
}

func open(t *testing.T, base files, o options) *bench {
	t.Helper()
	o.Scratch, o.Origin, o.Cache = t.TempDir(), t.TempDir(), sharedCache
	write(t, o.Scratch, base)
	write(t, o.Origin, base)
	if o.install != "" {
		res, err := proc.Run(t.Context(), proc.Cmd{Args: shell(o.install), Dir: o.Origin})
		if must(t, err); res.ExitCode != 0 {
			t.Fatalf("%s: %s%s", o.install, res.Stdout, res.Stderr)
		}
	}
	box, err := sandbox.New(sandbox.Policy{Scratch: o.Scratch, Cache: o.Cache, Hidden: []string{o.Origin}, Timeout: o.timeout})
	must(t, err)
	t.Cleanup(func() { box.Close() })
	return &bench{T: t, suite: New(box, o.Config), base: base, keep: map[string]bool{}}
}

func start(t *testing.T, base files, o options) *bench {
	t.Helper()
	b := open(t, base, o)
	must(t, b.suite.Prepare(t.Context(), memtree.Of(base)))
	b.walk(func(name string) { b.keep[name] = true })
	baseline, err := b.suite.Run(t.Context(), memtree.Of(base), Scope{All: true})
	must(t, err)
	saved, err := json.Marshal(baseline) // as a resumed run has it
	must(t, err)
	must(t, json.Unmarshal(saved, &b.baseline))
	return b
}

func (b *bench) walk(visit func(name string)) {
	must(b.T, fs.WalkDir(os.DirFS(b.suite.cfg.Scratch), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			visit(name)
		}
		return err
	}))
}

// outcome is what a change to the base did.
type outcome struct {
	*testing.T
	Comparison
	now Result
}

// change applies a change to the base, and runs the affected checks.
func (b *bench) change(change files) outcome {
	b.Helper()
	tree := maps.Clone(b.base)
	maps.Copy(tree, change)
	maps.DeleteFunc(tree, func(_, data string) bool { return data == deleted })
	restore := func() error {
		b.walk(func(name string) {
			if !b.keep[name] || change[name] == deleted {
				must(b.T, os.Remove(b.suite.abs(name)))
			}
		})
		write(b.T, b.suite.cfg.Scratch, tree)
		return nil
	}
	must(b.T, restore())
	changed := slices.Sorted(maps.Keys(change))
	now, err := b.suite.Run(b.Context(), memtree.Of(tree), Scope{Changed: changed})
	must(b.T, err)
	c, err := b.suite.Compare(b.Context(), memtree.Of(tree), b.baseline, now, changed, restore)
	must(b.T, err)
	saved, _ := json.Marshal(now)
	for _, dir := range []string{b.suite.cfg.Scratch, b.suite.cfg.Origin, sharedCache} {
		if strings.Contains(string(saved), dir) {
			b.Errorf("the result shows %s: %s", dir, saved)
		}
	}
	return outcome{b.T, c, now}
}

// only runs some of the base's test files, and lists the tests that then have a result.
func (b *bench) only(testFiles ...string) (ran []string) {
	b.Helper()
	result, err := b.suite.Run(b.Context(), memtree.Of(b.base), Scope{Only: testFiles, TestsOnly: true})
	must(b.T, err)
	for _, t := range result.Tests {
		ran = append(ran, t.ID)
	}
	return ran
}

// want compares every field. Broken is given as the steps' kinds.
func (o outcome) want(want Comparison, broken ...string) outcome {
	o.Helper()
	got := o.Comparison
	var kinds []string
	for _, step := range got.Broken {
		kinds = append(kinds, step.Kind)
	}
	if got.Broken = nil; !reflect.DeepEqual(got, want) || !slices.Equal(kinds, broken) {
		o.Errorf("got  %+v, broken %v\nwant %+v, broken %v\nsteps: %+v", got, kinds, want, broken, o.now.Steps)
	}
	return o
}

func (o outcome) explanation() string {
	return Explain(o.now, slices.Concat(o.NewlyFailing, o.Missing), o.Broken, 1500)
}

func (o outcome) explains(parts ...string) {
	o.Helper()
	got := o.explanation()
	o.Log(got)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			o.Errorf("the explanation lacks %q", part)
		}
	}
}

func ids(list ...string) []string { return list }
