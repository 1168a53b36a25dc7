package eval

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/pullwright/pullwright/internal/lazy"
)

// This file reads and writes the results folder.

const (
	formatVersion = 1

	resultFile = "result.json"
	reportFile = "report.md"
	diffFile   = "change.diff"
)

// saved is a file of the results folder. Its key stands for all that its data depends on.
type saved[T any] struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
	Data    T      `json:"data"`
}

func keyOf(parts ...any) string {
	data, _ := json.Marshal(parts) // strings and settings
	return fmt.Sprintf("%x", sha256.Sum256(data))[:16]
}

var notInName = lazy.MustCompile(`[^A-Za-z0-9.=]+`)

// folderName is a contender's name, fit for a folder. The hash keeps apart names that differ only in other characters.
func folderName(name string) string {
	return fmt.Sprintf("%.80s-%.4s", notInName.ReplaceAllString(name, "-"), keyOf(name))
}

func lockFolder(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w; name another folder with --results", err)
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if got, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("%w; name another folder with --results", err)
	} else if !got {
		return nil, fmt.Errorf("another evaluation is using %s: wait for it, or name another folder with --results", dir)
	}
	return func() { _ = lock.Close() }, nil
}

// readSaved reports false if there is no such file, or if it was saved under another key.
func readSaved[T any](path, key string) (value T, found bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, false, nil
	} else if err != nil {
		return value, false, err
	}
	var file saved[T]
	if err := json.Unmarshal(data, &file); file.Version > formatVersion {
		return value, false, fmt.Errorf("%s has format %d, and this build reads %d: update Pullwright", path, file.Version, formatVersion)
	} else if err != nil {
		return value, false, fmt.Errorf("%s is damaged: delete it", path)
	}
	return file.Data, file.Key == key, nil
}

func save[T any](path, key string, value T) error {
	return writeJSON(path, saved[T]{formatVersion, key, value})
}

func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeWhole(path, append(data, '\n'))
}

// writeWhole writes all of a file or nothing.
func writeWhole(path string, data []byte) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path+".part", data, 0o644)); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}

// saveSummary writes summary.json, and each contender's diffs as predictions in SWE-bench's format.
func (e *Evaluation) saveSummary(summary *Summary) error {
	if len(summary.Results) == 0 {
		return nil
	}
	for _, c := range e.Contenders {
		var lines bytes.Buffer
		for _, r := range summary.of(c.Name) {
			patch, err := os.ReadFile(filepath.Join(r.Folder, diffFile))
			if err == nil {
				err = json.NewEncoder(&lines).Encode(map[string]string{"instance_id": r.ID, "model_name_or_path": c.Name, "model_patch": string(patch)})
			}
			if err != nil {
				return err
			}
		}
		if err := writeWhole(filepath.Join(e.Folder, folderName(c.Name), "predictions.jsonl"), lines.Bytes()); err != nil {
			return err
		}
	}
	return writeJSON(filepath.Join(e.Folder, "summary.json"), summary)
}
