// Package project tells a model what kind of repository it is working in, and what the
// repository's own instruction files ask of it.
package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/skilldirs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// Info describes a repository. Each list has its most telling item first.
type Info struct {
	Languages    []string
	Frameworks   []string
	Dependencies []string // direct ones, by name
	Layout       string   // the largest folders, with their numbers of files
	Files        int
	Names        []string // every path, only if the repository is tiny
}

const (
	textTokens   = 150
	tinyFiles    = 12
	maxLanguages = 4
	minShare     = 0.03 // of the source files, for a language to count
	maxFolders   = 6
	maxNameRunes = 50
)

// Describe looks at a tree's paths and at a few manifests. A malformed manifest is passed over.
func Describe(tree repofs.Tree) (Info, error) {
	files, err := tree.Files()
	if err != nil {
		return Info{}, err
	}
	files = skilldirs.Without(files)
	own := ownFiles(files)
	info := Info{Languages: languages(own), Layout: layout(own), Files: len(files), Names: tinyNames(files)}
	if info.Dependencies, err = dependencies(tree, own, info.Languages); err != nil {
		return Info{}, err
	}
	info.Frameworks = frameworks(info.Dependencies)
	return info, nil
}

// Text is the description for a prompt: at most 150 tokens, however large the repository.
func (i Info) Text() string {
	switch {
	case i.Files == 0:
		return "The repository is empty."
	case len(i.Names) > 0:
		return namesText(i.Names)
	}
	s := fmt.Sprintf("The repository has %s.", text.Count(i.Files, "file"))
	s += listLine("Languages", i.Languages, 25)
	s += listLine("Frameworks", i.Frameworks, 25)
	if i.Layout != "" {
		s += listLine("Folders", strings.Split(i.Layout, ", "), 45)
	}
	return s + listLine("Dependencies", i.Dependencies, textTokens-text.Tokens(s))
}

func namesText(names []string) string {
	return "Files in the repository: " + strings.Join(names, ", ")
}

// listLine is a line with as many items as fit in the tokens, or "" if none does.
func listLine(label string, items []string, tokens int) string {
	const more = ", ..."
	line, separator := "", "\n"+label+": "
	for _, item := range items {
		longer := line + separator + text.Line(item, maxNameRunes)
		if text.Tokens(longer+more) > tokens {
			if line != "" {
				line += more
			}
			break
		}
		line, separator = longer, ", "
	}
	return line
}

func tinyNames(files []repofs.Entry) []string {
	if len(files) > tinyFiles {
		return nil
	}
	var names []string
	for _, file := range files {
		names = append(names, text.Line(file.Path, len(file.Path)))
	}
	if text.Tokens(namesText(names)) > textTokens {
		return nil
	}
	return names
}

// ownFiles leaves out links, submodules, and what is vendored, built or test data.
func ownFiles(files []repofs.Entry) []string {
	own := make([]string, 0, len(files))
	lastDir, foreign := "", false
	for _, file := range files {
		dir, name := path.Split(file.Path)
		if dir != lastDir {
			lastDir, foreign = dir, hasFolder(dir, foreignFolders)
		}
		if !foreign && !strings.HasSuffix(name, ".min.js") && (file.Mode == repofs.Regular || file.Mode == repofs.Executable) {
			own = append(own, file.Path)
		}
	}
	return own
}

func hasFolder(dir string, folders map[string]bool) bool {
	for name := range strings.SplitSeq(dir, "/") {
		if folders[name] {
			return true
		}
	}
	return false
}

// languages weighs by number of files, since sizes would take reading every blob.
func languages(files []string) []string {
	counts, total := map[string]int{}, 0
	for _, file := range files {
		if l := lang.Of(file); l.Use == source.Program {
			counts[l.Title]++
			total++
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return float64(n) < minShare*float64(total) })
	return largest(counts, maxLanguages)
}

// layout names the largest top-level folders. One such as src, which says little by itself,
// gives way to its subfolders.
func layout(files []string) string {
	counts := map[string]int{}
	for _, file := range files {
		top, rest, nested := strings.Cut(file, "/")
		if !nested || strings.HasPrefix(top, ".") {
			continue
		}
		end := len(top) + 1
		if containerFolders[top] {
			end += strings.IndexByte(rest, '/') + 1
		}
		counts[file[:end]]++
	}
	var parts []string
	for _, folder := range largest(counts, maxFolders) {
		parts = append(parts, fmt.Sprintf("%s (%d)", text.Line(folder, maxNameRunes), counts[folder]))
	}
	return strings.Join(parts, ", ")
}

// largest returns up to limit keys by falling count, ties by name.
func largest(counts map[string]int, limit int) []string {
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	return keys[:min(limit, len(keys))]
}

func frameworks(dependencies []string) []string {
	var found []string
	for _, dependency := range dependencies {
		name := frameworkByDependency[majorVersion.ReplaceAllString(dependency, "")]
		if strings.HasPrefix(dependency, "spring-boot") {
			name = "Spring Boot"
		}
		if name != "" && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}
