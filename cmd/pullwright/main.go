// Command pullwright turns a request into a branch of checked commits and an audit report.
package main

import (
	"os"

	"github.com/pullwright/pullwright/bot/cli"
)

func main() { os.Exit(cli.Main()) }
