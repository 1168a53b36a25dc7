package main

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
)

// copies writes a stream for git fast-import: one commit on the branch main, with count copies of a
// repository's files. Each copy's files end in a line of their own, so that copies share no blob.
func copies(count, dir string, out io.Writer) error {
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 {
		return errUsage
	}
	repo, err := gitops.Open(dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	tree, err := snapshot(repo, "HEAD")
	if err != nil {
		return err
	}
	entries, err := tree.Files()
	if err != nil {
		return err
	}
	w := bufio.NewWriter(out)
	fmt.Fprint(w, "commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n")
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for i := range n {
		for _, entry := range entries {
			if entry.Mode == repofs.Submodule {
				continue
			}
			data, err := tree.Read(entry.Path)
			if err != nil {
				return err
			}
			mark := fmt.Sprintf("\n// copy %d\n", i)
			fmt.Fprintf(w, "M %o inline \"copy%d/%s\"\ndata %d\n%s%s", entry.Mode, i, quote.Replace(entry.Path), len(data)+len(mark), data, mark)
		}
	}
	return w.Flush()
}
