package suite

import (
	"context"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
)

const filesPlaceholder = "{files}"

// TakesFiles reports whether a formatter's command is to be given the files to work on.
func TakesFiles(command string) bool {
	return strings.Contains(command, filesPlaceholder) || strings.HasSuffix(command, " --files")
}

// Fix runs a formatter or a generator at the root of the scratch checkout, which must hold tree.
func (s *Suite) Fix(ctx context.Context, tree repofs.Tree, command string, files []string) (Step, error) {
	repo, err := detect(tree, s.cfg)
	if err != nil {
		return Step{}, err
	}
	if !hasShell() {
		return Step{Skipped: "sh is not installed"}, nil
	}
	script := "unset GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY\n"
	if TakesFiles(command) {
		script += "set --"
		for _, file := range files {
			if strings.HasPrefix(file, "-") || strings.HasPrefix(file, "@") { // an option, or a file of them
				file = "./" + file
			}
			script += " " + quote(file)
		}
		if script += "\n"; !strings.Contains(command, filesPlaceholder) {
			command += " " + filesPlaceholder
		}
	}
	command = strings.NewReplacer(`"`+filesPlaceholder+`"`, `"$@"`, filesPlaceholder, `"$@"`).Replace(command)
	step, _, err := s.perform(ctx, repo, Scope{}, check{kind: "fix", dir: ".", command: script + command, run: runShell})
	return step, err
}
