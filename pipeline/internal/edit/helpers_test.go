package edit

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

type files = map[string]string

const deleted = "(deleted)"

// row is one reply and its outcome. In its texts <F> is three backticks.
type row struct {
	name    string
	have    files
	modes   map[string]repofs.Mode
	target  Target // Files defaults to all of have
	reply   string
	want    files  // the files that change
	refused string // or a part of the error
	form    string
}

func ticks(s string) string { return strings.ReplaceAll(s, "<F>", "```") }

func block(path, body string) string { return path + "\n<F>\n" + body + "<F>\n" }

func sr(search, replacement string) string {
	return "<<<<<<< SEARCH\n" + search + "\n=======\n" + replacement + "\n>>>>>>> REPLACE\n"
}

func (r row) apply() (Result, error) {
	tree := memtree.Tree{Data: files{}, Modes: r.modes}
	for name, data := range r.have {
		tree.Data[name] = ticks(data)
	}
	r.target.Tree = tree
	if r.target.Files == nil {
		r.target.Files = slices.Sorted(maps.Keys(r.have))
	}
	return Apply(ticks(r.reply), r.target)
}

func changed(result Result) files {
	got := files{}
	for _, change := range result.Changes {
		if got[change.Path] = string(change.Data); change.Delete {
			got[change.Path] = deleted
		}
	}
	return got
}

func run(t *testing.T, rows ...row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			result, err := r.apply()
			got := changed(result)
			if r.refused != "" {
				if err == nil || !strings.Contains(err.Error(), r.refused) || len(got) > 0 {
					t.Fatalf("want an error with %q, got %v and %q", r.refused, err, got)
				}
				return
			}
			want := files{}
			for name, data := range r.want {
				want[name] = ticks(data)
			}
			if err != nil || !maps.Equal(got, want) {
				t.Fatalf("error %v\n got %q\nwant %q", err, got, want)
			}
			if r.form != "" && strings.Join(result.Forms, ",") != r.form {
				t.Errorf("forms %q, want %q", result.Forms, r.form)
			}
		})
	}
}

// edits is a row that changes one file by one named block.
func edits(name, path, old, body, want string) row {
	return row{name: name, have: files{path: old}, reply: block(path, body), want: files{path: want}}
}

// refuses is a row whose one named block is refused.
func refuses(name, path, old, body, reason string) row {
	return row{name: name, have: files{path: old}, reply: block(path, body), refused: reason}
}

func (r row) as(form string) row { r.form = form; return r }

func (r row) with(t Target) row { r.target = t; return r }
