package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

type access int

const (
	hidden access = iota
	readable
	writable
)

// rule gives a path, and all beneath it, one access. The deepest rule wins.
type rule struct {
	Path   string
	Access access
}

// view is the part of the file system that a command sees. What no rule covers is hidden.
type view struct {
	access   map[string]access // by path without symbolic links
	links    map[string]string // the symbolic links that lead to those paths
	searched map[string]bool   // PATH folders already opened
}

// Whole /usr and /opt are left out: projects are often kept in /usr/src, /usr/local/src or /opt.
var systemFolders = map[string][]string{
	"linux": {
		"/bin", "/sbin", "/lib*", "/etc", "/etc/hosts", "/etc/resolv.conf", "/etc/localtime", "/etc/static",
		"/usr/*bin", "/usr/lib*", "/usr/include", "/usr/share", "/usr/*-linux-*",
		"/usr/local/*bin", "/usr/local/lib*", "/usr/local/include", "/usr/local/share", "/usr/local/etc",
		"/var/lib/ca-certificates", "/var/lib/gems", "/var/cache/fontconfig", "/nix/store", "/gnu/store",
		"/home/linuxbrew/.linuxbrew/[A-Zb-u]*",
		"/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm",
	},
	"darwin": {
		"/bin", "/sbin", "/etc", "/usr/*bin", "/usr/lib*", "/usr/share", "/usr/standalone",
		"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
		"/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java",
		"/Library/Preferences/com.apple.dt.Xcode.plist", "/Applications/Xcode*.app",
		"/var/db/dyld", "/var/db/timezone", "/var/db/xcode_select_link", "/var/select", "/etc/resolv.conf",
		"/usr/local/*bin", "/usr/local/lib*", "/usr/local/include", "/usr/local/share", "/usr/local/etc",
		"/usr/local/Cellar", "/usr/local/opt", "/opt/homebrew/[A-Zb-u]*", "/opt/local/[b-u]*", "/nix/store",
	},
}

// systemView shows the operating system, without its secrets or the given folders.
func systemView(private []string) *view {
	v := &view{map[string]access{}, map[string]string{}, map[string]bool{}}
	for _, folder := range private {
		v.set(folder, hidden)
		v.set(filepath.Join(folder, ".git"), hidden)
	}
	for _, pattern := range systemFolders[runtime.GOOS] {
		v.openAll("/", pattern)
	}
	if home, _, ok := resolve(userHome()); ok && v.access[home] != readable {
		v.set(home, hidden)
	}
	// Root owns the machine's secrets, so taking its capabilities away does not guard them.
	v.set("/etc/environment", hidden)
	_ = filepath.WalkDir("/etc/", func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o004 == 0 {
			v.set(path, hidden)
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	return v
}

func (v *view) clone() *view {
	return &view{maps.Clone(v.access), maps.Clone(v.links), maps.Clone(v.searched)}
}

// set makes a rule, if the path exists.
func (v *view) set(path string, a access) {
	if actual, links, ok := resolve(path); ok {
		v.access[actual] = a
		if a != hidden {
			maps.Copy(v.links, links)
		}
	}
}

// open shows a path that the sandbox found by itself, so never one that is hidden by name, nor the
// home or temporary folder or any above them. It returns the path without links.
func (v *view) open(path string) (string, bool) {
	actual, links, ok := resolve(path)
	if a, named := v.access[actual]; !ok || v.tainted(actual, links) || named && a == hidden {
		return "", false
	}
	if v.at(actual) == hidden {
		if tooWide(actual) {
			return "", false
		}
		v.access[actual] = readable
	}
	for link, target := range links {
		if v.at(link) == hidden {
			v.links[link] = target
		}
	}
	return actual, true
}

// openAll opens what matches the patterns in a folder, whose own name is taken literally.
func (v *view) openAll(folder string, patterns ...string) {
	for _, path := range glob(folder, patterns...) {
		v.open(path)
	}
}

// grant shows a path that the user or the caller named.
func (v *view) grant(path string) {
	if actual, links, ok := resolve(path); ok && !v.tainted(actual, links) {
		v.set(path, readable)
		v.openInterpreter(actual)
	}
}

// tainted tells whether a command could have chosen where a path leads. Following such a link
// would let one command open any file to the next.
func (v *view) tainted(actual string, links map[string]string) bool {
	for link := range links {
		if v.at(link) == writable {
			return true
		}
	}
	return v.at(actual) == writable
}

func tooWide(path string) bool {
	for _, wide := range []string{userHome(), os.TempDir(), "/tmp", "/var/tmp", "/run", "/dev", "/proc"} {
		if actual, _, ok := resolve(wide); ok && within(actual, path) {
			return true
		}
	}
	return false
}

// at gives the access to a path that holds no links.
func (v *view) at(path string) access {
	for {
		if a, ok := v.access[path]; ok {
			return a
		}
		parent := filepath.Dir(path)
		if parent == path {
			return hidden
		}
		path = parent
	}
}

func (v *view) shows(path string) bool {
	actual, _, ok := resolve(path)
	return ok && v.at(actual) != hidden
}

// rules lists the rules that change something, each folder before its contents.
func (v *view) rules() []rule {
	var rules []rule
	for _, path := range slices.Sorted(maps.Keys(v.access)) {
		if a := v.access[path]; a != v.at(filepath.Dir(path)) {
			rules = append(rules, rule{path, a})
		}
	}
	return rules
}

// resolve is filepath.EvalSymlinks that also returns the links on the way, which a new root needs.
func resolve(path string) (actual string, links map[string]string, ok bool) {
	const maxLinks = 40 // as in Linux
	if !strings.HasPrefix(path, "/") {
		return "", nil, false
	}
	actual, links = "/", map[string]string{}
	for rest, followed := strings.Split(path, "/"), 0; len(rest) > 0; {
		next := filepath.Join(actual, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil {
			return "", nil, false
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			actual = next
			continue
		}
		target, err := os.Readlink(next)
		if followed++; err != nil || followed > maxLinks {
			return "", nil, false
		}
		links[next] = target
		if filepath.IsAbs(target) {
			actual = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return actual, links, true
}

// within tells whether path is folder, or lies beneath it.
func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func glob(folder string, patterns ...string) []string {
	if !filepath.IsAbs(folder) {
		return nil
	}
	var paths []string
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(folder), strings.TrimPrefix(pattern, "/")) // fails only on a bad pattern
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}
