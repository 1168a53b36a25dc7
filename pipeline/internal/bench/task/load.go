package task

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/pullwright/pullwright/internal/text"
)

const sources = `give a HumanEvalPack file, a folder of .txtar tasks, or "project"`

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
		return nil, fmt.Errorf("%w; %s", readErr, sources)
	} else if lines, ok := text.Decode(data); !ok {
		err = errors.New("it is not text; save it as JSON Lines in UTF-8, a problem on each line")
	} else {
		tasks, err = humanEval(lines, mode, part)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return tasks, nil
}
