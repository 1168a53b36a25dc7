// Package changelog finds out whether a repository's changes carry a changelog entry, and writes one in its style.
package changelog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

const (
	// The history is read until mostChanges commits that change code are found, or mostCommits of any kind.
	mostChanges, mostCommits = 20, 100
	// mostAdded is the most entries that one change brings. A release's notes have more.
	mostAdded     = 3
	mostFragments = 8
)

var (
	fileName = lazy.MustCompile(`(?i)(^|/)(change-?_?log|changes|history|news|release[-_]?notes)(\.(md|markdown|rst|txt))?$`)
	// A fragment is a file for one change, which a tool such as towncrier or Changesets gathers at a release.
	fragmentName = lazy.MustCompile(`(?i)^([\w.-]+/){0,2}(changelog(\.d)?|changes|news(\.d|fragments)?|\.changeset)/(unreleased/)?[\w+][\w.+-]*\.(md|rst|txt|bugfix|feature|misc)$`)
	notAFragment = lazy.MustCompile(`(?i)/(readme|template|index|v?\d+\.\d+[\w.]*)\.\w+$`)
	// routine is the subject of a commit that is no change of its own.
	routine = lazy.MustCompile(`(?i)^(\w+(\(\w+\))?: )?(release|bump|prepare|start|v?\d+\.\d+)|^merge.*\b(release|stable|dependabot|pre-commit)|^\[pre-commit`)
)

// Is reports whether a file is a changelog, by its name.
func Is(file string) bool { return fileName.MatchString(file) }

// IsCode reports whether a change to a file is one that users may notice.
func IsCode(file string) bool {
	return lang.IsProgram(file) && !lang.IsTest(file) && !strings.HasPrefix(file, "docs/") && path.Base(file) != "setup.py"
}

func isFragment(file string) bool {
	return fragmentName.MatchString(file) && !notAFragment.MatchString(file)
}

// Detect returns where the changes before a commit put their entries, or nil if they have none. That takes a fifth of
// the latest changes to code, or a third if only two have one: many changes are nothing that users notice. Where the
// changelog has entries that wait for a release, one is enough, and so is a history that was not fetched.
func Detect(repo *gitops.Repo, commit string) *record.Changelog {
	tree, err := repo.Snapshot(commit)
	if err != nil {
		return nil
	}
	entries, _ := tree.Files() // a tree that cannot be listed fails the run soon after
	var h history
	for _, entry := range entries {
		shallow := strings.Count(entry.Path, "/") == 0 || path.Dir(entry.Path) == "docs" || path.Dir(entry.Path) == "doc"
		if Is(entry.Path) && shallow && entry.Mode == repofs.Regular {
			h.files = append(h.files, entry.Path)
		}
	}
	if len(h.files) == 0 && !slices.ContainsFunc(entries, func(e repofs.Entry) bool { return isFragment(path.Dir(e.Path) + "/x.md") }) {
		return nil
	}
	whole := h.read(repo, commit)
	usual := func(n int) bool { return n >= 2 && 3*n >= h.changes || n >= 3 && 5*n >= h.changes }
	if usual(h.withFragment) && onePackage(h.fragments) {
		return &record.Changelog{File: h.fragments[0].Path, Fragments: h.fragments}
	}
	slices.SortStableFunc(h.files, func(a, b string) int { return cmp.Compare(h.withEntry[b], h.withEntry[a]) })
	for _, file := range h.files {
		if n := h.withEntry[file]; usual(n) || (n > 0 || !whole && h.changes < 2) && parse(read(tree, file)).waiting() {
			return &record.Changelog{File: file}
		}
	}
	return nil
}

// history counts the changes to code, and those among them that came with an entry.
type history struct {
	files        []string
	changes      int
	withEntry    map[string]int
	withFragment int
	fragments    []record.Fragment
}

// read follows first parents, so that a merged pull request is one change. whole is false if a commit is missing.
func (h *history) read(repo *gitops.Repo, commit string) (whole bool) {
	h.withEntry = map[string]int{}
	for n := 0; n < mostCommits && h.changes < mostChanges; n++ {
		logged, err := repo.Logged(commit)
		if err != nil || len(logged.Parents) == 0 {
			return err == nil
		}
		after, err := repo.Snapshot(commit)
		if err != nil {
			return false
		}
		commit = logged.Parents[0]
		before, err := repo.Snapshot(commit)
		if err != nil {
			return false
		}
		if paths, _ := before.Differing(after); slices.ContainsFunc(paths, IsCode) && !routine.MatchString(logged.Message) {
			h.count(before, after, paths)
		}
	}
	return true
}

func (h *history) count(before, after repofs.Tree, paths []string) {
	h.changes++
	counted := false
	for _, file := range paths {
		if _, old := before.Stat(file); slices.Contains(h.files, file) {
			if added := len(parse(read(after, file)).entries) - len(parse(read(before, file)).entries); added > 0 && added <= mostAdded {
				h.withEntry[file]++
			}
		} else if !old && !counted && isFragment(file) {
			if h.withFragment, counted = h.withFragment+1, true; len(h.fragments) < mostFragments {
				h.fragments = append(h.fragments, record.Fragment{Path: file, Text: text.Shorten(text.Clean(read(after, file)), 400)})
			}
		}
	}
}

func read(tree repofs.Tree, file string) string {
	data, _ := tree.Read(file) // a file that is not there has no text
	content, _ := text.Decode(data)
	return content
}

// Top shows how the latest entries are worded.
func Top(habit record.Changelog, tree repofs.Tree) string {
	const entries, most = 2, 500
	if len(habit.Fragments) > 0 {
		var samples []string
		for _, f := range habit.Fragments[:min(len(habit.Fragments), entries)] {
			_, body := splitFragment(f.Text)
			samples = append(samples, text.Line(body, most/entries))
		}
		return path.Dir(habit.File) + "/\n" + text.Fence("", strings.Join(samples, "\n"))
	}
	d := parse(read(tree, habit.File))
	if len(d.entries) == 0 {
		return habit.File
	}
	from := d.entries[0].from
	if len(d.releases) > 0 {
		from = min(from, d.releases[0].line)
	}
	last := d.entries[min(len(d.entries), entries)-1]
	return habit.File + "\n" + text.Fence("", text.Shorten(strings.Join(d.lines[from:min(last.to, last.from+2)], "\n"), most))
}
