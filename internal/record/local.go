package record

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/pullwright/pullwright/gitops"
)

// A record may be pushed, so a text that came from the user's machine stays there, in a file that is named by its hash.
// The stored record has "sha256:" and that hash in its place. Loading puts the text back where the file is.

var hashed = regexp.MustCompile(`^sha256:([0-9a-f]{64})$`)

// Dir is where a run's plain files are. They are never pushed.
func Dir(repo *gitops.Repo, id string) string {
	return filepath.Join(repo.StateDir(), "runs", id)
}

func localFile(repo *gitops.Repo, id, hash string) string {
	return filepath.Join(Dir(repo, filepath.Base(id)), "private", hash)
}

func hashOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// KeepLocal keeps texts out of every later save of a run's record.
func KeepLocal(repo *gitops.Repo, id string, texts []string) error {
	for _, text := range texts {
		path := localFile(repo, id, hashOf(text))
		if info, err := os.Stat(path); text == "" || hashed.MatchString(text) || err == nil && info.Size() == int64(len(text)) {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// replaceLocal returns a record in which replace has had each field that may hold such a text. The record itself is not changed.
func replaceLocal(record *Record, replace func(string) string) *Record {
	c := *record
	c.Settings.Notes, c.Shortlists, c.Lookups = replace(c.Settings.Notes), slices.Clone(c.Shortlists), slices.Clone(c.Lookups)
	for i := range c.Shortlists {
		offers := slices.Clone(c.Shortlists[i].Skills)
		for k, offer := range offers {
			if !record.UsesSkill(offer.ID) {
				offers[k].ID = replace(offer.ID)
			}
		}
		c.Shortlists[i].Skills = offers
	}
	for i, original := range c.Lookups {
		lookup := *original
		lookup.Query, lookup.Text, lookup.Sources = replace(lookup.Query), replace(lookup.Text), slices.Clone(lookup.Sources)
		for k, source := range lookup.Sources {
			lookup.Sources[k] = replace(source)
		}
		c.Lookups[i] = &lookup
	}
	return &c
}

func withoutLocal(repo *gitops.Repo, record *Record) *Record {
	return replaceLocal(record, func(text string) string {
		if _, err := os.Stat(localFile(repo, record.RunID, hashOf(text))); err != nil {
			return text
		}
		return "sha256:" + hashOf(text)
	})
}

func withLocal(repo *gitops.Repo, record *Record) *Record {
	return replaceLocal(record, func(text string) string {
		if match := hashed.FindStringSubmatch(text); match != nil {
			if data, err := os.ReadFile(localFile(repo, record.RunID, match[1])); err == nil && hashOf(string(data)) == match[1] {
				return string(data)
			}
		}
		return text
	})
}
