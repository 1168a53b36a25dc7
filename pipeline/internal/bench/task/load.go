package task

import (
	"fmt"
	"io/fs"
	"os"
)

// Load reads the tasks of one mode and part from a HumanEvalPack file. If source is a folder, or the word Project
// for the ones that are built in, it reads all project tasks there.
func Load(source, mode, part string) (tasks []Task, err error) {
	if source == Project {
		folder, err := fs.Sub(builtIn, "projects")
		if err != nil {
			return nil, err
		}
		return projects(folder)
	}
	if info, statErr := os.Stat(source); statErr == nil && info.IsDir() {
		tasks, err = projects(os.DirFS(source))
	} else if data, readErr := os.ReadFile(source); readErr != nil {
		return nil, readErr
	} else {
		tasks, err = humanEval(string(data), mode, part)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return tasks, nil
}
