package main

import (
	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot"
)

// addForgeFlags is called last for run, plan and resume, so it may wrap c.Args and c.RunE.
func (a *app) addForgeFlags(c *cobra.Command) *cobra.Command { return c }

func (a *app) startRun(c *cobra.Command, request bot.Request) (*bot.Result, error) {
	return bot.Run(c.Context(), a.options(c), request)
}
