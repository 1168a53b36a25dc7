package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// store is a folder of the user's downloads whose tool insists on writing beside them. The private
// cache gets a mirror of it: links to the read-only files, among which the tool adds its own.
type store struct {
	tool, manifest string
	from, to       string
}

func stores() []store {
	cargo := cargoHome()
	corepack := filepath.Join(userFolder("XDG_CACHE_HOME", ".cache"), "node", "corepack")
	if folder := os.Getenv("COREPACK_HOME"); folder != "" {
		corepack = folder
	}
	return []store{
		{"cargo", "Cargo.toml", filepath.Join(cargo, "registry", "cache"), "cargo/registry/cache"},
		{"cargo", "Cargo.toml", filepath.Join(cargo, "registry", "index"), "cargo/registry/index"},
		{"cargo", "Cargo.toml", filepath.Join(cargo, "git", "db"), "cargo/git/db"},
		{"mvn", "pom.xml", userMavenSettings().Repository, "m2/repository"},
		{"mvn", "pom.xml", inHome(".m2/wrapper"), "m2/wrapper"},
		{"gradle", "gradlew", filepath.Join(gradleHome(), "wrapper", "dists"), "gradle/wrapper/dists"},
		{"corepack", "package.json", corepack, "corepack"},
	}
}

// pyenvHook keeps pyenv from failing every `pip install` by rewriting its read-only shims afterwards.
const pyenvHook = "pyenv-rehash() { :; }\nexport -f pyenv-rehash\n"

// offerDependencies shows the user's downloads, and writes the settings that lead tools to them.
func (b *Box) offerDependencies() error {
	b.env.add(goOffline())
	b.view.open(goDownloaded())
	b.stores = slices.DeleteFunc(stores(), func(s store) bool {
		_, ok := b.view.open(s.from)
		return !ok
	})
	if _, ok := b.view.open(filepath.Join(gradleHome(), "caches", "modules-2")); ok {
		b.env["GRADLE_RO_DEP_CACHE"] = filepath.Join(gradleHome(), "caches")
	}
	b.offerGems()
	b.view.hideAll(cargoHome(), "credentials*", "config*")

	// Commands write to the cache, so no link in it may be followed out of it.
	cache, err := os.OpenRoot(b.policy.Cache)
	if err != nil {
		return err
	}
	defer cache.Close()
	b.env["CARGO_TARGET_DIR"] = filepath.Join(b.policy.Cache, cargoTarget(cache, b.policy.Scratch))
	if err := put(cache, "cargo/config.toml", cargoSettings()); err != nil {
		return fmt.Errorf("%w (deleting %s is safe)", err, b.policy.Cache)
	}
	home, err := os.OpenRoot(b.home())
	if err != nil {
		return err
	}
	defer home.Close()
	b.env["PYENV_HOOK_PATH"] = filepath.Join(b.home(), ".pyenv.d")
	return errors.Join(
		put(home, ".pyenv.d/exec/no-rehash.bash", []byte(pyenvHook)),
		home.MkdirAll(".cache", 0o700),
		put(home, ".npmrc", npmSettings()),
		put(home, ".tool-versions", contents(inHome(".tool-versions"))),
		put(home, ".config/mise/config.toml", miseSettings()),
		put(home, ".m2/settings.xml", userMavenSettings().withRepository(filepath.Join(b.policy.Cache, "m2", "repository"))),
	)
}

func gradleHome() string { return userFolder("GRADLE_USER_HOME", ".gradle") }

// offerGems shows the gems that the user has installed, and not the credentials beside them.
func (b *Box) offerGems() {
	folders := slices.Concat([]string{os.Getenv("GEM_HOME")}, filepath.SplitList(os.Getenv("GEM_PATH")), glob(userHome(), ".gem/ruby/*", ".local/share/gem/ruby/*"))
	folders = slices.DeleteFunc(folders, func(folder string) bool { _, ok := b.view.open(folder); return !ok })
	if len(folders) > 0 { // the empty entry at the end keeps Ruby's own folders
		b.env["GEM_PATH"] = strings.Join(append(folders, ""), string(filepath.ListSeparator))
	}
}

