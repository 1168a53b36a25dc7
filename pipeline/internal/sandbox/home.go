package sandbox

import (
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/pullwright/pullwright/internal/tempdir"
)

// homeState keeps what one check leaves in the commands' home from reaching the next. What set-up installs there stays.
type homeState struct {
	mu        sync.Mutex
	running   int
	installed map[string]bool // every path that set-up left
}

// useHome is called before a command, and what it returns afterwards. Only set-up has the network.
func (b *Box) useHome(isSetup bool) (done func()) {
	h := &b.homeState
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.installed == nil {
		h.note(b.home())
	}
	h.running++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.running--; isSetup {
			h.note(b.home())
		} else if h.running == 0 {
			h.clear(b.home())
		}
	}
}

func (h *homeState) note(home string) {
	h.installed = map[string]bool{}
	walkHome(home, func(path string, _ fs.DirEntry) error {
		h.installed[path] = true
		return nil
	})
}

// clear removes what is new. A file of set-up's that a check has changed stays, as tools keep their indexes so.
func (h *homeState) clear(home string) {
	walkHome(home, func(path string, entry fs.DirEntry) error {
		if h.installed[path] {
			return nil
		}
		_ = tempdir.RemoveAll(path) // Close tries again, and reports
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// walkHome follows no link, and passes over what it cannot read.
func walkHome(home string, visit func(path string, entry fs.DirEntry) error) {
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == home {
			return nil //nolint:nilerr // see above
		}
		return visit(path, entry)
	})
}
