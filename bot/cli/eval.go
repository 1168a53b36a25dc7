package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

// lastCommits is how many commits are examined if the user names none.
const lastCommits = 50

func (a *app) evalCommand() *cobra.Command {
	var req commands.EvalRequest
	c := &cobra.Command{
		Use:   "eval",
		Short: "Learn which model can do this repository's work, from its own history",
		Example: `  pullwright eval --last 100 --model qwen3.5:9b qwen3.5:27b
  pullwright eval --tasks swe-bench.jsonl --repo ~/clones --effort quick --effort standard`,
	}
	flags := c.Flags()
	flags.IntVar(&req.Last, "last", 0, fmt.Sprintf("examine the last `N` commits (default %d), or take the last N tasks of a file", lastCommits))
	flags.StringSliceVar(&req.Commits, "commits", nil, "examine each `REV`, which is a commit or a range A..B")
	flags.StringVar(&req.File, "tasks", "", "take the tasks from a `FILE` of SWE-bench or HumanEvalPack, in JSON Lines")
	flags.StringSliceVar(&req.Only, "only", nil, "take only the task of the file with this `ID`")
	flags.StringVar(&req.Mode, "mode", "", "the `MODE` for HumanEvalPack: write or fix (default write)")
	flags.StringVar(&req.Part, "part", "", "the `PART` of HumanEvalPack: held-out, tuning or all (default all)")
	flags.StringSliceVar(&req.Agents, "agent", nil, "who tries, by `NAME`: pullwright, aider, bare or redrawn (default pullwright)")
	flags.StringArrayVar(&req.Compare, "compare", nil, "try also with one setting changed, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&req.Results, "results", "", "the `DIR` to save in and to go on from (default: in your cache)")
	flags.BoolVar(&req.List, "list", false, "only find the tasks, with no model")
	flags.BoolVar(&a.flags.pull, "pull", false, "download a missing model without asking")
	addSettingFlags(a.addRepoFlags(c))
	lists := takeWords(flags, "commits", "model", "only", "agent", "effort")
	c.Args = func(_ *cobra.Command, args []string) error {
		if err := lists.assign(args); err != nil {
			return err
		}
		return checkEval(flags, &req)
	}
	c.RunE = func(c *cobra.Command, _ []string) error {
		summary, err := commands.Eval(c.Context(), a.options(c), req)
		if a.screen.Close(); summary == nil {
			return err
		}
		if err != nil {
			err = fmt.Errorf("%w\nThe same command goes on from what is saved", err)
		}
		if a.flags.json {
			return errors.Join(err, printJSON(summary))
		}
		return errors.Join(err, printEval(summary))
	}
	return c
}

func checkEval(flags *pflag.FlagSet, req *commands.EvalRequest) error {
	switch {
	case flags.Changed("last") && req.Last < 1:
		return errors.New("--last must be 1 or more")
	case req.File != "" && len(req.Commits) > 0:
		return errors.New("pass --commits or --tasks, not both")
	case req.File == "" && (req.Mode != "" || req.Part != "" || len(req.Only) > 0):
		return errors.New("--mode, --part and --only choose from a file: name it with --tasks")
	case !slices.Contains([]string{"", "write", "fix"}, req.Mode):
		return errors.New("--mode is write or fix")
	case !slices.Contains([]string{"", "held-out", "tuning", "all"}, req.Part):
		return errors.New("--part is held-out, tuning or all")
	case req.Last == 0 && req.File == "" && len(req.Commits) == 0:
		req.Last = lastCommits
	}
	return nil
}

// wordLists lets flags take the words that follow them, as in "--model a b".
type wordLists struct {
	flags *pflag.FlagSet
	// after has, for a number of plain words, the flag that was given when so many had been read.
	after map[int]pflag.Value
}

type wordList struct {
	pflag.Value
	pflag.SliceValue
	lists *wordLists
}

func (l wordList) Set(value string) error {
	l.lists.after[l.lists.flags.NArg()] = l.Value
	return l.Value.Set(value)
}

func takeWords(flags *pflag.FlagSet, names ...string) *wordLists {
	lists := &wordLists{flags: flags, after: map[int]pflag.Value{}}
	for _, name := range names {
		f := flags.Lookup(name)
		f.Value = wordList{f.Value, f.Value.(pflag.SliceValue), lists}
	}
	return lists
}

func (l *wordLists) assign(words []string) error {
	var list pflag.Value
	for i, word := range words {
		if next, ok := l.after[i]; ok {
			list = next
		}
		if list == nil {
			return fmt.Errorf("%q follows no flag: name commits with --commits, and models with --model", word)
		}
		if err := list.Set(word); err != nil {
			return err
		}
	}
	return nil
}

func printEval(s *pipeline.EvalSummary) error {
	short := func(id string) string {
		if len(id) == 40 && !slices.ContainsFunc([]rune(id), func(r rune) bool { return r > 'f' || r == '_' || r == '-' }) {
			return record.Short(id)
		}
		return id
	}
	skipped := [][]string{{"SKIPPED", "TITLE", "WHY"}}
	for _, skip := range s.Skipped {
		skipped = append(skipped, cells(short(skip.ID), text.Line(skip.Title, 44), skip.Reason))
	}
	tasks := [][]string{{"TASK", "TITLE", "HIDDEN TESTS"}}
	for _, found := range s.Found {
		tasks = append(tasks, cells(short(found.ID), found.Title, len(found.Tests)))
	}
	if len(s.Results) > 0 {
		tasks = [][]string{{"TASK", "TITLE", "BY", "SOLVED", "VERDICT", "CALLS", "TOKENS", "TIME"}}
	}
	for _, r := range s.Results {
		solved := map[bool]string{true: "yes", false: "no"}[r.Solved]
		tasks = append(tasks, cells(short(r.ID), text.Line(r.Title, 44), r.Contender, solved, r.Verdict, r.Calls, r.Tokens, seconds(r.Seconds)))
	}
	totals := [][]string{{"BY", "SOLVED", "95% INTERVAL", "WRONGLY PASSED", "WRONGLY FAILED", "CALLS", "TOKENS", "NEW TOKENS", "TIME"}}
	for _, t := range s.Totals {
		if t.Tasks > 0 {
			totals = append(totals, cells(t.Contender, fmt.Sprintf("%d of %d", t.Solved, t.Tasks), t.Interval(), t.WronglyPassed, t.WronglyFailed, t.Calls, t.Tokens, t.NewTokens, seconds(t.Seconds)))
		}
	}
	for _, table := range [][][]string{skipped, tasks, totals} {
		if len(table) > 1 {
			if err := printTable(table); err != nil {
				return err
			}
			fmt.Println()
		}
	}
	if len(s.Results) > 0 {
		fmt.Println("Each task's report.md and change.diff are under " + text.Clean(s.Folder))
	}
	fmt.Println(text.Clean(s.Advice))
	return nil
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Second)
}
