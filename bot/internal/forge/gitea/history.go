package gitea

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// entry is one item of an issue's timeline. The SDK's type takes the label for a list, and so fails on it.
type entry struct {
	ID       int64
	Type     string
	Body     string
	User     *sdk.User
	Label    *sdk.Label // nil once the label is deleted
	ReviewID int64      `json:"review_id"`
	Created  time.Time  `json:"created_at"`
}

func (e entry) addsLabel() bool { return e.Type == "label" && e.Body == "1" }

// timeline asks for no page, and so gets all. Pages would not do: one from which the server has dropped
// every entry looks like the end.
func (c *Client) timeline(ctx context.Context, number int) ([]entry, error) {
	if _, err := c.Issue(ctx, number); err != nil { // for one that is missing, the timeline answers 500
		return nil, err
	}
	entries, err := call(ctx, c, fmt.Sprintf("read the history of #%d", number), func() ([]entry, *sdk.Response, error) {
		return get[[]entry](ctx, c, fmt.Sprintf("/api/v1/repos/%s/%s/issues/%d/timeline", c.owner, c.name, number))
	})
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.ID, b.ID) })
	return entries, err
}

// LabelEvents implements forge.Forge.
func (c *Client) LabelEvents(ctx context.Context, number int) ([]forge.LabelEvent, error) {
	entries, err := c.timeline(ctx, number)
	var labels []forge.LabelEvent
	for _, e := range entries {
		if e.Type == "label" && e.Label != nil {
			labels = append(labels, forge.LabelEvent{ID: e.ID, Label: e.Label.Name, Added: e.addsLabel(), Actor: toUser(e.User), At: e.Created.UTC()})
		}
	}
	return labels, err
}

// LastEdited implements forge.Forge. The API tells when the title changed, but not the body. Where the website
// does not either, the issue's last change of any kind stands in, unless that was a label being added.
func (c *Client) LastEdited(ctx context.Context, number int) (time.Time, error) {
	entries, err := c.timeline(ctx, number)
	if err != nil {
		return time.Time{}, err
	}
	last, known := c.bodyEdited(ctx, number)
	if !known {
		issue, err := c.Issue(ctx, number)
		if err != nil {
			return time.Time{}, err
		}
		if last = issue.Updated; slices.ContainsFunc(entries, func(e entry) bool { return e.addsLabel() && e.Created.Equal(issue.Updated) }) {
			last = last.Add(-time.Nanosecond)
		}
	}
	for _, e := range entries {
		if e.Type == "change_title" && e.Created.After(last) {
			last = e.Created.UTC()
		}
	}
	if !known {
		return last, forge.ErrEditsUnknown
	}
	return last, nil
}

// Names are escaped in a version's mark-up, so they cannot supply this.
var versionTime = regexp.MustCompile(`<relative-time [^>]*\bdatetime="([^"]+)"`)

// bodyEdited reads the list of versions that an issue's page shows under "edited". It takes no token, so only
// a public repository has one. Anything unexpected counts as not knowing.
func (c *Client) bodyEdited(ctx context.Context, number int) (last time.Time, known bool) {
	path := fmt.Sprintf("/%s/%s/issues/%d/content-history/list?comment_id=0", c.owner, c.name, number)
	page, _, err := get[map[string][]struct{ Name string }](ctx, c, path)
	versions, present := page["results"]
	if err != nil || !present {
		return time.Time{}, false
	}
	for _, version := range versions {
		match := versionTime.FindStringSubmatch(version.Name)
		if match == nil {
			return time.Time{}, false
		}
		at, err := time.Parse(time.RFC3339, match[1])
		if err != nil {
			return time.Time{}, false
		}
		if at.After(last) {
			last = at.UTC()
		}
	}
	return last, true
}
