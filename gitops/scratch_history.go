package gitops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pullwright/pullwright/internal/tempdir"
)

const (
	// recentCommits is how many commits keep their files in a scratch folder's .git, and largestBlob the largest file
	// that it holds. Of older commits it has the messages and parents. All of a long history would take minutes to copy.
	recentCommits = 100
	largestBlob   = "8m"
)

// history is what a scratch folder's .git shows of one commit, its ancestors and their tags. The packs lie outside
// the sandbox, and Git never runs here on the copy inside, which any program there can change.
type history struct {
	repo   *Repo
	dir    *tempdir.Dir
	commit string
	// files are those that go into .git: for each path there, the content or, for a pack, "".
	files map[string]string
	// heads holds the commit and the pack that each snapshot on top of the commit adds, by its commit and tree.
	heads map[[2]string]headPack
}

// headPack is a commit, and the pack of what it adds to a history.
type headPack struct {
	commit string
	files  map[string]string
}

// covers reports whether a snapshot of this commit can be shown by adding to the history.
func (h *history) covers(commit string) bool {
	if h == nil || h.commit == commit {
		return h != nil
	}
	descends, _ := h.repo.IsAncestor(h.commit, commit) // where that cannot be told, another history is made
	return descends
}

func (r *Repo) newHistory(commit string) (*history, error) {
	dir, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	h := &history{repo: r, dir: dir, commit: commit, files: map[string]string{}, heads: map[[2]string]headPack{}}
	err = writeFiles(dir.Path, map[string]string{"info/alternates": filepath.Join(r.commonDir, "objects") + "\n"})
	if commit != "" && err == nil {
		err = h.gather()
	}
	if err != nil {
		_ = dir.Remove() // the first error says more
		return nil, fmt.Errorf("cannot copy the history for the checks: %w", err)
	}
	return h, nil
}

func (h *history) git(args ...string) (string, error) {
	return h.repo.localGit(context.Background(), localCall{}, args...)
}

func (h *history) gather() error {
	recent, err := h.git("rev-list", "--objects", fmt.Sprint("--max-count=", recentCommits), "--filter=blob:limit="+largestBlob, "--missing=allow-any", h.commit, "--")
	if err != nil {
		return err
	}
	var ids []string
	commits := map[string]bool{}
	for line := range strings.SplitSeq(strings.TrimSuffix(recent, "\n"), "\n") {
		id, _, hasPath := strings.Cut(line, " ")
		if ids = append(ids, id); !hasPath {
			commits[id] = true
		}
	}
	if len(commits) == recentCommits {
		all, err := h.git("rev-list", h.commit, "--")
		if err != nil {
			return err
		}
		for id := range strings.FieldsSeq(all) {
			ids, commits[id] = append(ids, id), true
		}
	}
	tags, err := h.repo.original().listRefs(context.Background(), "refs/tags/")
	if err != nil {
		return err
	}
	var refs, shallow strings.Builder
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		if commit, objects, _ := h.repo.peel(plumbing.NewHash(tags[name])); commits[commit] { // a tag may be of a blob
			ids = append(ids, objects...)
			fmt.Fprintln(&refs, tags[name], name)
		}
	}
	for id := range strings.FieldsSeq(h.repo.emptyRepoFiles()["shallow"]) {
		if commits[id] {
			fmt.Fprintln(&shallow, id)
		}
	}
	if h.files, err = h.pack(strings.Join(ids, "\n") + "\n"); err != nil {
		return err
	}
	for name, content := range map[string]string{"packed-refs": refs.String(), "shallow": shallow.String()} {
		if content != "" {
			h.files[name] = content
		}
	}
	return nil
}

// pack writes the objects that Git is told on its input, and returns the two files as history.files has them.
func (h *history) pack(stdin string, flags ...string) (map[string]string, error) {
	// Git makes a pack in its objects folder and then renames it, which fails across disks. So that folder is ours.
	call := localCall{stdin: stdin, objects: h.dir.Path, settings: []string{"pack.writeReverseIndex=false", "pack.packSizeLimit=0"}}
	// The packs stay out of that folder's pack/, where Git would take them for a source.
	args := slices.Concat([]string{"pack-objects", "--quiet", "--window=0", "--compression=1", "--delta-base-offset"}, flags, []string{filepath.Join(h.dir.Path, "pack")})
	name, err := h.repo.localGit(context.Background(), call, args...)
	stem := "objects/pack/pack-" + strings.TrimSpace(name)
	return map[string]string{stem + ".pack": "", stem + ".idx": ""}, err
}

// headOf returns the commit that a checkout of the snapshot is at. Files that no commit has yet get one, so that the
// checks see the same as in a clone of the finished branch.
func (h *history) headOf(files *Snapshot) (headPack, error) {
	key := [2]string{files.commit, files.Hash()}
	if known, ok := h.heads[key]; ok {
		return known, nil
	}
	commit, err := h.commitOf(files)
	if err != nil || commit == h.commit {
		return headPack{commit: commit}, err
	}
	revisions := commit + "\n"
	if h.commit != "" {
		revisions += "^" + h.commit + "\n"
	}
	if err := h.repo.objects.Restore(); err != nil {
		return headPack{}, err
	}
	pack, err := h.pack(revisions, "--revs")
	if err == nil {
		h.heads[key] = headPack{commit, pack}
	}
	return h.heads[key], err
}

func (h *history) commitOf(files *Snapshot) (string, error) {
	by := object.Signature{Name: defaultName, Email: defaultEmail, When: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	commit, before := &object.Commit{TreeHash: files.id, Message: "Change under test\n"}, emptyTree
	if files.commit != "" {
		parent, err := h.repo.readCommit(files.commit)
		if err != nil {
			return "", err
		}
		before, by.When, commit.ParentHashes = parent.TreeHash, parent.Committer.When.Add(time.Second), []plumbing.Hash{parent.Hash}
	}
	if before == files.id {
		return files.commit, nil
	}
	commit.Author, commit.Committer = by, by
	stored, err := h.repo.storeCommit(commit)
	return stored, cmp.Or(err, h.repo.requireTree(files.id))
}

func (h *history) packFile(name string) string { return filepath.Join(h.dir.Path, filepath.Base(name)) }

func (h *history) remove() error {
	if h == nil {
		return nil
	}
	return h.dir.Remove()
}
