package post

import (
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/pipeline"
)

const goOnAnyway = "To build this on the default branch as it is, comment `/pullwright retry`."

func references(numbers []int, between string) string {
	var all []string
	for _, number := range numbers {
		all = append(all, fmt.Sprint("#", number))
	}
	return strings.Join(all, between)
}

// Waiting says what an issue waits for.
func Waiting(numbers []int) string {
	if len(numbers) == 1 {
		return "Waiting for " + references(numbers, "") + ". This starts once that is merged, or on top of its pull request if Pullwright opens one."
	}
	return "Waiting for " + references(numbers, ", ") + ". This starts once they are merged, or on top of a pull request of Pullwright's that holds all the rest."
}

// Abandoned asks what to do without work that will not come.
func Abandoned(numbers []int) string {
	return "This depends on " + references(numbers, ", ") + ", which is closed without a merged pull request, or does not exist. Should it be built anyway? " + goOnAnyway
}

// Cycle asks how to break a chain of dependencies that ends where it starts.
func Cycle(chain []int) string {
	return "These issues depend on each other in a cycle, so none can start: " + references(chain, " → ") + ". Which comes first? " +
		"Remove a dependency, then remove that issue's label and add it again. " + goOnAnyway
}

// ParentMerged says why a stacked pull request has another base.
func ParentMerged(parent forge.Pull) string {
	return fmt.Sprintf("Pull request #%d was merged, so this now leads into %s.", parent.Number, pipeline.Plain(parent.Base))
}

// ParentClosed asks what is to become of a stacked pull request.
func ParentClosed(parent forge.Pull, canRebuild bool) string {
	said := fmt.Sprintf("This builds on #%d, which was closed without a merge. Should it go on without that? ", parent.Number)
	if canRebuild {
		return said + "To build it again on " + pipeline.Plain(parent.Base) + ", comment `/pullwright rebuild`. Otherwise reopen that one, or close this."
	}
	return said + "It has commits by people, so rebase it yourself, reopen that one, or close this."
}
