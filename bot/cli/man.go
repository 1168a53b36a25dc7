package cli

import (
	_ "embed"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pullwright/pullwright/bot/internal/commands"
)

//go:embed man.roff
var manTemplate string

// A flag that this many commands have, with the same help, is described once.
const commonFrom = 4

type manFlag struct{ Name, Short, Value, Usage string }

type manEntry struct {
	*cobra.Command
	Own    []manFlag
	Common []string
}

func manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the manual page, in roff", Args: cobra.NoArgs,
		Example: "  pullwright man >pullwright.1 && man ./pullwright.1",
		RunE:    func(c *cobra.Command, _ []string) error { return writeMan(c.OutOrStdout(), c.Root()) },
	}
}

// writeMan makes one page of every command's help. Cobra's own generator makes a page for each, with the same flags on most.
func writeMan(w io.Writer, root *cobra.Command) error {
	all := slices.DeleteFunc(subcommands(root), func(c *cobra.Command) bool { return c.Parent().Name() == "completion" })
	uses := map[manFlag]int{}
	for _, c := range all {
		for _, f := range manFlags(c) {
			uses[f]++
		}
	}
	maps.DeleteFunc(uses, func(_ manFlag, n int) bool { return n < commonFrom })
	var entries []manEntry
	for _, c := range all {
		entry := manEntry{Command: c}
		for _, f := range manFlags(c) {
			if uses[f] > 0 {
				entry.Common = append(entry.Common, f.Name)
			} else {
				entry.Own = append(entry.Own, f)
			}
		}
		entries = append(entries, entry)
	}
	page, err := template.New("man").Funcs(template.FuncMap{"roff": roff}).Parse(manTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{
		"Root": root, "Version": commands.Version(), "Day": commitDay(buildSettings()), "Commands": entries,
		"Common": slices.SortedFunc(maps.Keys(uses), func(a, b manFlag) int { return strings.Compare(a.Name+" "+a.Usage, b.Name+" "+b.Usage) }),
	})
}

func manFlags(c *cobra.Command) (flags []manFlag) {
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden || f.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "[]", "0", "0s", "false"}, f.DefValue) {
			usage += " (default " + strings.Trim(f.DefValue, "[]") + ")"
		}
		flags = append(flags, manFlag{f.Name, f.Shorthand, value, usage})
	})
	return flags
}

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, `"`, `\(dq`, "…", "...", "\n.", "\n\\&.")

// roff keeps text from being read as a request, and its dashes and quotes fit to be pasted into a shell.
func roff(s string) string {
	return roffEscapes.Replace("\n" + s)[1:]
}
