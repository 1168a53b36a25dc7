// Package skilldirs names the folders in which skills are found. What they hold is not the project's own code.
package skilldirs

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
)

// Own is the folder for skills that are for Pullwright alone.
const Own = ".pullwright/skills"

// The usual folders of the Agent Skills format, and Own. Of two skills with one id, the later folder's wins.
var (
	Home       = []string{".copilot/skills", ".claude/skills", ".agents/skills", Own}
	Repository = []string{".github/skills", ".claude/skills", ".agents/skills", Own}
)

// Holds reports whether a path of a repository is one of its skills folders, or inside one. Case is ignored, as many disks do.
func Holds(name string) bool {
	return strings.HasPrefix(name, ".") && slices.ContainsFunc(Repository, func(dir string) bool {
		return strings.HasPrefix(strings.ToLower(name)+"/", dir+"/")
	})
}

// Without returns a tree's files but for those of its skills. It does not change files.
func Without(files []repofs.Entry) []repofs.Entry {
	held := func(e repofs.Entry) bool { return Holds(e.Path) }
	if !slices.ContainsFunc(files, held) {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), held)
}
