package result

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// version is that of every file in a results folder.
const version = 1

const setupName, taskName, drawsName = "setup", "task", "draws"

// Folder holds setup.json, and a folder SUITE/ID for each task. That has task.json, and for each agent
// NAME.json and a folder NAME with what the attempt left. Several processes may use it at once.
type Folder string

// Setup is what all results of a folder share.
type Setup struct {
	Model string `json:"model"`
	meter.Limits
}

func (s Setup) String() string {
	return fmt.Sprintf("%s, a context of %d tokens and replies of up to %d", s.Model, s.Context, s.Reply)
}

// Row is all that is saved of one task.
type Row struct {
	Task    task.Info
	Results []Result
	Draws   []Draws
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Claim marks a new folder with the setup, and refuses one that has another.
func (f Folder) Claim(ctx context.Context, setup Setup) error {
	saved, err := first(ctx, filepath.Join(string(f), setupName), setup)
	if err == nil && saved != setup {
		return fmt.Errorf("%s holds results for %s, not for %s: choose another --results folder", f, saved, setup)
	}
	return err
}

// Enter notes a task, and refuses one whose name another task has here.
func (f Folder) Enter(ctx context.Context, t task.Info) error {
	saved, err := first(ctx, f.Path(t, taskName), t)
	if err == nil && saved != t {
		return fmt.Errorf("%s holds results for %s from another task file: choose another --results folder", f, t)
	}
	return err
}

// first saves value unless one is saved already, and returns the one that holds.
func first[T any](ctx context.Context, path string, value T) (T, error) {
	unlock, err := lock(ctx, path)
	if err != nil {
		return value, err
	}
	defer unlock()
	if saved, found, err := read[T](path); found || err != nil {
		return saved, err
	}
	return value, write(path, value)
}

// Path is the folder for an agent's attempt at a task.
func (f Folder) Path(t task.Info, name string) string {
	return filepath.Join(string(f), t.Suite, t.ID, name)
}

// Lock waits until no other process works on this task as this agent.
func (f Folder) Lock(ctx context.Context, t task.Info, name string) (unlock func(), err error) {
	return lock(ctx, f.Path(t, name))
}

// Result reads an agent's result, if there is one.
func (f Folder) Result(t task.Info, agent string) (Result, bool, error) {
	return read[Result](f.Path(t, agent))
}

// Save writes a result, whole or not at all.
func (f Folder) Save(t task.Info, r Result) error { return write(f.Path(t, r.Agent), r) }

// DrawsName stands for an agent's name in Path and Lock.
func DrawsName(variant string) string { return Named(drawsName, variant) }

// Draws reads the draws so far.
func (f Folder) Draws(t task.Info, variant string) (Draws, error) {
	draws, _, err := read[Draws](f.Path(t, DrawsName(variant)))
	draws.Variant = variant
	return draws, err
}

// SaveDraws writes the draws, whole or not at all.
func (f Folder) SaveDraws(t task.Info, d Draws) error {
	return write(f.Path(t, DrawsName(d.Variant)), d)
}

// Read returns everything, by suite and in the tasks' order.
func (f Folder) Read() (Setup, []Row, error) {
	setup, found, err := read[Setup](filepath.Join(string(f), setupName))
	if err != nil || !found {
		return setup, nil, cmp.Or(err, fmt.Errorf("%s holds no results: run some agents first", f))
	}
	files, err := fs.Glob(os.DirFS(string(f)), "*/*/"+taskName+".json")
	if err != nil {
		return setup, nil, err
	}
	rows := make([]Row, len(files))
	for i, file := range files {
		if rows[i], err = readRow(filepath.Dir(filepath.Join(string(f), file))); err != nil {
			return setup, nil, err
		}
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Task.Suite, b.Task.Suite), cmp.Compare(a.Task.Rank, b.Task.Rank))
	})
	return setup, rows, nil
}

func readRow(dir string) (row Row, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		switch path := filepath.Join(dir, name); {
		case !ok:
		case name == taskName:
			row.Task, _, err = read[task.Info](path)
		case strings.HasPrefix(name, drawsName):
			var draws Draws
			draws, _, err = read[Draws](path)
			row.Draws = append(row.Draws, draws)
		default:
			var r Result
			r, _, err = read[Result](path)
			row.Results = append(row.Results, r)
		}
		if err != nil {
			break
		}
	}
	return row, err
}

func lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	held := flock.New(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock"))
	if _, err := held.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { held.Close() }, nil
}

func read[T any](path string) (value T, found bool, err error) {
	data, err := os.ReadFile(path + ".json")
	if errors.Is(err, fs.ErrNotExist) {
		return value, false, nil
	} else if err != nil {
		return value, false, err
	}
	var saved envelope[T]
	if err := json.Unmarshal(data, &saved); saved.Version > version {
		return value, false, fmt.Errorf("%s.json has format %d, and this build reads %d: use a newer build", path, saved.Version, version)
	} else if err != nil || saved.Version != version {
		return value, false, fmt.Errorf("%s.json is damaged, or not the benchmark's: remove it", path)
	}
	return saved.Data, true, nil
}

// write needs the lock of path.
func write[T any](path string, value T) error {
	data, err := json.MarshalIndent(envelope[T]{version, value}, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	_, err = file.Write(append(data, '\n'))
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path+".json")
}
