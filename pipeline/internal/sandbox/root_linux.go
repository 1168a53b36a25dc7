package sandbox

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

// newRoot builds a file system that holds only the view. It keeps the first error.
type newRoot struct {
	dir   string
	blank []string // empty file systems, made read-only last
	err   error
}

// enterRoot makes the job's view all that this mount namespace has.
func enterRoot(j job) error {
	r := &newRoot{dir: filepath.Join(j.Work, "root")}
	r.check("detach the mounts", unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	r.cover("/")
	r.addDevices(j.MemoryMB)
	r.mount("proc", "/proc", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	r.bind(filepath.Join(j.Work, "tmp"), "/tmp", writable)
	for _, rule := range j.Rules {
		switch {
		case rule.Access != hidden:
			r.bind(rule.Path, rule.Path, rule.Access)
		case isDir(rule.Path):
			r.cover(rule.Path)
		default:
			r.bind("/dev/null", rule.Path, readable)
		}
	}
	for link, target := range j.Links {
		r.link(link, target)
	}
	r.addHosts(j)
	for _, path := range r.blank {
		r.check("seal "+path, unix.MountSetattr(unix.AT_FDCWD, r.dir+path, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
	}
	if r.err != nil {
		return r.err
	}
	r.check("enter the new root", unix.Chdir(r.dir))
	if r.err == nil {
		r.check("switch roots", unix.PivotRoot(".", "."))
	}
	if r.err == nil {
		r.check("drop the old root", unix.Unmount(".", unix.MNT_DETACH))
	}
	return r.err
}

func (r *newRoot) check(step string, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s: %w", step, err)
	}
}

func (r *newRoot) mount(kind, path string, flags uintptr, options string) {
	if r.err == nil {
		r.check("make "+path, os.MkdirAll(r.dir+path, 0o755))
		r.check("mount "+path, unix.Mount(kind, r.dir+path, kind, flags, options))
	}
}

func (r *newRoot) cover(path string) {
	r.mount("tmpfs", path, unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
	r.blank = append(r.blank, path)
}

func (r *newRoot) bind(source, path string, a access) {
	if r.err != nil {
		return
	}
	target := r.dir + path
	if _, err := os.Lstat(target); err != nil && isDir(source) {
		r.check("make "+path, os.MkdirAll(target, 0o755))
	} else if err != nil {
		r.check("make "+path, os.MkdirAll(filepath.Dir(target), 0o755))
		r.check("make "+path, os.WriteFile(target, nil, 0o644))
	}
	r.check("mount "+path, unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, ""))
	if a == readable && r.err == nil {
		r.check("protect "+path, unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
	}
}

// link makes a symbolic link, unless a mounted folder has brought it along.
func (r *newRoot) link(path, target string) {
	if _, err := os.Lstat(r.dir + path); r.err == nil && err != nil {
		r.check("make "+path, os.MkdirAll(filepath.Dir(r.dir+path), 0o755))
		r.check("make "+path, os.Symlink(target, r.dir+path))
	}
}

func (r *newRoot) addDevices(memoryMB int) {
	for _, device := range devices {
		if _, err := os.Stat(device); err == nil {
			r.bind(device, device, readable) // a read-only mount guards a device's mode, not its use
		}
	}
	r.mount("tmpfs", "/dev/shm", unix.MS_NOSUID|unix.MS_NODEV, fmt.Sprintf("mode=1777,size=%dm", memoryMB))
	r.mount("devpts", "/dev/pts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620")
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		r.link("/dev/"+name, target)
	}
}

// addHosts leads this machine's name, and the names of granted services, to the sandbox's loopback.
func (r *newRoot) addHosts(j job) {
	path, _, ok := resolve("/etc/hosts")
	if j.Network || !ok || r.err != nil {
		return
	}
	var hosts strings.Builder
	for _, s := range j.Services {
		if _, err := netip.ParseAddr(s.Host); err != nil {
			fmt.Fprintln(&hosts, s.Addresses[0], s.Host)
		}
	}
	name, _ := os.Hostname() // an empty name adds nothing
	fmt.Fprintf(&hosts, "127.0.0.1 localhost %s\n::1 localhost ip6-localhost\n", name)
	file := filepath.Join(j.Work, "hosts")
	r.check("write the hosts file", os.WriteFile(file, []byte(hosts.String()), 0o644))
	r.bind(file, path, readable)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
