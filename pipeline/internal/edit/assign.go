package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// assign gives every operation its file, and drops repeats, echoes and examples.
func (w *workspace) assign(ops []op) ([]op, error) {
	var named []string
	for _, o := range ops {
		named = append(named, o.path)
	}
	var kept []op
	for i, o := range ops {
		if o.path == "" {
			continue
		}
		if o.form == formRename && o.name == "" {
			if err := CheckPath(o.to); err != nil {
				return nil, err
			}
		}
		if slices.ContainsFunc(ops, func(r op) bool { return r.to == o.path && r.name == "" }) {
			continue
		}
		var err error
		if ops[i].path, err = w.resolve(o.path, named); err != nil {
			return nil, err
		}
	}
	for i, o := range ops {
		if o.path == "" || o.mentioned && o.form == formWhole {
			var err error
			if o.path, err = w.place(o, kept, ops[i+1:]); err != nil {
				return nil, err
			}
		}
		if o.path != "" && !slices.ContainsFunc(kept, o.repeats) && (o.ext != unfenced || lang.Language(o.path) != "") {
			kept = append(kept, o)
		}
	}
	// Definitions are deleted and renamed first, so that a block may use the new names wherever it stands.
	early := func(o op) bool {
		return o.name != "" && !slices.ContainsFunc(kept, func(r op) bool { return r.to == o.path })
	}
	return append(filter(kept, early), filter(kept, func(o op) bool { return !early(o) })...), nil
}

func (o op) repeats(earlier op) bool {
	return o.form == earlier.form && o.path == earlier.path && o.body == earlier.body && o.search == earlier.search &&
		o.to == earlier.to && o.name == earlier.name && o.mode == earlier.mode && slices.EqualFunc(o.hunks, earlier.hunks, hunk.equal)
}

// peek is a file's text before the reply, or "" if it has none.
func (w *workspace) peek(name string) string {
	if CheckPath(name) != nil {
		return ""
	}
	if f, err := w.open(name); err == nil {
		return f.text
	}
	return "" // the error is reported if the file is chosen
}

// place finds the file for an operation with no sure path. It gives "" for one that is no edit.
func (w *workspace) place(o op, before, after []op) (string, error) {
	if o.form != formWhole {
		return w.placeChange(o)
	}
	fits := []string{o.path}
	if o.path == "" {
		if blank(o.body) || slices.ContainsFunc(w.known(), func(name string) bool { return squeeze(w.peek(name)) == squeeze(o.body) }) {
			return "", nil
		}
		fits = w.fitting(o, before)
	}
	fits = slices.DeleteFunc(fits, func(name string) bool { return w.isAside(o, name, before, after) })
	if len(fits) > 1 {
		fits = w.closest(o, fits, slices.Concat(before, after))
	}
	switch len(fits) {
	case 0:
		return "", nil
	case 1:
		return fits[0], CheckPath(fits[0])
	}
	return "", fmt.Errorf("a code block has no path, and could be for %s: write the path on the line before it", strings.Join(fits, " or "))
}

// fitting lists the task's files, or else those that the reply has named, whose language fits.
func (w *workspace) fitting(o op, before []op) []string {
	candidates := slices.Clone(w.Files)
	for _, earlier := range before {
		if len(w.Files) == 0 && earlier.form == formWhole && !slices.Contains(candidates, earlier.path) {
			candidates = append(candidates, earlier.path)
		}
	}
	return slices.DeleteFunc(candidates, func(name string) bool {
		if o.ext == unfenced {
			return lang.Language(name) == ""
		}
		return !fitsFile(o.ext, name)
	})
}

var (
	shellLine     = lazy.MustCompile(`^(?:\$ |>>> |(?:python3?|pip3?|pytest|node|npm|npx|go|cargo|mvn|gradle|dotnet|bundle|ruby|javac?|gcc|cd|git|bash|sh|chmod|make)(?: +[\w./-]|$)|\./)`)
	packageClause = lazy.MustCompile(`(?m)^package \w+`)
	testName      = lazy.MustCompile(`^(?:test_|Test|Example|main$)`)
)

