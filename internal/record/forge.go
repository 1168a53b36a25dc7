package record

import (
	"fmt"
	"time"
)

// Forge ties a run to an issue and its pull request. It is all that a job on a fresh machine knows of earlier jobs.
type Forge struct {
	// Repository is OWNER/REPO.
	Repository string `json:"repository"`
	// Anchor names the ref, under refs/pullwright/, that points to the latest run of an issue or a spec.
	Anchor      string `json:"anchor"`
	Issue       int    `json:"issue,omitempty"`
	PullRequest int    `json:"pull_request,omitempty"`
	// Branch is the name on the forge. Pushed is its commit that the run's head may extend or replace.
	Branch string `json:"branch"`
	Pushed string `json:"pushed,omitempty"`
	// Runs counts the anchor's runs, with this one.
	Runs int `json:"runs"`
	// Label is the id of the labelling that was last taken, and Since its time. Earlier commands do not count.
	Label int64     `json:"label_event,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Answered holds the keys of the comments, reviews and CI failures that have been taken.
	Answered      []string `json:"answered,omitempty"`
	CICorrections int      `json:"ci_corrections,omitempty"`
	// Job is a random name for whichever job last changed this.
	Job string `json:"job,omitempty"`
	// Stopped is set while a person's stop holds.
	Stopped bool `json:"stopped,omitempty"`
	// Delivered says how the run stood when its pull request or its questions were last posted.
	Delivered string  `json:"delivered,omitempty"`
	Replies   []Reply `json:"replies_owed,omitempty"`
	// Outbox holds the comments that are worded, until they are known to be posted.
	Outbox []Reply `json:"outbox,omitempty"`
	// NotIncluded names the tasks whose work the pull request lacked when it was closed.
	NotIncluded []string `json:"not_included,omitempty"`
	// Parent is the pull request that the run is or was stacked on.
	Parent int `json:"stacked_on,omitempty"`
}

// DeliveryKey changes whenever there is a new result to publish.
func (r *Record) DeliveryKey() string {
	return fmt.Sprintf("%s %d %d %s", r.Outcome, len(r.Planning), len(r.Revisions), r.Head)
}

// Unpublished reports whether a forge's run has finished with a result that its issue or pull request does not show.
func (r *Record) Unpublished() bool {
	return r.Forge != nil && r.Finished() && !r.Forge.Stopped && r.Forge.Delivered != r.DeliveryKey()
}

// Reply is owed once some work has ended: in a review thread, or else as a comment on number On.
type Reply struct {
	Key    string `json:"key"`
	On     int    `json:"on"`
	Thread int64  `json:"thread,omitempty"`
	TaskID string `json:"task_id,omitempty"`
	Update bool   `json:"update,omitempty"` // it is about the latest update instead
	// By is who asked, and is asked to review the result.
	By string `json:"by,omitempty"`
	// Text is a sentence to add. In the outbox, or with Worded, it is the whole comment.
	Text   string `json:"text,omitempty"`
	Worded bool   `json:"worded,omitempty"`
	// Was is the verdict before people pushed. The reply is then posted only if theirs is another.
	Was Verdict `json:"was,omitempty"`
}
