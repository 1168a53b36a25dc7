package task

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/text"
)

// mostFileBytes is four times the whole of SWE-bench's test set.
const mostFileBytes = 256 << 20

var errTooLarge = errors.New("it is over the limit of 256 MiB, so split it")

const formats = "give SWE-bench or HumanEvalPack as JSON Lines, with one task on each line"

// File reads tasks from JSON Lines. Close it when the tasks are no longer needed.
type File struct {
	// Clones is the repository of SWE-bench's tasks, or a folder that has their repositories.
	Clones string
	// Scratch is an empty folder, for the repository that holds HumanEvalPack's problems.
	Scratch string
	// Mode and Part are for HumanEvalPack.
	Mode, Part string

	repos map[string]*gitops.Repo
}

// line is one line of a file, as its number and its JSON.
type line struct {
	number int
	json   []byte
}

// Read returns the tasks of the file at path.
func (f *File) Read(ctx context.Context, path string) ([]Task, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", path, err, formats)
	}
	f.repos = map[string]*gitops.Repo{}
	var first problem
	var tasks []Task
	if _ = json.Unmarshal(lines[0].json, &first); first.TaskID != "" { // a line that is no JSON is reported below
		tasks, err = f.functions(ctx, lines)
	} else if f.Mode != "" || f.Part != "" {
		err = errors.New("--mode and --part are for HumanEvalPack, and this is not")
	} else {
		tasks, err = f.issues(lines)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return tasks, nil
}

// Close releases the tasks' repositories.
func (f *File) Close() (err error) {
	for _, repo := range f.repos {
		if repo != nil {
			err = errors.Join(err, repo.Close())
		}
	}
	return err
}

func readLines(path string) (lines []line, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > mostFileBytes {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, mostFileBytes+1))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if len(data) > mostFileBytes {
		return nil, errTooLarge // a pipe has no size
	}
	content, ok := text.Decode(data)
	if !ok {
		return nil, errors.New("it is not text")
	}
	for i, raw := range strings.Split(content, "\n") {
		if raw = strings.TrimSpace(raw); raw != "" {
			lines = append(lines, line{i + 1, []byte(raw)})
		}
	}
	if len(lines) == 0 {
		return nil, errors.New("it is empty")
	}
	return lines, nil
}

// functions commits each problem's start to one new repository.
func (f *File) functions(ctx context.Context, lines []line) ([]Task, error) {
	tasks, err := humanEval(lines, cmp.Or(f.Mode, Write), cmp.Or(f.Part, All))
	if err != nil {
		return nil, err
	}
	repo, err := gitops.Init(filepath.Join(f.Scratch, "functions"))
	if err != nil {
		return nil, err
	}
	f.repos[""] = repo
	empty, err := repo.Snapshot("")
	if err != nil {
		return nil, err
	}
	for i, t := range tasks {
		start, err := empty.With(t.Function.Start.Changes())
		if err == nil {
			t.Base, err = repo.CommitAs(ctx, gitops.Author{Name: "Pullwright", Email: "eval@pullwright.invalid"}, start, "Start\n")
		}
		if err != nil {
			return nil, err
		}
		t.Repo, t.Fix, t.Tests = repo, t.Function.Solution.Changes(), t.Function.Hidden.Changes()
		tasks[i] = t
	}
	return tasks, nil
}
