package post

import (
	"cmp"
	"fmt"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// MergeByHand is the way past a conflict that loses nobody's commits.
const MergeByHand = "Merge the base branch into this one yourself and push."

// updated says what the latest update did, and how its checks ended.
func updated(r *record.Record) string {
	update, did, resolved := cmp.Or(r.LastUpdate(), &record.Rewrite{}), "Took in", ""
	if update.Kind == record.Recheck {
		did = "Found nothing new on"
	} else if update.Kind == record.Rebase {
		did = "Rebased onto"
	} else if update.OldHead != update.NewHead {
		did = "Merged"
	}
	for _, conflict := range update.Conflicts {
		resolved += fmt.Sprintf("\n- %s: resolved by %s", pipeline.Plain(conflict.Path), pipeline.Plain(conflict.By))
	}
	if resolved != "" {
		resolved = "\n\nThe merge had conflicts, which the description shows:\n" + resolved
	}
	return fmt.Sprintf("%s %s at %s, and tested %s. %s%s", did, pipeline.Plain(r.BaseName), short([]string{r.Base}), short([]string{r.Head}), verdict(r), resolved)
}

// NotUpdated says why an update changed nothing and, after a conflict, how to go on. Only a branch that is
// all Pullwright's can be rebuilt.
func NotUpdated(refused *pipeline.NotUpdated, canRebuild bool) string {
	said := pipeline.Plain(refused.Sentence())
	if refused.Why != "" {
		said += " It could not be resolved: " + sentence(refused.Why)
	}
	switch {
	case len(refused.Conflicts) == 0:
		return said
	case canRebuild:
		return said + "\n\nTo build it again on the new base, comment `/pullwright rebuild`. Or merge the base branch into this one yourself, and push."
	}
	return said + "\n\n" + MergeByHand
}
