package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/pipeline/internal/locate"
)

// issue is one line of a data file.
type issue struct {
	ID      string   `json:"instance_id"`
	Repo    string   `json:"repo"`
	Commit  string   `json:"base_commit"`
	Request string   `json:"problem_statement"`
	Gold    []string `json:"gold_files"`
}

// part splits the cases by the hash of their id, so that weights can be chosen on one part and judged on the other.
func (c issue) part() string {
	if sha256.Sum256([]byte(c.ID))[0]%2 == 0 {
		return "tune"
	}
	return "check"
}

// outcome is how one case went.
type outcome struct {
	data, part string
	missing    bool
	// best is the rank, from 1, of the best-placed gold file; 0 if none is listed.
	best int
	// complete says that every gold file is in the top five.
	complete bool
}

func accuracy(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("accuracy", flag.ExitOnError)
	verbose := flags.Bool("v", false, "print each case's rank")
	if err := flags.Parse(args); err != nil || flags.NArg() < 2 {
		return errUsage
	}
	cache, err := os.MkdirTemp("", "locate-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	var outcomes []outcome
	var names []string
	for _, data := range flags.Args()[1:] {
		issues, err := readIssues(data)
		if err != nil {
			return err
		}
		names = append(names, filepath.Base(data))
		for _, c := range issues {
			o, err := try(ctx, c, flags.Arg(0), cache)
			if err != nil {
				return fmt.Errorf("%s: %w", c.ID, err)
			}
			if *verbose && !o.missing {
				fmt.Fprintln(out, c.ID, o.part, o.best)
			}
			o.data = filepath.Base(data)
			outcomes = append(outcomes, o)
		}
	}
	return report(out, names, outcomes)
}

func readIssues(path string) ([]issue, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var issues []issue
	for decoder := json.NewDecoder(f); decoder.More(); {
		var c issue
		if err := decoder.Decode(&c); err != nil {
			return nil, fmt.Errorf("%s, case %d: %w", path, len(issues)+1, err)
		}
		if !filepath.IsLocal(c.Repo) || c.Commit == "" || len(c.Gold) == 0 {
			return nil, fmt.Errorf("%s, case %d: needs repo (OWNER/NAME), base_commit and gold_files", path, len(issues)+1)
		}
		issues = append(issues, c)
	}
	return issues, nil
}

func try(ctx context.Context, c issue, clones, cache string) (outcome, error) {
	var tree *gitops.Snapshot
	repo, err := gitops.Open(filepath.Join(clones, c.Repo))
	if err == nil {
		defer repo.Close()
		tree, err = snapshot(repo, c.Commit)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s is missing: %v\n", c.ID, err)
		return outcome{part: c.part(), missing: true}, nil
	}
	matches, err := locate.Rank(ctx, tree, c.Request, filepath.Join(cache, c.Repo), 0)
	return judge(c, matches), err
}

func judge(c issue, matches []locate.Match) outcome {
	o := outcome{part: c.part(), complete: true}
	for _, gold := range c.Gold {
		rank := 1 + slices.IndexFunc(matches, func(m locate.Match) bool { return m.Path == gold })
		if rank > 0 && (o.best == 0 || rank < o.best) {
			o.best = rank
		}
		o.complete = o.complete && rank > 0 && rank <= 5
	}
	return o
}

func report(out io.Writer, names []string, outcomes []outcome) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "data\tpart\tcases\tmissing\tfirst\ttop 3\ttop 5\ttop 10\tall in top 5")
	for _, name := range append(names, "all") {
		for _, part := range []string{"tune", "check", "both"} {
			group := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool {
				return name != "all" && o.data != name || part != "both" && o.part != part
			})
			fmt.Fprintf(table, "%s\t%s\t%s\n", name, part, row(group))
		}
	}
	return table.Flush()
}

func row(group []outcome) string {
	count := func(holds func(outcome) bool) (n int) {
		for _, o := range group {
			if holds(o) {
				n++
			}
		}
		return n
	}
	cases := count(func(o outcome) bool { return !o.missing })
	share := func(n int) string { return fmt.Sprintf("\t%d (%.1f%%)", n, 100*float64(n)/float64(max(cases, 1))) }
	cells := fmt.Sprintf("%d\t%d", cases, len(group)-cases)
	for _, top := range []int{1, 3, 5, 10} {
		cells += share(count(func(o outcome) bool { return o.best > 0 && o.best <= top }))
	}
	return cells + share(count(func(o outcome) bool { return o.complete }))
}
