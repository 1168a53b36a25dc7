package gitops

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/pullwright/pullwright/internal/lazy"
)

const (
	maxNameBytes = 255
	maxPathBytes = 4096
)

// checkPath refuses a path that leaves the repository or enters .git on any system.
func checkPath(path string) error {
	if len(path) > maxPathBytes {
		return fmt.Errorf("the path is longer than %d bytes; use a shorter one", maxPathBytes)
	}
	for name := range strings.SplitSeq(path, "/") {
		if err := checkName(name); err != nil {
			return err
		}
	}
	return nil
}

func checkName(name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
		return errors.New("use a plain path from the repository's root, such as src/app.py")
	}
	for part := range strings.SplitSeq(name, `\`) {
		if alias := diskAlias(part); alias == ".git" || alias == "git~1" {
			return errors.New("the .git folder is off limits; use another path")
		}
	}
	return nil
}

// diskAlias is the file that a name opens on macOS or Windows: those ignore case, some invisible
// characters, trailing dots and spaces, and a stream after a colon.
func diskAlias(name string) string {
	name, _, _ = strings.Cut(name, ":")
	name = strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	return strings.TrimRight(name, ". ")
}

var driveLetter = lazy.MustCompile(`^[A-Za-z]:`)

// checkNewName is stricter than checkName, which has to accept what a repository holds already.
func checkNewName(name string) error {
	switch {
	case len(name) > maxNameBytes:
		return fmt.Errorf("a name is longer than %d bytes; use a shorter one", maxNameBytes)
	case strings.Contains(name, `\`) || driveLetter.MatchString(name):
		return errors.New("use a path from the repository's root with forward slashes, such as src/app.py")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }):
		return errors.New("the name has unprintable characters; use a plain one")
	}
	return nil
}

// isReadByGit reports whether Git wants a regular file under this name.
func isReadByGit(name string) bool {
	switch diskAlias(name) {
	case ".gitmodules", ".gitattributes", ".gitignore", ".mailmap", "gitmod~1", "gitatt~1", "gitign~1":
		return true
	}
	return false
}

// foldName is equal for names that are one file on a disk that ignores case.
func foldName(name string) string {
	return strings.ToLower(strings.ToUpper(norm.NFC.String(name)))
}
