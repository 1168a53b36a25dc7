package skill

import (
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/repofs"
)

//go:embed call.py
var pythonCaller string

const (
	// The exit codes of a program that is itself broken: EX_CONFIG of sysexits.h, and the shell's two.
	cannotLoad, notExecutable, notFound = 78, 126, 127

	folderBytes = 64 << 20
)

// Command is how to start a program, "file" or "file.py:function", of a skill that is copied to dir. It starts with
// the interpreter, so that a missing one is told apart from a program that fails. It is nil if there is no way.
func Command(dir, program string) []string {
	file, function, isCall := strings.Cut(program, ":")
	full := filepath.Join(dir, filepath.FromSlash(file))
	switch ext := path.Ext(file); {
	case isCall:
		return []string{python(), "-c", pythonCaller, full, function}
	case ext == ".py":
		return []string{python(), full}
	case ext == ".js" || ext == ".mjs" || ext == ".cjs":
		return []string{"node", full}
	}
	script, _ := os.ReadFile(full) // it was just written
	first, _, _ := strings.Cut(string(script), "\n")
	words := strings.Fields(strings.TrimPrefix(first, "#!"))
	switch hasLine := strings.HasPrefix(first, "#!") && len(words) > 0; {
	case hasLine && path.Base(words[0]) == "env" && len(words) > 1 && !strings.HasPrefix(words[1], "-"):
		return append(words[1:], full)
	case hasLine:
		return append(words, full)
	case path.Ext(file) == ".sh":
		return []string{"sh", full}
	case bytes.ContainsRune(script, 0): // compiled
		return []string{full}
	}
	return nil
}

func python() string {
	for _, name := range []string{"python3", "python"} {
		if _, found := proc.Find(name); found {
			return name
		}
	}
	return "python3"
}

// Copy writes a skill's files to dir, so that the sandbox need not open the folder that they came from.
// It leaves out links to folders and links that lead outside.
func Copy(files fs.FS, dir string) error {
	left := int64(folderBytes)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		local, err := filepath.Localize(name)
		switch {
		case err != nil:
			return fmt.Errorf("%q cannot be a file's name here; rename it", name)
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, local), 0o755)
		}
		info, err := fs.Stat(files, name)
		if err != nil || !info.Mode().IsRegular() {
			return nil //nolint:nilerr // such a link
		}
		if left -= info.Size(); left < 0 {
			return fmt.Errorf("its folder holds more than %d MB; make it smaller", folderBytes>>20)
		}
		data, err := repofs.ReadSmall(files, name, folderBytes)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, local), data, 0o755)
	})
}
