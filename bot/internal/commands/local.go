package commands

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pullwright/pullwright/internal/home"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline"
)

const localVersion = 1

// localState is what the user told a run on this machine: its flags, variables and library rules. It is a plain
// file beside the report and never pushed, so a fetched record cannot choose a command or a package.
type localState struct {
	SchemaVersion int                `json:"schema_version"`
	Variables     config.Overrides   `json:"variables,omitempty"`
	Flags         config.Overrides   `json:"flags,omitempty"`
	Libraries     settings.Libraries `json:"libraries,omitzero"`
	// Fetched is set for a run that another clone began.
	Fetched bool `json:"fetched,omitempty"`
}

func localPath(repo *gitops.Repo, id string) string {
	return filepath.Join(filepath.Dir(pipeline.ReportPath(repo, id)), "local.json")
}

// loadSaved loads a run's saved flags, and refuses a fetched run whose base is not in local history. A record from
// elsewhere may bring any commit with it, and that commit's config could name any command.
func loadSaved(repo *gitops.Repo, rec *record.Record) (*localState, error) {
	if _, err := os.Stat(localPath(repo, rec.RunID)); err == nil {
		return loadLocal(repo, rec.RunID)
	}
	bases := []string{rec.Base}
	for _, rewrite := range rec.Rewrites {
		bases = append(bases, rewrite.OldBase, rewrite.NewBase)
	}
	for _, base := range bases {
		holds := func(ref string) bool {
			tip, _, _ := repo.Resolve(ref) // a ref that is absent holds nothing
			is, _ := repo.IsAncestor(base, tip)
			return is
		}
		if base != "" && !slices.ContainsFunc([]string{"", "refs/heads/" + rec.BaseName, "refs/remotes/origin/HEAD"}, holds) {
			return nil, fmt.Errorf("run %s comes from another clone, and its base %s is not in the history of HEAD, so the config there is not trusted: "+
				"pull or check out the branch that it started from", rec.RunID, record.Short(base))
		}
	}
	return &localState{Fetched: true}, nil
}

func loadLocal(repo *gitops.Repo, id string) (*localState, error) {
	local := &localState{}
	data, err := os.ReadFile(localPath(repo, id))
	if errors.Is(err, fs.ErrNotExist) {
		return local, nil
	}
	if err == nil {
		err = json.Unmarshal(data, local)
	}
	if err == nil && local.SchemaVersion != localVersion {
		err = fmt.Errorf("its schema_version is %d", local.SchemaVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (%w): update Pullwright, or delete the file and pass the run's flags again", localPath(repo, id), err)
	}
	return local, nil
}

// settings lays today's variables and flags over the saved ones, and all of them over the files.
func (l *localState) settings(repoFiles []config.File, flags config.Overrides) (settings.Settings, error) {
	s, err := config.Load(repoFiles)
	if err != nil {
		return s, err
	}
	l.Variables, l.Flags = overlay(l.Variables, config.Environment()), overlay(l.Flags, flags)
	if err := config.Apply(&s, l.Variables, config.Variable); err != nil {
		return s, err
	}
	if err := config.Apply(&s, l.Flags, func(string) string { return "wrong flag" }); err != nil {
		return s, usageError{err}
	}
	s.Libraries.Required = append(s.Libraries.Required, l.Libraries.Required...)
	s.Libraries.Prohibited = append(s.Libraries.Prohibited, l.Libraries.Prohibited...)
	for _, paths := range [][]string{s.Skills, s.Sandbox.Read, s.KnownIssues.Files} {
		for i := range paths {
			if paths[i], err = absolute(paths[i]); err != nil {
				return s, err
			}
		}
	}
	// A resumed run may start in another folder.
	for _, overrides := range []config.Overrides{l.Variables, l.Flags} {
		if _, ok := overrides["skills"]; ok {
			overrides["skills"] = s.Skills
		}
		if _, ok := overrides["known_issues.files"]; ok {
			overrides["known_issues.files"] = s.KnownIssues.Files
		}
	}
	return s, nil
}

func overlay(under, over config.Overrides) config.Overrides {
	merged := config.Overrides{}
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}

func absolute(path string) (string, error) {
	path, err := home.Expand(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// saveOnce returns a reader of events that writes the state as soon as the run has an id.
func (l *localState) saveOnce(repo *gitops.Repo, next func(event.Event)) func(event.Event) {
	done := false
	return func(e event.Event) {
		id := ""
		switch e := e.(type) {
		case event.Begun:
			id = e.RunID
		case event.Saved:
			id = e.Record.RunID
		}
		if id != "" && !done {
			done = true
			if err := l.save(localPath(repo, id)); err != nil {
				next(event.Notice{Text: fmt.Sprintf("The run's flags could not be saved (%v): pass them again when you resume.", err)})
			}
		}
		next(e)
	}
}

func (l *localState) save(path string) error {
	data, err := json.MarshalIndent(localState{localVersion, l.Variables.Lasting(), l.Flags.Lasting(), l.Libraries, l.Fetched}, "", " ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
