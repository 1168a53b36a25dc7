package edit

import (
	"errors"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// This file reads the patches between "*** Begin Patch" and "*** End Patch" that some models are trained to write.

var (
	envelopeMark  = lazy.MustCompile(`^\s*\*{3} ?(?:(Begin Patch|End Patch|End of File)|(Add File|Update File|Delete File|Move to): *(.*?))[ *]*$`)
	envelopeShell = lazy.MustCompile(`^\s*(?:cd \S+ && )?apply_?patch\b`)
)

// startsEnvelope reports a patch's first line. "Begin Patch" may be missing.
func startsEnvelope(line string) bool {
	if !strings.Contains(line, "***") {
		return false
	}
	m := envelopeMark.FindStringSubmatch(line)
	return m != nil && (m[1] == "Begin Patch" || m[2] != "")
}

// holdsEnvelope reports a block that is a patch, perhaps under the command that applies it.
func holdsEnvelope(body []string) bool {
	at := slices.IndexFunc(body, startsEnvelope)
	return at >= 0 && !slices.ContainsFunc(body[:at], func(line string) bool { return !blank(line) && !envelopeShell.MatchString(line) })
}

// envelopes reads all the patches of a block.
func (p *parser) envelopes(body []string) (err error) {
	for at := slices.IndexFunc(body, startsEnvelope); at >= 0 && err == nil; at = slices.IndexFunc(body, startsEnvelope) {
		body, err = p.envelope(body[at:])
	}
	return err
}

// envelope reads the patch that rest starts with, and returns the lines after it.
func (p *parser) envelope(rest []string) ([]string, error) {
	d := &fileDiff{}
	files := []*fileDiff{d}
	for ; len(rest) > 0; rest = rest[1:] {
		m := envelopeMark.FindStringSubmatch(rest[0])
		if m == nil || m[1] == "" && rest[0][0] == ' ' && len(d.hunks) > 0 {
			d.addEnvelopeLine(rest[0])
			continue
		}
		name := tidyPath(strings.Trim(m[3], "`\"'"))
		switch m[1] + m[2] {
		case "End Patch":
			return rest[1:], p.addEnvelope(files)
		case "End of File":
			if len(d.hunks) > 0 {
				d.hunks[len(d.hunks)-1].atEnd = true
			}
		case "Move to":
			d.to, d.renamed = name, true
		case "Add File":
			d = &fileDiff{from: noFile, to: name}
		case "Update File":
			d = &fileDiff{from: name, to: name}
		case "Delete File":
			d = &fileDiff{from: name, to: noFile}
		}
		if d != files[len(files)-1] {
			files = append(files, d)
		}
	}
	return nil, p.addEnvelope(files)
}

// addEnvelopeLine takes a line of a hunk. Several "@@" lines in a row narrow down its place, outermost first.
func (d *fileDiff) addEnvelopeLine(line string) {
	scope, isHeader := strings.CutPrefix(line, "@@")
	switch last := len(d.hunks) - 1; {
	case d.from == noFile && !isHeader: // all of a new file is added, whatever its lines start with
		d.add("+" + strings.TrimPrefix(line, "+"))
	case !isHeader || strings.HasPrefix(scope, " -") || strings.Contains(scope, "@@"):
		d.add(line)
	case last >= 0 && len(d.hunks[last].lines) == 0:
		d.hunks[last].within = append(d.hunks[last].within, strings.TrimSpace(scope))
	default:
		d.hunks = append(d.hunks, hunk{line: -1, within: []string{strings.TrimSpace(scope)}})
	}
}

func (p *parser) addEnvelope(files []*fileDiff) error {
	if len(files[0].hunks) > 0 || len(files) == 1 {
		return errors.New("the patch names no file: put `*** Update File: path` before its lines, or use search/replace")
	}
	return p.addDiffs(files[1:])
}
