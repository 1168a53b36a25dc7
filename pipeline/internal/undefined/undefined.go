// Package undefined finds the names that Python or JavaScript code uses and nothing defines. It stands in for a
// linter where a project has none, and runs none of the code. Where a name may come from elsewhere, it says nothing.
package undefined

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// use is the first use of an undefined name in a file.
type use struct {
	Name string
	Line int
}

// Covers reports whether a file is in a language that Find reads.
func Covers(file string) bool {
	return slices.Contains([]string{lang.Python, lang.JavaScript, lang.TypeScript}, lang.Language(file))
}

func isPython(file string) bool { return lang.Language(file) == lang.Python }

// Find lists the undefined names in some files of head, each as "file:line: message". A name that the base leaves
// undefined too is taken to come from the program that hosts the code.
func Find(ctx context.Context, base, head repofs.Tree, files []string) (faults []string) {
	for _, python := range []bool{true, false} {
		find := inScripts
		if python {
			find = inPython
		}
		own := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !Covers(file) || isPython(file) != python })
		for i, uses := range find(ctx, head, own) {
			for _, u := range uses[:min(len(uses), mostPerFile)] {
				known := find(ctx, base, naming(base, own[i], u.Name))
				if !slices.ContainsFunc(slices.Concat(known...), func(old use) bool { return old.Name == u.Name }) {
					faults = append(faults, fault(own[i], u))
				}
			}
		}
	}
	return faults
}

// fault has the words that running the code would give, so that known issues and lessons apply to it.
func fault(file string, u use) string {
	if isPython(file) {
		return fmt.Sprintf("%s:%d: NameError: name '%s' is not defined", file, u.Line, u.Name)
	}
	return fmt.Sprintf("%s:%d: ReferenceError: %s is not defined", file, u.Line, u.Name)
}

const mostPerFile, mostNaming = 5, 20

// naming lists the first files of a tree that have a word and are in the language of one file, beginning with that.
func naming(tree repofs.Tree, first, word string) (files []string) {
	pattern := regexp.MustCompile(`(^|[^\w$])` + regexp.QuoteMeta(word) + `($|[^\w$])`)
	entries, _ := tree.Files() // a tree that cannot be listed names nothing
	for i, e := range slices.Concat([]repofs.Entry{{Path: first}}, entries) {
		sameFamily := Covers(e.Path) && isPython(e.Path) == isPython(first)
		if len(files) < mostNaming && sameFamily && (i == 0 || e.Path != first) && pattern.MatchString(read(tree, e.Path)) {
			files = append(files, e.Path)
		}
	}
	return files
}

func read(tree repofs.Tree, file string) string {
	data, _ := tree.Read(file) // a file that is absent uses nothing
	decoded, _ := text.Decode(data)
	return decoded
}

//go:embed undefined.py
var pythonScript string

// inPython finds nothing without a python3. The flags keep the user's packages and working folder out of it.
func inPython(ctx context.Context, tree repofs.Tree, files []string) (uses [][]use) {
	python, ok := proc.Find("python3")
	if !ok || len(files) == 0 {
		return nil
	}
	var sources []string
	for _, file := range files {
		sources = append(sources, read(tree, file))
	}
	input, _ := json.Marshal(sources) // strings always marshal
	result, err := proc.Run(ctx, proc.Cmd{Args: []string{python, "-I", "-S", "-B", "-W", "ignore", "-c", pythonScript}, Dir: os.TempDir(), Stdin: input, Timeout: 30 * time.Second})
	if err != nil || json.Unmarshal([]byte(result.Stdout), &uses) != nil || len(uses) != len(files) {
		return nil
	}
	return uses
}