// cargoTarget names a build folder for one scratch folder, and drops those unused for a day. Cargo
// goes by file times, so two checkouts that shared a folder could be given each other's results.
func cargoTarget(cache *os.Root, scratch string) string {
	const parent = "cargo-target"
	own, now := fmt.Sprintf("%s/%.6x", parent, sha256.Sum256([]byte(scratch))), time.Now()
	_ = cache.Chtimes(own, now, now) // absent until Cargo has run
	entries, _ := fs.ReadDir(cache.FS(), parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > 24*time.Hour {
			_ = cache.RemoveAll(parent + "/" + entry.Name()) // only space is at stake
		}
	}
	return own
}

// put replaces whatever has that name. Without data, it only removes.
func put(root *os.Root, name string, data []byte) error {
	if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
		if old, err := root.ReadFile(name); err == nil && string(old) == string(data) {
			return nil
		}
	}
	if err := root.RemoveAll(name); err != nil || len(data) == 0 {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return root.WriteFile(name, data, 0o600)
}

// mirrorDependencies mirrors a store when it is first needed: a Go project need not wait for Maven's.
func (b *Box) mirrorDependencies(ctx context.Context, c Command) error {
	b.mirroring.Lock()
	defer b.mirroring.Unlock()
	var waiting []store
	for _, s := range b.stores {
		if !strings.Contains(strings.Join(c.Args, " "), s.tool) && len(glob(c.Dir, s.manifest)) == 0 &&
			len(glob(b.policy.Scratch, s.manifest, "*/"+s.manifest, "*/*/"+s.manifest)) == 0 {
			waiting = append(waiting, s)
		} else if err := s.mirror(ctx, b.policy.Cache); err != nil {
			return fmt.Errorf("%w (deleting %s is safe)", err, b.policy.Cache)
		}
	}
	b.stores = waiting
	return nil
}

func (s store) mirror(ctx context.Context, cacheFolder string) error {
	cache, err := os.OpenRoot(cacheFolder)
	if err != nil {
		return err
	}
	defer cache.Close()
	return fs.WalkDir(os.DirFS(s.from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return ctx.Err() // what cannot be read is not offered
		}
		if err := cache.MkdirAll(filepath.Join(s.to, name), 0o700); err != nil {
			return err
		}
		to, err := cache.OpenRoot(filepath.Join(s.to, name))
		if err != nil {
			return err
		}
		defer to.Close()
		return mirrorFiles(filepath.Join(s.from, name), to, s.to+"/"+name)
	})
}

func mirrorFiles(from string, to *os.Root, place string) error {
	entries, _ := os.ReadDir(from) // what cannot be read is not offered
	for _, entry := range entries {
		name, source := entry.Name(), filepath.Join(from, entry.Name())
		var err error
		switch {
		case entry.IsDir() || bookkeeping(name):
		case entry.Type().IsRegular() && rewritten(place+"/"+name):
			err = copyIfNewer(source, to, name)
		default:
			err = to.Symlink(source, name)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// bookkeeping files tie Maven's downloads to repositories in settings that the sandbox leaves out,
// or are locks that Gradle's wrapper must write to.
func bookkeeping(name string) bool {
	return strings.HasSuffix(name, ".zip.lck") || name == "_remote.repositories" || name == "resolver-status.properties" || strings.HasSuffix(name, ".lastUpdated")
}

// rewritten tells the files that a tool updates in place, which a link would not allow.
func rewritten(path string) bool {
	if strings.HasPrefix(path, "cargo/git/") || strings.HasPrefix(path, "cargo/registry/index/") {
		return !strings.Contains(path, "/objects/")
	}
	name := filepath.Base(path)
	return strings.HasPrefix(name, "maven-metadata") || strings.Contains(name, "-SNAPSHOT") || name == "lastKnownGood.json"
}

func copyIfNewer(source string, to *os.Root, name string) error {
	theirs, err := os.Stat(source)
	if err != nil {
		return err
	}
	if ours, err := to.Lstat(name); err == nil && !theirs.ModTime().After(ours.ModTime()) {
		return nil
	}
	return put(to, name, contents(source))
}
