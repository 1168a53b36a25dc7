package edit

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

var (
	drive = lazy.MustCompile(`^[A-Za-z]:`)
	// NTFS ignores trailing dots and spaces, has short names, and reads ":" as the start of a stream.
	gitFolder = lazy.MustCompile(`(?i)^(?:\.git|git~\d+)[. ]*(?::.*)?$`)
)

// CheckPath refuses a path that is not a plain file name inside the repository.
func CheckPath(name string) error {
	parts := strings.Split(name, "/")
	refuse := func(reason string) error { return fmt.Errorf("path %q %s", text.Line(name, 120), reason) }
	switch {
	case name == "":
		return errors.New("the path is empty: name a file, relative to the repository's root")
	case parts[0] == "" || parts[0] == "~" || drive.MatchString(name) || slices.Contains(strings.Split(strings.ReplaceAll(name, `\`, "/"), "/"), ".."):
		return refuse(`is outside the repository: use a path relative to its root, without ".."`)
	case slices.ContainsFunc(parts, isGitFolder):
		return refuse("is inside .git: change only the project's own files")
	case strings.Contains(name, `\`):
		return refuse(`has a backslash: separate folders with "/"`)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || invisible(r) }):
		return refuse("has a control character: use a plain name")
	case len(name) > 1024 || slices.ContainsFunc(parts, func(p string) bool { return len(p) > 255 }):
		return refuse("is too long: use a shorter name")
	case slices.ContainsFunc(parts, func(p string) bool { return strings.HasPrefix(p, "-") }):
		return refuse(`looks like an option: start no name with "-"`)
	case slices.ContainsFunc(parts, func(p string) bool { return strings.Trim(p, ". ") == "" }):
		return refuse("is not a file's path: write it as folder/name")
	}
	return nil
}

// invisible covers the characters that HFS+ ignores in names.
func invisible(r rune) bool { return unicode.Is(unicode.Cf, r) }

func isGitFolder(part string) bool {
	return gitFolder.MatchString(strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, part))
}

// resolve maps a path as the model wrote it to the file that it means. Named are all the reply's
// paths: a file that the reply names correctly is not also meant by another path.
func (w *workspace) resolve(name string, named []string) (string, error) {
	if err := CheckPath(name); err != nil {
		return "", err
	}
	if _, exists := w.Tree.Stat(name); exists || slices.Contains(w.Files, name) {
		return name, nil
	}
	var fits []string
	for _, known := range w.known() {
		if w.misnames(name, known) && !slices.Contains(named, known) {
			fits = append(fits, known)
		}
	}
	if len(fits) > 1 {
		return "", fmt.Errorf("%s could be %s: give the full path", name, strings.Join(fits, " or "))
	}
	if len(fits) == 1 {
		return fits[0], nil
	}
	if prefix, rest, _ := strings.Cut(name, "/"); (prefix == "a" || prefix == "b") && !w.isFolder(prefix) {
		if _, exists := w.Tree.Stat(rest); exists {
			return rest, nil
		}
	}
	return name, nil
}

// misnames reports whether name is known with a prefix too few or too many, or in another case.
func (w *workspace) misnames(name, known string) bool {
	if strings.EqualFold(name, known) || strings.HasSuffix(known, "/"+name) {
		return true
	}
	prefix, ok := strings.CutSuffix(name, "/"+known)
	if !ok || w.isFolder(path.Dir(name)) {
		return false
	}
	// cmd/tool/main.go is a new file, even if the model was shown a main.go at the root.
	return prefix == "a" || prefix == "b" || strings.HasSuffix(prefix, "path/to") ||
		strings.Contains(known, "/") || slices.Contains(w.Files, known)
}

// known lists the files that the model was told about.
func (t Target) known() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Files, t.Shown, t.Partial))))
}

// knows reports whether name is, or ends like, a file that exists or is planned.
func (t Target) knows(name string) bool {
	if slices.ContainsFunc(t.known(), func(known string) bool {
		return strings.HasSuffix("/"+known, "/"+name) || strings.HasSuffix(name, "/"+known)
	}) {
		return true
	}
	return t.exists(name)
}

func (t Target) exists(name string) bool {
	if CheckPath(name) != nil {
		return false
	}
	_, exists := t.Tree.Stat(name)
	return exists
}
