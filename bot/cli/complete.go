package cli

import (
	"reflect"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

// addCompletions tells the shell what each argument and flag takes. It goes by the placeholders in their help and by
// the settings' tags, so a new command or flag needs no line here.
func (a *app) addCompletions(root *cobra.Command) {
	choices := map[string][]string{}
	var keys []string
	eachSetting(reflect.TypeFor[settings.Settings](), "", func(key string, values []string) {
		keys = append(keys, key+"=")
		for _, f := range settingFlags {
			if f.key == key {
				choices[f.name] = values
			}
		}
	})
	for _, c := range subcommands(root) {
		switch {
		case strings.Contains(c.Use, "[RUN]"):
			c.ValidArgsFunction = a.completeRun
		case strings.Contains(c.Use, "[DIR"):
			c.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		case c.Use == c.Name():
			c.ValidArgsFunction = cobra.NoFileCompletions
		}
		c.Flags().VisitAll(func(f *pflag.Flag) {
			complete := cobra.FixedCompletions(choices[f.Name], cobra.ShellCompDirectiveNoFileComp)
			switch placeholder, _ := pflag.UnquoteUsage(f); {
			case f.Name == "set" || f.Name == "compare":
				complete = cobra.FixedCompletions(keys, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)
			case f.Name == "repo" || placeholder == "DIR":
				complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
			case placeholder == "" || placeholder == "FILE" || placeholder == "PATH":
				return
			}
			_ = c.RegisterFlagCompletionFunc(f.Name, complete) // fails only for a flag that has its own
		})
	}
}

func (a *app) completeRun(c *cobra.Command, args []string, start string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		records, _ := commands.Runs(a.options(c)) // outside a repository there is nothing to offer
		for _, r := range records {
			if strings.HasPrefix(r.RunID, start) {
				found = append(found, cobra.CompletionWithDesc(text.Line(r.RunID, 64), text.Line(r.Request.Title, 60)))
			}
		}
	}
	return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// eachSetting visits every key, with its values if they are few.
func eachSetting(group reflect.Type, prefix string, visit func(key string, values []string)) {
	for field := range group.Fields() {
		key := prefix + field.Tag.Get("yaml")
		if field.Type.Kind() == reflect.Struct {
			eachSetting(field.Type, key+".", visit)
		} else {
			visit(key, strings.Fields(field.Tag.Get("oneof")))
		}
	}
}

// subcommands lists the commands below c that its help shows, each before its own.
func subcommands(c *cobra.Command) (all []*cobra.Command) {
	for _, sub := range c.Commands() {
		if sub.IsAvailableCommand() {
			all = append(append(all, sub), subcommands(sub)...)
		}
	}
	return all
}
