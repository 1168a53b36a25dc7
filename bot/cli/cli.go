// Package cli is the command line: flags in, terminal output and exit codes out.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/bot/internal/term"
	"github.com/pullwright/pullwright/internal/record"
)

const (
	exitError       = 1
	exitUsage       = 2
	exitInterrupted = 130
)

var exitCodes = map[record.Outcome]int{record.Passed: 0, record.Errored: exitError, record.NeedsInput: 3, record.Failed: 4, record.Interrupted: exitInterrupted}

// app is one invocation. A command that has printed its own result sets exit instead of returning an error.
type app struct {
	screen  *term.Screen
	flags   flags
	started bool
	exit    int
}

// Main runs the command in os.Args, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	return (&app{screen: term.New(os.Stdin, os.Stderr)}).execute(ctx)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "pullwright",
		Short:         "Turn a request into a branch of checked commits and an audit report, with a local model",
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.AddGroup(&cobra.Group{ID: "start", Title: "Do the work:"}, &cobra.Group{ID: "result", Title: "Take the result:"},
		&cobra.Group{ID: "look", Title: "Look around:"}, &cobra.Group{ID: "bot", Title: "Run it as a bot:"})
	for group, members := range map[string][]*cobra.Command{
		"start":  {a.runCommand(), a.planCommand(), a.resumeCommand(), a.reviseCommand(), a.updateCommand(), a.demoCommand()},
		"result": {a.diffCommand(), a.applyCommand(), a.reportCommand(), a.replayCommand(), a.cleanCommand()},
		"look":   {a.runsCommand(), a.statsCommand(), a.evalCommand(), a.uiCommand(), a.locateCommand(), a.skillsCommand(), a.lessonsCommand(), a.doctorCommand()},
		"bot":    {a.initCommand(), a.actionCommand(), a.serveCommand()},
		"":       {versionCommand(), manCommand()},
	} {
		for _, command := range members {
			command.GroupID = group
			root.AddCommand(command)
		}
	}
	root.SetVersionTemplate("pullwright {{.Version}}\n")
	addHelpAndCompletion(root)
	a.addCompletions(root)
	return root
}

// addHelpAndCompletion adds Cobra's two commands, with a slip after them as wrong usage. Cobra would print help and
// exit 0, and `completion zhs >FILE` would then seem to have worked.
func addHelpAndCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, c := range root.Commands() {
		switch c.Name() {
		case "completion":
			c.Short = "Print the completion script for bash, zsh, fish or powershell"
			c.Long = c.Short + ".\n`pullwright completion SHELL --help` says how to load it."
			c.RunE = func(c *cobra.Command, _ []string) error { return c.Help() }
		case "help":
			c.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		}
	}
}

func (a *app) execute(ctx context.Context) int {
	command, err := a.rootCommand().ExecuteContextC(ctx)
	a.screen.Close()
	switch {
	case err == nil:
		return a.exit
	case ctx.Err() != nil:
		a.screen.Error("interrupted")
		return exitInterrupted
	case !a.started || errors.Is(err, commands.ErrUsage):
		a.screen.Error(fmt.Sprintf("%v\nSee `%s --help`.", err, command.CommandPath()))
		return exitUsage
	default:
		a.screen.Error(err.Error())
		return exitError
	}
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
