package gitops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pullwright/pullwright/gitops/internal/objects"
	"github.com/pullwright/pullwright/internal/repofs"
)

// emptyTree is known to every repository, whether or not it is stored.
var emptyTree = plumbing.ComputeHash(plumbing.TreeObject, nil)

// read returns an object of the given type. Its errors never match fs.ErrNotExist, which
// callers take to mean that a commit has no such file.
func (r *Repo) read(kind plumbing.ObjectType, id plumbing.Hash) (objects.Object, error) {
	o, err := r.objects.Read(id, repofs.MaxFileBytes)
	if err != nil {
		return o, r.whyUnread(kind, id, err)
	}
	if kind != plumbing.AnyObject && o.Type != kind {
		return o, fmt.Errorf("%s is a %s, not a %s", id, o.Type, kind)
	}
	return o, nil
}

func (r *Repo) whyUnread(kind plumbing.ObjectType, id plumbing.Hash, err error) error {
	switch {
	case errors.Is(err, objects.ErrTooLarge):
		return repofs.ErrTooLarge
	case errors.Is(err, plumbing.ErrObjectNotFound):
		return fmt.Errorf("%s is not in this repository: %s", id, r.whyMissing(kind))
	case errors.Is(err, fs.ErrClosed):
		return fmt.Errorf("cannot read %s: the repository is closed", id)
	}
	return fmt.Errorf("cannot read %s (%s); check the repository with `git fsck`", id, err.Error())
}

// copyBlob writes a blob of any size to w, and holds little of it in memory.
func (r *Repo) copyBlob(w io.Writer, id plumbing.Hash) error {
	err := r.objects.Copy(w, id)
	if errors.Is(err, objects.ErrTooLarge) { // a large delta, which Git applies in memory of its own
		cmd := r.gitCommand(localSettings, "cat-file", "blob", id.String())
		cmd.Stdout = w
		_, err = runLocal(context.Background(), cmd, "cat-file")
		return err
	}
	if _, isWrite := errors.AsType[*fs.PathError](err); err == nil || isWrite {
		return err
	}
	return r.whyUnread(plumbing.BlobObject, id, err)
}

func (r *Repo) whyMissing(kind plumbing.ObjectType) string {
	for _, dir := range r.objects.Alternates() {
		if _, err := os.Stat(dir); err != nil {
			return fmt.Sprintf("it borrows objects from %s, which is gone; restore that folder or clone again", dir)
		}
	}
	if kind == plumbing.CommitObject || kind == plumbing.AnyObject {
		if r.isShallow() {
			return "this is a shallow clone; get the history with `git fetch --unshallow`"
		}
		return "get it with `git fetch`"
	}
	if r.isPartial() {
		return "this is a partial clone; get the missing files with `git fetch --refetch --no-filter`, or clone without --filter"
	}
	return "it may be damaged; check it with `git fsck`"
}

func (r *Repo) isPartial() bool {
	for key := range r.config() {
		if key == "extensions.partialclone" || strings.HasSuffix(key, ".promisor") && r.config().on(key) {
			return true
		}
	}
	return false
}

// CheckComplete refuses a commit whose files a partial clone has not all fetched, as a sparse one has not.
// They are not fetched here: people clone that way where the whole is too large.
func (r *Repo) CheckComplete(commit string) error {
	if commit == "" || !r.isPartial() {
		return nil
	}
	out, err := r.localGit(context.Background(), localCall{}, "rev-list", "--objects", "--no-walk", "--missing=print", commit)
	if missing := strings.Count(out, "\n?"); missing > 0 {
		return fmt.Errorf("the checks need every file of %.12s, and %d are not here: %s", commit, missing, r.whyMissing(plumbing.BlobObject))
	}
	return err
}

func (r *Repo) write(kind plumbing.ObjectType, data []byte) (plumbing.Hash, error) {
	id, err := r.objects.Write(objects.Object{Type: kind, Data: data})
	if err != nil {
		return id, fmt.Errorf("cannot write to %s; check its permissions and free space: %w", r.commonDir, err)
	}
	return id, nil
}

// encode stores a tree or a commit.
func (r *Repo) encode(o object.Object) (plumbing.Hash, error) {
	var encoded plumbing.MemoryObject
	if err := o.Encode(&encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	reader, err := encoded.Reader()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return r.write(encoded.Type(), data)
}

func (r *Repo) readCommit(hex string) (*object.Commit, error) {
	if !plumbing.IsHash(hex) {
		return nil, fmt.Errorf("%q is not a commit id of 40 hex digits", hex)
	}
	id := plumbing.NewHash(hex)
	o, err := r.read(plumbing.CommitObject, id)
	if err != nil {
		return nil, err
	}
	var commit object.Commit
	if err := commit.Decode(o.Encoded(id)); err != nil {
		return nil, fmt.Errorf("commit %s is malformed; check the repository with `git fsck`: %w", id, err)
	}
	return &commit, nil
}

// readTree returns a folder's entries in Git's order. Callers must not change them.
func (r *Repo) readTree(id plumbing.Hash) ([]object.TreeEntry, error) {
	if entries, ok := r.trees.get(id); ok || id == emptyTree {
		return entries, nil
	}
	o, err := r.read(plumbing.TreeObject, id)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	if err := tree.Decode(o.Encoded(id)); err != nil {
		return nil, fmt.Errorf("tree %s is malformed; check the repository with `git fsck`: %w", id, err)
	}
	r.trees.put(id, tree.Entries)
	return tree.Entries, nil
}

// treeCache holds decoded trees, so that a snapshot shares most of its work with the one before it.
type treeCache struct {
	mu      sync.RWMutex
	trees   map[plumbing.Hash][]object.TreeEntry
	entries int
}

const maxCachedEntries = 400_000

func (c *treeCache) get(id plumbing.Hash) ([]object.TreeEntry, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	entries, ok := c.trees[id]
	return entries, ok
}

func (c *treeCache) put(id plumbing.Hash, entries []object.TreeEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.trees == nil || c.entries > maxCachedEntries {
		c.trees, c.entries = map[plumbing.Hash][]object.TreeEntry{}, 0
	}
	c.trees[id] = entries
	c.entries += len(entries)
}
