package gitops

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pullwright/pullwright/gitops/internal/objects"
)

const (
	dotGit        = ".git"
	scratchBranch = branchPrefix + "pullwright"
)

// syncGit makes the .git of one checkout. Whatever a program did to it is undone, as with any other file.
func (s *Scratch) syncGit(dir *os.Root, part *checkout) (err error) {
	if !part.history.covers(part.files.commit) {
		_ = part.history.remove() // the next command tries again
		if part.history, err = part.files.repo.newHistory(part.files.commit); err != nil {
			return err
		}
	}
	head, err := part.history.headOf(part.files)
	if err != nil {
		return err
	}
	files := map[string]string{
		"HEAD": "ref: " + scratchBranch + "\n", "config": part.files.repo.scratchConfig(), "info/exclude": s.keptPatterns(part.prefix),
		"refs/.keep": "\n", "objects/info/packs": "\n", // Git wants these two folders
	}
	if head.commit != "" {
		files[scratchBranch] = head.commit + "\n"
	}
	if files["index"], err = s.index(part); err != nil {
		return err
	}
	maps.Copy(files, part.history.files)
	maps.Copy(files, head.files)
	return s.syncGitFolder(dir, dotGit, part.prefix+dotGit, files, part.history)
}

// scratchConfig has Git go by a file's size and time, as the index holds no more of it.
func (r *Repo) scratchConfig() string {
	config := "[gc]\n\tauto = 0\n[core]\n\trepositoryformatversion = 0\n\tcheckStat = minimal\n\ttrustctime = false\n"
	settings, _ := r.lineEndSettings()
	for _, setting := range settings {
		config += "\t" + strings.TrimPrefix(setting, "core.") + "\n"
	}
	return config
}

var patternEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?")

// keptPatterns keep installed dependencies out of `git status`, also where they are links, which "node_modules/" does not match.
func (s *Scratch) keptPatterns(prefix string) string {
	var patterns strings.Builder
	patterns.WriteString("\n")
	for _, path := range slices.Sorted(maps.Keys(s.kept)) {
		if inside, ok := strings.CutPrefix(path, prefix); ok {
			fmt.Fprintf(&patterns, "/%s\n", patternEscapes.Replace(inside))
		}
	}
	return patterns.String()
}

func (s *Scratch) index(part *checkout) (string, error) {
	x := &index.Index{Version: 2, Entries: make([]*index.Entry, len(part.entries))}
	for i, entry := range part.entries {
		e := &index.Entry{Name: entry.Name, Hash: entry.Hash, Mode: entry.Mode}
		if stamp := s.files[part.prefix+entry.Name].stamp; entry.Mode != filemode.Submodule {
			e.ModifiedAt, e.Size = time.Unix(0, stamp.modified), uint32(stamp.size)
		}
		if s.fromLFS[part.prefix+entry.Name] { // with no LFS filter, Git would take it for modified
			e.SkipWorktree, x.Version = true, 3
		}
		x.Entries[i] = e
	}
	var encoded bytes.Buffer
	err := index.NewEncoder(&encoded).Encode(x)
	return encoded.String(), err
}

// syncGitFolder makes a folder hold exactly files, which are as history.files has them.
func (s *Scratch) syncGitFolder(parent *os.Root, name, path string, files map[string]string, h *history) error {
	return inFolder(parent, name, func(dir *os.Root) error {
		present, err := list(dir)
		folders := map[string]map[string]string{}
		for name, content := range files {
			if folder, rest, deeper := strings.Cut(name, "/"); !deeper {
				err = errors.Join(err, s.syncGitFile(dir, name, path+"/"+name, content, present, h))
			} else if folders[folder] == nil {
				folders[folder] = map[string]string{rest: content}
			} else {
				folders[folder][rest] = content
			}
		}
		for name, inside := range folders {
			err = errors.Join(err, s.syncGitFolder(dir, name, path+"/"+name, inside, h))
		}
		for name := range present {
			if _, wanted := files[name]; !wanted && folders[name] == nil {
				err = errors.Join(err, removeAll(dir, name))
			}
		}
		return err
	})
}

func (s *Scratch) syncGitFile(dir *os.Root, name, path, content string, present map[string]os.FileInfo, h *history) error {
	entry := object.TreeEntry{Mode: filemode.Regular, Hash: plumbing.ComputeHash(plumbing.BlobObject, []byte(content))}
	if info := present[name]; info != nil && s.files[path] == (written{entry.Hash, entry.Mode, stampOf(info)}) {
		return nil
	} else if info != nil {
		if err := removeAll(dir, name); err != nil {
			return err
		}
	}
	fill := objects.CopyOf(h.packFile(name))
	if content != "" {
		fill = func(w io.Writer) error { _, err := io.WriteString(w, content); return err }
	}
	return s.write(dir, name, path, entry, time.Now().UnixNano(), fill)
}
