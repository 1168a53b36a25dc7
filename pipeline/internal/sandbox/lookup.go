package sandbox

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/proc"
)

// variables is an environment.
type variables map[string]string

// add takes NAME=value pairs; later ones win.
func (v variables) add(pairs []string) {
	for _, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			if runtime.GOOS == "windows" {
				name = strings.ToUpper(name)
			}
			v[name] = value
		}
	}
}

func (v variables) list() []string {
	pairs := make([]string, 0, len(v))
	for _, name := range slices.Sorted(maps.Keys(v)) {
		pairs = append(pairs, name+"="+v[name])
	}
	return pairs
}

// lookPath finds a program as a shell in dir would, with the command's PATH instead of ours.
func lookPath(name, dir, path string, visible func(string) bool) (string, bool) {
	folders := filepath.SplitList(path)
	if filepath.Base(name) != name {
		folders = []string{""}
	}
	for _, folder := range folders {
		candidate := filepath.Join(folder, name)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(dir, candidate)
		}
		if found, ok := proc.Find(candidate); ok && visible(found) {
			return found, true
		}
	}
	return "", false
}

// with returns a copy that also holds the pairs.
func (v variables) with(pairs []string) variables {
	more := maps.Clone(v)
	more.add(pairs)
	return more
}
