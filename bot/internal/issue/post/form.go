package post

import (
	"regexp"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

const (
	formEnd = markerStart + "report -->"
	rule    = "\n\n---\n\n"
	// formBytes leaves most of a description to the report.
	formBytes = Limit / 4
)

var (
	tickedBox = regexp.MustCompile(`(?m)^([ \t>]*(?:[-*+]|\d+[.)])[ \t]+)\[[xX]\]`)
	fenceLine = regexp.MustCompile("^ {0,3}(```+|~~~+)")
)

func formStart(runID string) string { return markerStart + "template " + runID + " -->" }

// Form is a repository's template as the start of a description. Nobody has checked what its boxes claim, so
// none is ticked, and an example such as "Fixes #1" closes nothing.
func Form(template, runID string) string {
	template = strings.ReplaceAll(text.Clean(template), markerStart, "<!-- ")
	if template = strings.TrimSpace(strings.ToValidUTF8(template[:min(len(template), formBytes)], "")); template == "" {
		return ""
	}
	return formStart(runID) + "\n" + closed(text.Inert(tickedBox.ReplaceAllString(template, "$1[ ]"))) + "\n\n" + formEnd + rule
}

// closed ends a comment or a fence that would otherwise swallow the report.
func closed(markdown string) string {
	fence, comment := "", false
	for line := range strings.Lines(markdown) {
		match := fenceLine.FindStringSubmatch(line)
		switch opens, ends := strings.LastIndex(line, "<!--"), strings.LastIndex(line, "-->"); {
		case fence != "":
			if match != nil && strings.HasPrefix(match[1], fence) {
				fence = ""
			}
		case match != nil && !comment:
			fence = match[1]
		case opens != ends:
			comment = opens > ends
		}
	}
	if comment {
		return markdown + "\n-->"
	}
	return strings.TrimSuffix(markdown+"\n"+fence, "\n")
}

// KeptForm returns the form of a description that this run wrote, with whatever people have filled in since, or "".
func KeptForm(description, runID string) string {
	form, _, found := strings.Cut(description, formEnd)
	if !found || !strings.HasPrefix(form, formStart(runID)) || len(form) > 3*formBytes {
		return ""
	}
	return form + formEnd + rule
}

// NotAnnounced tells of labels and reviewers that the forge refused.
func NotAnnounced(problem error) string {
	return list("The settings under pull_request could not all be followed", strings.Split(problem.Error(), "\n"))
}
