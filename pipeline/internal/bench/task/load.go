package task

import (
	"fmt"
	"os"
)

// Load reads the tasks of one mode and part from a HumanEvalPack file.
func Load(source, mode, part string) ([]Task, error) {
	data, err := os.ReadFile(source)
	if err != nil {
		return nil, err
	}
	tasks, err := humanEval(string(data), mode, part)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return tasks, nil
}
