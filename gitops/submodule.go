package gitops

import (
	"context"
	"path/filepath"
	"strings"
)

// openSubmodule finds the user's own copy of a submodule that has the commit: checked out at its path, or kept under
// its name in a Git directory. It returns nil if there is none, and fetches nothing.
func (s *Snapshot) openSubmodule(path, commit string) *Repo {
	r := s.repo.original()
	var places []string
	if r.root != "" {
		places = append(places, filepath.Join(r.root, path))
	}
	if name := s.submoduleName(path); name != "" && checkPath(name) == nil {
		places = append(places, filepath.Join(r.gitDir, "modules", name), filepath.Join(r.commonDir, "modules", name))
	}
	for _, place := range places {
		sub, err := Open(place)
		if err != nil {
			continue
		}
		// In an empty folder, Git finds the repository around it.
		if _, err := sub.readCommit(commit); err == nil && (sub.root == place || sub.gitDir == place) {
			return sub
		}
		_ = sub.Close() // it has only read
	}
	return nil
}

func (s *Snapshot) submoduleName(path string) string {
	data, err := s.Read(".gitmodules")
	if err != nil {
		return ""
	}
	out, _ := s.repo.localGit(context.Background(), localCall{stdin: string(data)}, "config", "--file=-", "--no-includes", "-z", "--list") // a broken file names none
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, ok := strings.CutSuffix(entry, ".path\n"+path); ok {
			return strings.TrimPrefix(key, "submodule.")
		}
	}
	return ""
}
