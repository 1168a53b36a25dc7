package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/pipeline/internal/locate"
)

const sampleRequest = `HTTP client keeps a dead connection after a timeout
When the server stops answering in the middle of a response body, the request fails with
"context deadline exceeded", but the connection goes back into the idle pool. The next request
picks it up and hangs until the read timeout. Setting MaxIdleConns to zero avoids it.
The connection should be closed, and the retry should dial a new one.`

// speed ranks once, from opening the repository on, so that the process's peak memory is that of one call.
// The run is cold or cached according to what the cache folder holds.
func speed(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("speed", flag.ExitOnError)
	base := flags.String("base", "HEAD", "the commit to read")
	request := flags.String("m", sampleRequest, "the request")
	profile := flags.String("cpuprofile", "", "write a CPU profile to this file")
	if err := flags.Parse(args); err != nil || flags.NArg() != 2 {
		return errUsage
	}
	if *profile != "" {
		f, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	start := time.Now()
	repo, err := gitops.Open(flags.Arg(0))
	if err != nil {
		return err
	}
	defer repo.Close()
	tree, err := snapshot(repo, *base)
	if err != nil {
		return err
	}
	matches, err := locate.Rank(ctx, tree, *request, flags.Arg(1), 5)
	if err != nil {
		return err
	}
	elapsed := time.Since(start)
	entries, err := tree.Files()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d files: %.2f s, %s\n", len(entries), elapsed.Seconds(), usage())
	for _, m := range matches {
		fmt.Fprintf(out, "  %.2f %s (%s)\n", m.Score, m.Path, strings.Join(m.Reasons, "; "))
	}
	return nil
}
