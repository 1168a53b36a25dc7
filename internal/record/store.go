package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
)

// A record is stored as a chain of commits under its ref: a small run.json, with every model reply and long text in
// a file of its own, so that Git stores each of them once.

const (
	mainFile = "run.json"
	// blobKey marks an object that stands for the text in the file that it names.
	blobKey = "$blob"
	// inlineBytes is the most that one value may take up in run.json.
	inlineBytes = 400
)

// Save brings the record's verdict up to date, and adds one commit to the run's ref, if that is still at previous.
// keep stays reachable from it.
func Save(repo *gitops.Repo, record *Record, previous string, keep []string, step string) (string, error) {
	record.Decide()
	var document any
	if err := convert(withoutLocal(repo, record), &document); err != nil {
		return "", err
	}
	files := map[string][]byte{}
	main, err := json.MarshalIndent(split("", document, files), "", " ")
	if err != nil {
		return "", err
	}
	files[mainFile] = append(main, '\n')
	return repo.SaveRun(record.RunID, previous, files, keep, step)
}

// Load reads a run's record.
func Load(repo *gitops.Repo, id string) (*Record, error) {
	record, _, err := LoadWithCommit(repo, id)
	return record, err
}

// LoadWithCommit also returns the commit that holds the record, which the next Save needs.
func LoadWithCommit(repo *gitops.Repo, id string) (*Record, string, error) {
	commit, files, err := repo.LoadRun(id)
	if err != nil {
		return nil, "", err
	}
	record, err := decode(repo, files)
	if err == nil && record.RunID != id {
		err = fmt.Errorf("it belongs to the run %q", record.RunID)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot read the record of run %s: %w", id, err)
	}
	return record, commit, nil
}

// LoadAt reads the record that a commit holds.
func LoadAt(repo *gitops.Repo, commit string) (*Record, error) {
	files, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	return decode(repo, files)
}

func decode(repo *gitops.Repo, files repofs.Tree) (*Record, error) {
	main, err := files.Read(mainFile)
	if err != nil {
		return nil, err
	}
	var document map[string]any
	if err := unmarshal(main, &document); err != nil {
		return nil, err
	}
	if version := fmt.Sprint(document["schema_version"]); version != fmt.Sprint(SchemaVersion) {
		return nil, fmt.Errorf("its schema_version is %s and this Pullwright reads %d; update Pullwright", version, SchemaVersion)
	}
	whole, err := join(document, files)
	if err != nil {
		return nil, err
	}
	var record Record
	if err := convert(whole, &record); err != nil {
		return nil, err
	}
	if len(record.Planning) == 0 {
		return nil, fmt.Errorf("%s has no planning", mainFile)
	}
	if record.Verdict == "" { // it has not finished, or was stored before records had one
		record.Decide()
	}
	return withLocal(repo, &record), nil
}

func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return unmarshal(data, to)
}

func unmarshal(data []byte, to any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(to)
}

// split moves long strings out of value and into files.
func split(key string, value any, files map[string][]byte) any {
	switch v := value.(type) {
	case map[string]any:
		for k, item := range v {
			v[k] = split(k, item, files)
		}
	case []any:
		for i, item := range v {
			v[i] = split("", item, files)
		}
	case string:
		if key == "reply" || len(v) > inlineBytes {
			sum := sha256.Sum256([]byte(v))
			name := fmt.Sprintf("blobs/%x", sum[:12])
			files[name] = []byte(v)
			return map[string]any{blobKey: name}
		}
	}
	return value
}

// join undoes split.
func join(value any, files repofs.Tree) (any, error) {
	var err error
	switch v := value.(type) {
	case map[string]any:
		if name, ok := v[blobKey].(string); ok {
			data, err := files.Read(name)
			return string(data), err
		}
		for k, item := range v {
			if v[k], err = join(item, files); err != nil {
				return nil, err
			}
		}
	case []any:
		if slices.Contains(v, nil) {
			return nil, fmt.Errorf("%s has a null in a list", mainFile)
		}
		for i, item := range v {
			if v[i], err = join(item, files); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}
