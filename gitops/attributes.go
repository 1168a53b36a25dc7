package gitops

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
)

const attributesFile = ".gitattributes"

// attributes are those of one path, by name. A value may also be "set" or "unset"; unspecified ones are left out.
type attributes map[string]string

// parseAttributes reads the output of `git check-attr -z`.
func parseAttributes(out string) map[string]attributes {
	found := map[string]attributes{}
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(fields) == 3 && fields[2] != "unspecified" {
			if found[fields[0]] == nil {
				found[fields[0]] = attributes{}
			}
			found[fields[0]][fields[1]] = fields[2]
		}
	}
	return found
}

// foreignFilter names the path's filter, unless it has none or that is LFS.
func (a attributes) foreignFilter() string {
	if slices.Contains([]string{"lfs", "set", "unset"}, a["filter"]) {
		return ""
	}
	return a["filter"]
}

// Filter names the filter that Git's attributes give a path, such as git-crypt's, unless that is LFS. Pullwright runs
// no filter, so it would commit such a file as plain text.
func (s *Snapshot) Filter(path string) (string, error) {
	files := s.attributeFiles([]string{path})
	if !mentions(files, "filter") {
		return "", nil
	}
	v, err := s.repo.newView(files)
	if err != nil {
		return "", err
	}
	defer v.Remove() //nolint:errcheck // the next command tries again
	out, err := v.git(context.Background(), localCall{}, "check-attr", "-z", "filter", "--", path)
	return parseAttributes(out)[path].foreignFilter(), err
}

// attributeFiles gathers, for a view, every file that can give attributes to these paths.
func (s *Snapshot) attributeFiles(paths []string) map[string]string {
	files := map[string]string{}
	for name, from := range map[string]string{
		"git/attributes":      s.repo.userFile("core.attributesfile", "attributes"), // a view's XDG_CONFIG_HOME is its top
		"git/info/attributes": filepath.Join(s.repo.GitDir(), "info", "attributes"),
	} {
		if data, err := os.ReadFile(from); err == nil {
			files[name] = string(data)
		}
	}
	seen := map[string]bool{}
	for _, file := range paths {
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			if entry, ok := s.Stat(path.Join(dir, attributesFile)); ok && entry.Mode != repofs.Symlink && checkPath(entry.Path) == nil {
				data, _ := s.Read(entry.Path) // Git, too, goes on without one that it cannot read
				files["tree/"+entry.Path] = string(data)
			}
		}
	}
	return files
}

func mentions(files map[string]string, words ...string) bool {
	all := strings.Join(slices.Collect(maps.Values(files)), "\n")
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(all, word) })
}
