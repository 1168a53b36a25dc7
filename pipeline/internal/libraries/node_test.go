package libraries

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func npmManifest(name string) string {
	return fmt.Sprintf(`{"name": %q, "version": "1.0.0", "scripts": {"install": "echo > built"}}`, name)
}

// npmRegistry serves version 1.0.0 of any name, with an install script.
func npmRegistry(w http.ResponseWriter, r *http.Request) {
	name, isTarball := strings.CutSuffix(path.Base(r.URL.Path), ".tgz")
	if !isTarball {
		fmt.Fprintf(w, `{"name": %[1]q, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
			{"name": %[1]q, "version": "1.0.0", "dist": {"tarball": "http://%[2]s/%[1]s.tgz"}}}}`, name, r.Host)
		return
	}
	compressed := gzip.NewWriter(w)
	defer compressed.Close()
	archive := tar.NewWriter(compressed)
	defer archive.Close()
	if archive.WriteHeader(&tar.Header{Name: "package/package.json", Mode: 0o644, Size: int64(len(npmManifest(name)))}) == nil {
		fmt.Fprint(archive, npmManifest(name))
	}
}

func TestAddWithNpmBesideBorrowedModules(t *testing.T) {
	if _, ok := proc.Find("npm"); !ok {
		t.Skip("npm is not installed")
	}
	registry := httptest.NewServer(http.HandlerFunc(npmRegistry))
	defer registry.Close()
	t.Setenv("npm_config_registry", registry.URL)
	t.Setenv("npm_config_cache", t.TempDir())
	tree := files{"package.json": `{"dependencies": {"native": "1.0.0"}}`, ".npmrc": "update-notifier=false\n"}
	box, dir := checkout(t, tree, "npm_config_registry", "npm_config_cache")
	users := write(t, t.TempDir(), files{"package.json": npmManifest("native"), "built": ""})
	write(t, dir, files{"node_modules/.keep": ""})
	if err := os.Symlink(users, filepath.Join(dir, "node_modules", "native")); err != nil {
		t.Skip("links are not available:", err)
	}

	changes, _, err := Add(t.Context(), box, dir, memtree.Of(tree), []Rule{{Name: "greet"}})
	if err != nil || len(changes) != 2 || strings.Contains(string(changes[1].Data), `"link"`) {
		t.Fatalf("want package.json and a lock without links, got %v, %v", changes, err)
	}
	for file, want := range map[string]bool{"greet/package.json": true, "greet/built": false, "native/built": true} {
		if _, err := os.Stat(filepath.Join(dir, "node_modules", file)); (err == nil) != want {
			t.Errorf("%s: %v, want it to exist: %v", file, err, want)
		}
	}
}
