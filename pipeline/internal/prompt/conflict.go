package prompt

import (
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/text"
)

// Conflicts describes the task of merging a base into the branch. The files hold the branch's side of each hunk.
func Conflicts(base string, conflicts []gitops.Conflict) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%[1]s has moved on, and is being merged into this branch. All that merges by itself is in the code above. "+
		"At each place below both sides changed the same lines, and the file now holds only this branch's side. "+
		"Edit each so that it does what both sides meant. Keep every test of both sides as it is, and add nothing else. "+
		"Say in a sentence how you joined them. If this branch's side already does all that %[1]s meant, reply: DONE\n", base)
	side := func(lines string) string {
		if lines == "" {
			return "(nothing)"
		}
		return text.Fence("", strings.ReplaceAll(lines, "\r\n", "\n"))
	}
	for _, conflict := range conflicts {
		for _, hunk := range conflict.Hunks {
			fmt.Fprintf(&out, "\nConflict at %s:%d\nThe common ancestor had:\n%s\nThis branch has:\n%s\n%s has:\n%s\n",
				conflict.Path, hunk.Line, side(hunk.Ancestor), side(hunk.Ours), base, side(hunk.Theirs))
		}
	}
	return out.String()
}
