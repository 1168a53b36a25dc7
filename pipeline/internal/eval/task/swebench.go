package task

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
)

// issue is one line of SWE-bench. Its lists of tests are not read: each data set names tests in its own way, and
// running them tells the same.
type issue struct {
	ID        string `json:"instance_id"`
	Repo      string `json:"repo"`
	Base      string `json:"base_commit"`
	Statement string `json:"problem_statement"`
	Patch     string `json:"patch"`
	TestPatch string `json:"test_patch"`
}

var plainID = lazy.MustCompile(`^\w[\w.+-]{0,149}$`)

func (f *File) issues(lines []line) (tasks []Task, err error) {
	seen := map[string]bool{}
	for _, l := range lines {
		var is issue
		switch err := json.Unmarshal(l.json, &is); {
		case err != nil:
			return nil, fmt.Errorf("line %d: %w; %s", l.number, err, formats)
		case is.ID == "" || is.Base == "" || strings.TrimSpace(is.Statement) == "":
			return nil, fmt.Errorf("line %d needs instance_id, base_commit and problem_statement; %s", l.number, formats)
		case !plainID.MatchString(is.ID):
			return nil, fmt.Errorf("line %d: instance_id names a folder, so write it with letters, digits and _.+- only", l.number)
		case seen[is.ID]:
			return nil, fmt.Errorf("line %d: %s is there twice", l.number, is.ID)
		}
		seen[is.ID] = true
		tasks = append(tasks, f.fromIssue(is))
	}
	return tasks, nil
}

func (f *File) fromIssue(is issue) Task {
	t := Task{ID: is.ID, Request: strings.TrimSpace(text.Clean(is.Statement))}
	if is.Patch == "" || is.TestPatch == "" {
		t.Skip = "it needs a patch and a test_patch, to find the tests that decide"
		return t
	}
	if t.Repo, t.Base = f.cloneWith(is); t.Repo == nil {
		t.Skip = fmt.Sprintf("no clone has its base %s: clone %s to %s", record.Short(is.Base), is.Repo, filepath.Join(f.Clones, is.Repo))
		return t
	}
	base, err := t.Repo.Snapshot(t.Base)
	if err == nil {
		t.Fix, err = applied(base, is.Patch)
	}
	if err == nil {
		t.Tests, err = applied(base, is.TestPatch)
	}
	if err != nil {
		t.Skip = "its patches do not apply to its base: " + err.Error()
	}
	return t
}

// cloneWith finds the repository that has an issue's base.
func (f *File) cloneWith(is issue) (*gitops.Repo, string) {
	for _, folder := range []string{is.Repo, strings.ReplaceAll(is.Repo, "/", "__"), path.Base(is.Repo), "."} {
		if !filepath.IsLocal(folder) {
			continue
		}
		if _, tried := f.repos[folder]; !tried {
			f.repos[folder], _ = gitops.Open(filepath.Join(f.Clones, folder)) // most of these folders do not exist
		}
		if repo := f.repos[folder]; repo != nil {
			if base, _, _ := repo.Resolve(is.Base); base != "" {
				return repo, base
			}
		}
	}
	return nil, ""
}

// applied returns the changes that a patch makes to a tree.
func applied(tree repofs.Tree, patch string) (changes []repofs.Change, err error) {
	files, _, err := gitdiff.Parse(strings.NewReader(strings.TrimSuffix(patch, "\n") + "\n"))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		var old []byte
		if !file.IsNew {
			if old, err = tree.Read(file.OldName); err != nil {
				return nil, err
			}
		}
		if file.IsDelete || file.IsRename {
			changes = append(changes, repofs.Change{Path: file.OldName, Delete: true})
		}
		if file.IsDelete {
			continue
		}
		var content bytes.Buffer
		if err := gitdiff.Apply(&content, bytes.NewReader(old), file); err != nil {
			return nil, fmt.Errorf("%s: %w", file.NewName, err)
		}
		changes = append(changes, repofs.Change{Path: file.NewName, Data: content.Bytes(), Mode: repofs.Mode(file.NewMode)})
	}
	return changes, nil
}
