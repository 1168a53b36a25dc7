package implement

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// The most that a record keeps of one file's code, and of all. The branch has the rest.
const fileCodeBytes, allCodeBytes = 60_000, 600_000

// describe says how two trees differ.
func (b *Builder) describe(from, to *gitops.Snapshot) (files []record.File, patch string, err error) {
	diffs, err := from.Diff(to)
	var patches strings.Builder
	for _, diff := range diffs {
		file := record.File{Path: diff.Path, Status: diff.Status, Added: diff.Added, Removed: diff.Removed}
		if _, existed := b.run.Base.Stat(diff.Path); lang.IsTest(diff.Path) {
			file.Flag = record.FlagNewTest
			if existed {
				file.Flag = record.FlagEditedTest
			}
		}
		if at := strings.Index(diff.Patch, "\n@@ "); at >= 0 && diff.Status != "deleted" {
			before, _ := from.Read(diff.Path) // a new file has no text before
			after, _ := to.Read(diff.Path)
			if file.Code = diff.Patch[at+1:]; diff.Status == "added" {
				file.Code = string(after)
			}
			file.Code = text.Shorten(text.Clean(file.Code), min(fileCodeBytes, allCodeBytes/len(diffs)))
			file.Definitions = differing(diff.Path, before, after)
		}
		files = append(files, file)
		patches.WriteString(diff.Patch)
	}
	return files, record.KeptDiff(patches.String()), err
}

// differing compares two versions of a file. A class stands for its members if it comes or goes as a whole, and
// otherwise counts only where its own lines differ.
func differing(file string, before, after []byte) record.Definitions {
	oldNames, old := ownTexts(file, before)
	newNames, now := ownTexts(file, after)
	only := func(names []string, other map[string]string) (found []string) {
		for _, name := range names {
			if _, both := other[name]; !both && (len(found) == 0 || !strings.HasPrefix(name, found[len(found)-1]+".")) {
				found = append(found, name)
			}
		}
		return found
	}
	return record.Definitions{
		Added: only(newNames, old), Removed: only(oldNames, now),
		Changed: slices.DeleteFunc(slices.Clone(newNames), func(name string) bool { return old[name] == "" || old[name] == now[name] }),
	}
}

// ownTexts returns a file's definitions in order, and the lines of each that are not blank or a member's.
func ownTexts(file string, source []byte) (names []string, texts map[string]string) {
	texts = map[string]string{}
	defs := slices.DeleteFunc(lang.Scan(file, source), func(def lang.Def) bool { return def.Name == "" })
	for i, def := range defs {
		var own strings.Builder
		at := def.Start
		for _, inner := range defs[i+1:] {
			if inner.Start >= def.End {
				break
			}
			if inner.Start >= at && inner.End <= def.End {
				own.Write(source[at:inner.Start])
				at = inner.End
			}
		}
		own.Write(source[at:def.End])
		if _, seen := texts[def.Name]; !seen {
			names = append(names, def.Name)
		}
		texts[def.Name] += strings.Join(strings.FieldsFunc(own.String(), func(r rune) bool { return r == '\n' || r == '\r' }), "\n") + "\n"
	}
	return names, texts
}
