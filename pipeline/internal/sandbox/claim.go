package sandbox

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gofrs/flock"
)

// A claim is two files: one that is locked while a process lives, and a list of that process's folders.
const (
	lockSuffix = ".lock"
	listSuffix = ".folders"
)

// temporaryName keeps a damaged list from naming any other folder.
var temporaryName = regexp.MustCompile(`^(pw|pullwright-)\d+$`)

// Claim notes in dir that this process uses the Box's temporary and scratch folders, and removes those of any
// process that was killed before it could. Call release once they are gone. Tidying is no reason for a run to
// fail, so errors are ignored.
func (b *Box) Claim(dir string) (release func()) {
	for _, list := range glob(dir, "*"+listSuffix) {
		stem := strings.TrimSuffix(list, listSuffix)
		if unlock, got := lockClaim(stem); got {
			names, _ := os.ReadFile(list)
			for name := range strings.FieldsSeq(string(names)) {
				if temporaryName.MatchString(name) {
					_ = removeAll(filepath.Join(os.TempDir(), name))
				}
			}
			unlock()
		}
	}
	_ = os.MkdirAll(dir, 0o755)
	stem := filepath.Join(dir, rand.Text())
	release, got := lockClaim(stem)
	if !got {
		return func() {}
	}
	_ = os.WriteFile(stem+listSuffix, []byte(filepath.Base(b.policy.Scratch)+"\n"+filepath.Base(b.temp)+"\n"), 0o644)
	return release
}

// lockClaim takes a claim that no process holds. Unlocking removes it.
func lockClaim(stem string) (unlock func(), got bool) {
	lock := flock.New(stem + lockSuffix)
	got, _ = lock.TryLock()
	return func() {
		_ = os.Remove(stem + listSuffix)
		_ = lock.Close()
		_ = os.Remove(stem + lockSuffix)
	}, got
}
