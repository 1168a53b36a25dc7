package gitops

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pullwright/pullwright/gitops/internal/objects"
	"github.com/pullwright/pullwright/internal/lazy"
)

// This file turns files as they are stored into files as a checkout has them. Git converts line ends, $Id$ and
// encodings, in a view that defines no filter. LFS files are copied from the user's own store, so no program runs for them.

// lineEndSettings are the only settings of the user's that a checkout here follows.
func (r *Repo) lineEndSettings() (settings []string, crlf bool) {
	autocrlf, eol := "false", "native"
	if value := strings.ToLower(r.config()["core.autocrlf"]); value == "input" {
		autocrlf = value
	} else if r.config().on("core.autocrlf") {
		autocrlf = "true"
	}
	if value := strings.ToLower(r.config()["core.eol"]); value == "lf" || value == "crlf" {
		eol = value
	}
	crlf = autocrlf == "true" || autocrlf == "false" && (eol == "crlf" || eol == "native" && runtime.GOOS == "windows")
	return []string{"core.autocrlf=" + autocrlf, "core.eol=" + eol}, crlf
}

// converter is a view that knows the attributes of some paths.
type converter struct {
	*view
	settings []string
	// text lists the paths whose bytes Git may change in a checkout, and lfs those that LFS keeps.
	text, lfs []string
}

// newConverter returns nil if no setting or attribute can bear on the paths.
func (s *Snapshot) newConverter(paths []string) (*converter, error) {
	files := s.attributeFiles(paths)
	settings, crlf := s.repo.lineEndSettings()
	if len(paths) == 0 || !crlf && !mentions(files, "crlf", "ident", "working-tree-encoding", "lfs") {
		return nil, nil
	}
	v, err := s.repo.newView(files)
	if err != nil {
		return nil, err
	}
	c := &converter{view: v, settings: settings}
	out, err := c.run(strings.Join(paths, "\x00")+"\x00", "check-attr", "-z", "--stdin", "filter", "text", "eol", "ident", "working-tree-encoding")
	if err != nil {
		c.close()
		return nil, err
	}
	found := parseAttributes(out)
	for _, path := range paths {
		switch a := found[path]; {
		case a["filter"] == "lfs":
			c.lfs = append(c.lfs, path)
		case a["ident"] == "set" || a["working-tree-encoding"] != "" || a["text"] != "unset" && (a["eol"] == "crlf" || crlf && a["eol"] == ""):
			c.text = append(c.text, path)
		}
	}
	return c, nil
}

func (c *converter) run(stdin string, args ...string) (string, error) {
	return c.git(context.Background(), localCall{stdin: stdin, settings: c.settings}, args...)
}

func (c *converter) close() { _ = c.Remove() } // the next command tries again

// convert rewrites those of the checkout's newly written files that a checkout does not have as they are stored.
func (s *Scratch) convert(dir *os.Root, part *checkout) error {
	paths := make([]string, 0, len(part.fresh))
	for path := range part.fresh {
		paths = append(paths, path)
	}
	c, err := part.files.newConverter(paths)
	if c == nil {
		return err
	}
	defer c.close()
	if len(c.text) > 0 {
		var entries strings.Builder
		for _, path := range c.text {
			fmt.Fprintf(&entries, "100644 %s\t%s\x00", part.fresh[path].Hash, path)
		}
		if _, err := c.run(entries.String(), "update-index", "-z", "--index-info"); err != nil {
			return err
		}
		if _, err := c.run("", "checkout-index", "--all", "--prefix="+filepath.ToSlash(c.at("out"))+"/"); err != nil {
			return err
		}
	}
	for _, path := range c.text {
		if err := s.replace(dir, part, path, filepath.Join(c.at("out"), path)); err != nil {
			return err
		}
	}
	for _, path := range c.lfs {
		stored, isPointer := part.files.repo.lfsObject(part.fresh[path])
		if _, err := os.Stat(stored); isPointer && err != nil {
			s.absent[part.prefix+path] = true
		} else if isPointer {
			s.fromLFS[part.prefix+path] = true
			if err := s.replace(dir, part, path, stored); err != nil {
				return err
			}
		}
	}
	return nil
}

// replace gives a file that Sync has just written the content of the file at from.
func (s *Scratch) replace(dir *os.Root, part *checkout, path, from string) error {
	entry := part.fresh[path]
	if err := dir.Remove(path); err != nil {
		return err
	}
	return s.write(dir, path, part.prefix+path, entry, s.files[part.prefix+path].stamp.modified, objects.CopyOf(from))
}

const maxPointerBytes = 1024

var lfsPointer = lazy.MustCompile(`\Aversion https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\n`)

// lfsObject is where LFS keeps the file that a pointer stands for, once it has been fetched.
func (r *Repo) lfsObject(entry object.TreeEntry) (path string, isPointer bool) {
	blob, _ := r.objects.Read(entry.Hash, maxPointerBytes) // anything larger is no pointer
	match := lfsPointer.FindStringSubmatch(string(blob.Data))
	if match == nil {
		return "", false
	}
	store := within(r.GitDir(), cmp.Or(r.config()["lfs.storage"], "lfs"))
	return filepath.Join(store, "objects", match[1][:2], match[1][2:4], match[1]), true
}

// asStored returns what `git add` would store of these files of a checkout, by path. Most are left out, being stored as they are.
func (s *Snapshot) asStored(contents map[string][]byte) (map[string][]byte, error) {
	paths := make([]string, 0, len(contents))
	for path := range contents {
		paths = append(paths, path)
	}
	c, err := s.newConverter(paths)
	if c == nil {
		return nil, err
	}
	defer c.close()
	stored := map[string][]byte{}
	for _, path := range c.text {
		id, err := c.run(string(contents[path]), "hash-object", "-w", "--stdin", "--path="+path)
		if err != nil {
			return nil, err
		}
		data, err := c.run("", "cat-file", "blob", plumbing.NewHash(strings.TrimSpace(id)).String())
		if err != nil {
			return nil, err
		}
		stored[path] = []byte(data)
	}
	return stored, nil
}
