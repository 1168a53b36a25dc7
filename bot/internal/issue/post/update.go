package post

import (
	"fmt"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

// MergeByHand is the way past a conflict that loses nobody's commits.
const MergeByHand = "Merge the base branch into this one yourself and push, then comment `/pullwright update` to repeat the checks."

// Updated says what the latest update did, and how its checks ended.
func Updated(r *audit.Record) string {
	did := "Took in"
	if update := r.LastUpdate(); update != nil && update.Kind == audit.Rebase {
		did = "Rebased onto"
	} else if update != nil && update.OldHead != update.NewHead {
		did = "Merged"
	}
	headline, detail := r.Summary()
	return fmt.Sprintf("%s %s at %s, and tested %s. **%s.** %s", did, pipeline.Plain(r.BaseName), short([]string{r.Base}), short([]string{r.Head}), headline, sentence(detail))
}

// NotUpdated says why an update changed nothing and, after a conflict, how to go on. Only a branch that is
// all Pullwright's can be rebuilt.
func NotUpdated(refused *pipeline.NotUpdated, canRebuild bool) string {
	said := pipeline.Plain(refused.Sentence())
	switch {
	case len(refused.Conflicts) == 0:
		return said
	case canRebuild:
		return said + "\n\nTo build it again on the new base, comment `/pullwright rebuild`. Or resolve the conflict: " + MergeByHand
	}
	return said + "\n\n" + MergeByHand
}
