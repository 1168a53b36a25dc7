package locate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

// watched records which files are read, and fails to read the broken ones.
type watched struct {
	memtree.Tree
	broken []string
	mu     sync.Mutex
	read   []string
}

var errBroken = errors.New("object is missing")

func (w *watched) Read(path string) ([]byte, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.read = append(w.read, path); slices.Contains(w.broken, path) {
		return nil, errBroken
	}
	return w.Tree.Read(path)
}

// reads ranks with a cache, checks that the cache did not change the result, and returns the files read.
func reads(t *testing.T, files map[string]string, dir string) []string {
	t.Helper()
	const request = "The cart total ignores the discount"
	tree := &watched{Tree: memtree.Of(files)}
	got, err := Rank(t.Context(), tree, request, dir, 0)
	want, _ := Rank(t.Context(), tree.Tree, request, "", 0)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("with a cache: %+v, %v; without: %+v", got, err, want)
	}
	return tree.read
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyNewBlobsAreRead(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	next := maps.Clone(shop)
	next["shop/cart.py"] += "# changed\n"
	next["moved.py"] = shop["shop/mail.py"]
	for i, step := range []struct {
		files map[string]string
		want  int
	}{{shop, len(shop)}, {shop, 0}, {next, 1}, {next, 0}, {shop, 0}} {
		if got := reads(t, step.files, dir); len(got) != step.want {
			t.Errorf("step %d read %v, want %d files", i, got, step.want)
		}
	}
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	dir := t.TempDir()
	reads(t, shop, dir)
	path := filepath.Join(dir, cacheName)
	good, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for at := 0; at < len(good); at += 19 { // also hits the version
		flipped := slices.Clone(good)
		flipped[at] ^= 0x41
		for _, damaged := range [][]byte{flipped, good[:at]} {
			write(t, path, damaged)
			if len(reads(t, shop, dir)) == 0 || len(reads(t, shop, dir)) != 0 {
				t.Fatalf("damage at byte %d was not noticed, or not mended", at)
			}
		}
	}
}

func TestUnusableCacheOnlyCostsTime(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "file"), nil)
	if err := os.MkdirAll(filepath.Join(dir, cacheName, "x"), 0o700); err != nil {
		t.Fatal(err)
	}
	reads(t, shop, filepath.Join(dir, "file", "below"))
	reads(t, shop, dir)
	if left, _ := filepath.Glob(filepath.Join(dir, tempPrefix+"*")); len(left) > 0 {
		t.Errorf("left behind %v", left)
	}
}

func TestConcurrentWriters(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() {
			files := maps.Clone(shop)
			files["own.py"] = fmt.Sprint("cart = ", i)
			reads(t, files, dir)
		})
	}
	writers.Wait()
	if got := reads(t, shop, dir); len(got) > 0 {
		t.Errorf("the last writer's cache lacks %v", got)
	}
}

func TestCacheStaysBounded(t *testing.T) {
	dir := t.TempDir()
	abandoned, active := filepath.Join(dir, tempPrefix+"1"), filepath.Join(dir, tempPrefix+"2")
	write(t, abandoned, nil)
	write(t, active, nil)
	if err := os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*abandonedAfter)); err != nil {
		t.Fatal(err)
	}
	big := make(digest, digestHeader+(termSize+1)*(spareBytes/20)) // three fit in the spare room
	for i := range 8 {
		w := &cacheWriter{dir: dir}
		w.add(fmt.Sprint(i), big)
		w.commit(func(hash string) bool { return hash == "0" })
	}
	var kept []string
	for hash := range cached(dir) {
		kept = append(kept, string(hash))
	}
	if want := []string{"7", "0", "6", "5", "4"}; !slices.Equal(kept, want) {
		t.Errorf("kept %v, want those in use and the latest others, %v", kept, want)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, tempPrefix+"*")); !slices.Equal(left, []string{active}) {
		t.Errorf("temporary files are %v, want only the recent one", left)
	}
}

func TestUnreadableBlobs(t *testing.T) {
	dir := t.TempDir()
	tree := &watched{Tree: memtree.Of(shop), broken: []string{"shop/mail.py"}}
	if got, err := Rank(t.Context(), tree, "Fix mail.py", dir, 1); err != nil || !slices.Equal(paths(got), tree.broken) {
		t.Errorf("got %v, %v; want the file, by its path", got, err)
	}
	if got := reads(t, shop, dir); !slices.Equal(got, tree.broken) {
		t.Errorf("read %v, want a new try at the broken file", got)
	}
	tree.broken = slices.Collect(maps.Keys(shop))
	if _, err := Rank(t.Context(), tree, "cart", "", 0); !errors.Is(err, errBroken) {
		t.Errorf("with nothing readable, got %v", err)
	}
}

// Users keep their caches when they upgrade, so other digests need another version.
func TestDigestsMatchTheCacheVersion(t *testing.T) {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(shop)) {
		sum.Write(slices.Sorted(slices.Values(newDigester().digest([]byte(shop[path])))))
	}
	if got := fmt.Sprintf("%s %.4x", strings.TrimSpace(cacheVersion), sum.Sum(nil)); got != "pullwright locate 3 9d0b0e81" {
		t.Errorf("got %q: raise cacheVersion, then update this test", got)
	}
}
