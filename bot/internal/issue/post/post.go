// Package post words what the bot writes on a forge. Untrusted text goes through pipeline.Plain, and nothing else.
package post

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

// Limit is how many code points GitHub takes in a description.
const Limit = 65536

// StatusKey marks the status comment.
const StatusKey = "status"

const markerStart = "<!-- pullwright:"

// Mark puts a hidden key before a comment, by which a later job finds it.
func Mark(key, body string) string { return markerStart + key + " -->\n" + body }

// Has reports whether a comment has this key. Anyone can write one, so the caller must check the author.
func Has(body, key string) bool { return strings.HasPrefix(body, markerStart+key+" -->") }

// Key is a comment's key, or "".
func Key(body string) string {
	rest, marked := strings.CutPrefix(body, markerStart)
	if key, _, ends := strings.Cut(rest, " -->"); marked && ends {
		return key
	}
	return ""
}

// Marked reports whether a comment has any key.
func Marked(body string) bool { return strings.HasPrefix(body, markerStart) }

var anchorMarker = regexp.MustCompile(markerStart + `anchor ([a-z]+/[0-9a-f]+) -->\s*$`)

// Anchor returns the anchor that a pull request's description names, or "". It is a hint: the record there decides.
func Anchor(description string) string {
	if match := anchorMarker.FindStringSubmatch(description); match != nil {
		return match[1]
	}
	return ""
}

// Title is a pull request's title.
func Title(r *record.Record) string {
	return text.Line(convention.Title(r.Settings.Templates.Title, r.Conventional, r.Change(r.Request.Title, r.Files)), 256)
}

// Draft reports whether a run is not ready for review: it failed, is incomplete, or no test passed.
func Draft(r *record.Record) bool {
	return r.Verdict != record.VerdictPassed && r.Verdict != record.VerdictUnproven
}

// Description is the report in at most limit code points, with the line that closes the issue.
// With ciWaits, it says that the token which opened the pull request starts no workflows.
func Description(r *record.Record, limit int, ciWaits bool) string {
	top, bottom := "", "\n\n---\n\n"
	switch {
	case r.Verdict == record.VerdictIncomplete:
		top = "> [!WARNING]\n> **Draft: this change is incomplete.** Do not merge it as it is.\n\n"
	case r.Outcome != record.Passed:
		top = "> [!WARNING]\n> **Draft: this run failed.** Do not merge it as it is.\n\n"
	case Draft(r):
		top = "> [!WARNING]\n> **Draft: no test passed on this change.** Nothing shows that it works.\n\n"
	}
	if ciWaits {
		bottom += "**CI needs starting**, as the default token cannot start it: approve the waiting workflow runs, or push a commit.\n\n"
	}
	bottom += "The verdict is that of commit " + short([]string{r.Head}) + ". " +
		"For changes or answers, submit a review that requests changes, or comment `/pullwright fix …`.\n\n"
	if r.Stacked() {
		bottom += fmt.Sprintf("This builds on #%d.\n\n", r.Forge.Parent)
	}
	if r.Forge.Issue != 0 {
		bottom += fmt.Sprintf("Closes #%d\n\n", r.Forge.Issue)
	}
	bottom += markerStart + "anchor " + r.Forge.Anchor + " -->"
	return top + report(r, limit-utf8.RuneCountInString(top+bottom)) + bottom
}

// report is inert even inside its fences, as nothing promises that a forge skips them when it looks for
// issues to close. That makes it longer, so it may have to be cut again.
func report(r *record.Record, limit int) string {
	for room := limit; ; {
		inert := text.Inert(strings.TrimSpace(pipeline.ReportWithin(r, room, Whole(r))))
		over := utf8.RuneCountInString(inert) - limit
		if over <= 0 || room < limit/2 {
			return inert
		}
		room -= max(over, limit/16)
	}
}

// Whole says where the whole report is. The ref outlives any job's summary.
func Whole(r *record.Record) string {
	return fmt.Sprintf("For the whole report, run `git fetch origin refs/pullwright/runs/%[1]s:refs/pullwright/runs/%[1]s` and `pullwright report %[1]s`.", r.RunID)
}
