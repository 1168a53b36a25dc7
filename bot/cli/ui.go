package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/event"
)

func (a *app) uiCommand() *cobra.Command {
	var listen string
	c := &cobra.Command{
		Use: "ui", Short: "Show the repository's runs, live, and their statistics on a web page", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			return commands.UI(c.Context(), a.options(c), listen, func(link string) {
				fmt.Println(link)
				a.screen.Show(event.Notice{Text: "Open this link in a browser. Ctrl-C closes the page, and stops no run."})
			})
		},
	}
	c.Flags().StringVar(&a.flags.repo, "repo", ".", "the repository's `PATH`")
	c.Flags().StringVar(&listen, "listen", "127.0.0.1:7477", "the `ADDR` to listen on; any but loopback needs a token (PULLWRIGHT_UI_TOKEN, or one is made)")
	return c
}
