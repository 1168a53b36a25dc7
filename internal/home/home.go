// Package home expands a leading ~ in a path that no shell has seen, such as one from a config file.
package home

import (
	"os"
	"path/filepath"
	"strings"
)

// Expand replaces the ~ of "~" or "~/…" with the user's home folder.
func Expand(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return path, err
	}
	return filepath.Join(dir, path[1:]), nil
}