// isAside reports whether a block only illustrates the file: a command, output or example of use.
func (w *workspace) isAside(o op, name string, before, after []op) bool {
	sure := func(other op) bool { return other.path == name && !other.example }
	rival := func(other op) bool {
		return sure(other) && !other.mentioned || (sure(other) || other.path == "" && !other.example && fitsFile(other.ext, name)) &&
			(other.form != formWhole || lang.Language(name) != "" && parseCode(name, other.body).defines())
	}
	alone := !slices.ContainsFunc(before, func(other op) bool { return other.path == name }) && !slices.ContainsFunc(after, rival)
	if isFolderTree(lines(o.body)) && (o.path == "" || !isProse(name)) || shellLine.MatchString(o.body) && (fileExt(name) != ".sh" || o.example || !alone) {
		return true
	}
	if lang.Language(name) == "" {
		return !alone && (o.path == "" || o.example) || o.example && len(before) > 0
	}
	code, old := parseCode(name, o.body), parseCode(name, w.peek(name))
	if code.importsItself() {
		return true
	}
	if alone {
		return !code.defines() && (len(before) > 0 && o.path == "" || o.ext == "" && !slices.ContainsFunc(lines(o.body), looksLikeCode))
	}
	otherPackage := slices.ContainsFunc(slices.Concat(before, after), func(other op) bool {
		clause := packageClause.FindString(other.body)
		return clause != "" && clause != packageClause.FindString(o.body)
	})
	return demonstrates(o, old, code, otherPackage)
}

// demonstrates reports whether a block beside the real one defines no more than an example would.
func demonstrates(o op, old, code *code, otherPackage bool) bool {
	return !slices.ContainsFunc(code.items, func(it *item) bool {
		if it.Kind == lang.Import {
			return !o.example && !slices.ContainsFunc(code.items, func(it *item) bool { return it.Kind != lang.Import })
		}
		known := old.has(it.Name)
		driver := testName.MatchString(it.Name) && !lang.IsTest(code.Path) && (it.Name != "main" || o.example || !known && (old.Text != "" || otherPackage))
		if it.Kind == lang.Var || it.Kind == lang.Const {
			return !o.example && (known || !printing.MatchString(code.Mask))
		}
		return it.isDefinition() && !driver && (!o.example || known && it.Name != "main")
	})
}

func looksLikeCode(line string) bool {
	return startsCode(line) || strings.ContainsAny(line, "(=")
}

// closest narrows several files down by the definitions that they share with a block.
func (w *workspace) closest(o op, fits []string, others []op) []string {
	score := map[string]int{}
	best := 0
	for _, name := range fits {
		code, old := parseCode(name, o.body), parseCode(name, w.peek(name))
		tests := false
		for _, it := range code.items {
			tests = tests || it.isTest()
			if it.Name != "" && slices.ContainsFunc(old.flat, func(o *item) bool { return o.Own == it.Own }) {
				score[name] += 8
			}
		}
		if introduces(name, o.body) {
			score[name] += 4
		}
		if code.defines() && tests == lang.IsTest(name) {
			score[name] += 2
		}
		if !slices.ContainsFunc(others, func(other op) bool { return other.path == name }) {
			score[name]++
		}
		best = max(best, score[name])
	}
	return slices.DeleteFunc(fits, func(name string) bool { return score[name] < best })
}

// introduces reports whether untagged code is plainly in the language of a file.
func introduces(name, code string) bool {
	start := lang.Of(name).CodeStart
	return start != nil && slices.ContainsFunc(lines(code), start.MatchString)
}

// placeChange finds the one file that holds the text that a search block or a hunk expects.
func (w *workspace) placeChange(o op) (string, error) {
	expected := lines(o.search)
	if len(o.hunks) > 0 {
		expected = o.hunks[0].side('+')
	}
	for _, candidates := range [][]string{w.Files, w.known()} {
		holders := slices.DeleteFunc(slices.Clone(candidates), func(name string) bool {
			text := w.peek(name)
			return len(locate(lines(text), expected)) == 0 && !strings.Contains(text, strings.TrimSpace(join(expected)))
		})
		if len(holders) == 1 {
			return holders[0], CheckPath(holders[0])
		}
	}
	if len(w.Files) == 1 {
		return w.Files[0], CheckPath(w.Files[0])
	}
	return "", fmt.Errorf("cannot tell which file a %s block is for: write the path on the line before it", o.form)
}

// importsItself reports code that imports the very file that it would go into, as examples do.
func (c *code) importsItself() bool {
	return c.Language.IsModule != nil && slices.ContainsFunc(c.imports(nil), func(i imported) bool {
		// A bare name may as well be a library's.
		sure := strings.ContainsAny(i.Module, "./") || !strings.Contains(c.Path, "/") || printing.MatchString(c.Mask)
		return c.Language.IsModule(i.Module, c.Path) && sure && (!c.defines() || strings.HasPrefix(i.Module, "./"))
	})
}
