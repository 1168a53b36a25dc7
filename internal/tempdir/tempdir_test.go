package tempdir

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSweepTakesOnlyAbandonedFolders(t *testing.T) {
	parent := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	live, err := MakeIn(parent)
	check(err)
	dead, err := MakeIn(parent)
	check(err)
	check(os.MkdirAll(filepath.Join(dead.Path, "shut", "inner"), 0o700))
	check(os.Chmod(filepath.Join(dead.Path, "shut"), 0o500))
	check(dead.lock.Close()) // as the system does for a killed process
	check(os.Mkdir(filepath.Join(parent, "pwabcdefgh"), 0o700))

	var seen []string
	Sweep(parent, func(path string) { seen = append(seen, path) })
	if !slices.Equal(seen, []string{dead.Path}) {
		t.Errorf("the sweep took %v, want only %s", seen, dead.Path)
	}
	check(os.WriteFile(filepath.Join(live.Path, "file"), nil, 0o600))
	check(live.Remove())
	check(live.Remove())
	if left, _ := os.ReadDir(parent); len(left) != 1 || left[0].Name() != "pwabcdefgh" {
		t.Errorf("%v are left, want only the folder that has no lock file", left)
	}
}
