package repofs

import (
	"fmt"
	"io/fs"
	"os"
)

// Folder is a folder on disk as a file system that no link leads out of. Unlike an os.Root it needs no closing.
type Folder string

// Open implements fs.FS.
func (f Folder) Open(name string) (fs.File, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err == nil && !info.IsDir() && !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return root.FS().Open(name)
}

// ReadSmall reads a regular file of at most limit bytes.
func ReadSmall(files fs.FS, name string, limit int64) ([]byte, error) {
	switch info, err := fs.Stat(files, name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", name)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s has more than %d bytes; make it smaller", name, limit)
	}
	return fs.ReadFile(files, name)
}
