// Command bench measures how well and how fast locate ranks files. See docs/figures.md.
//
//	bench accuracy [-v] CLONES DATA.jsonl...
//	bench speed [-base REF] [-m TEXT] REPOSITORY CACHE
//	bench copies N REPOSITORY | git fast-import
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/pullwright/pullwright/gitops"
)

var errUsage = errors.New(`usage:
  bench accuracy [-v] CLONES DATA.jsonl...
  bench speed [-base REF] [-m TEXT] REPOSITORY CACHE
  bench copies N REPOSITORY | git fast-import`)

func main() {
	err := errUsage
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == "accuracy":
		err = accuracy(context.Background(), args[1:], os.Stdout)
	case len(args) > 0 && args[0] == "speed":
		err = speed(context.Background(), args[1:], os.Stdout)
	case len(args) == 3 && args[0] == "copies":
		err = copies(args[1], args[2], os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func snapshot(repo *gitops.Repo, ref string) (*gitops.Snapshot, error) {
	commit, _, err := repo.Resolve(ref)
	if err != nil {
		return nil, err
	}
	return repo.Snapshot(commit)
}
