package edit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file makes the uses of a renamed definition follow it, so that a model need not edit each.

// renaming is a definition that a reply has renamed.
type renaming struct {
	from, to string
	method   bool
}

// followRenames renames the uses in the definitions' own files and in the task's. It comes after the reply's edits, which
// quote the old text. It returns the lines that it changed, as they were.
func (w *workspace) followRenames() (was string) {
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		for _, r := range w.files[name].renamings {
			if len(namePart.FindAllString(r.from, 2)) < 2 { // one word may stand for anything
				continue
			}
			for _, f := range w.filesThatUse(r, w.files[name]) {
				was += f.follow(r)
			}
		}
	}
	return was
}

// filesThatUse is empty if another definition has the old name, since a use may then be either's.
func (w *workspace) filesThatUse(r renaming, home *file) []*file {
	files := []*file{home}
	for _, name := range w.Files {
		if lang.Language(name) != lang.Language(home.path) {
			continue
		}
		if f, err := w.open(name); err == nil && f.exists && f.unreadable == nil && !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	for _, f := range files {
		if slices.ContainsFunc(f.code(f.text).flat, func(it *item) bool { return it.Name != "" && !it.Local && it.shortName() == r.from }) {
			return nil
		}
	}
	return files
}

// follow leaves comments and strings alone. A method counts only where it is called or selected, as a variable may share its name.
func (f *file) follow(r renaming) (was string) {
	c := f.code(f.text)
	var splices []splice
	for _, at := range regexp.MustCompile(regexp.QuoteMeta(r.from)).FindAllStringIndex(c.Mask, -1) {
		before, after := c.Mask[:at[0]], c.Mask[at[1]:]
		if before != "" && isWordByte(before[len(before)-1]) || after != "" && isWordByte(after[0]) {
			continue
		}
		if r.method && !strings.HasPrefix(after, "(") && !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "::") {
			continue
		}
		rest, _, _ := strings.Cut(c.Text[at[0]:], "\n")
		was += c.Text[strings.LastIndexByte(c.Text[:at[0]], '\n')+1:at[0]] + rest + "\n"
		splices = append(splices, splice{at[0], at[1], r.to})
	}
	f.text = c.spliced(splices...).Text
	return was
}
