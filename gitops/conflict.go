package gitops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	linediff "github.com/go-git/go-git/v5/utils/diff"

	"github.com/pullwright/pullwright/internal/repofs"
)

// markerSize makes conflict markers longer than any line that a text is likely to start with by chance.
const markerSize = 37

// Conflict is a file that two sides changed in ways that do not merge. It has Hunks only if that is because of lines of text.
type Conflict struct {
	Path  string
	Hunks []Hunk
	// between is the merged text before, between and after the hunks.
	between []string
}

// Hunk is one place that both sides changed. Line is where it starts in the file that has our side of every hunk.
type Hunk struct {
	Line                   int
	Ours, Ancestor, Theirs string
}

// Text is the file with what choose returns in place of each hunk.
func (c Conflict) Text(choose func(Hunk) string) []byte {
	var text []byte
	for i, hunk := range c.Hunks {
		text = append(append(text, c.between[i]...), choose(hunk)...)
	}
	return append(text, c.between[len(c.Hunks)]...)
}

// Merge is Combine for a caller that resolves conflicts: the result has all that merges, and our side of each hunk.
// ancestor, unless it is "", stands in for the commit where the sides parted.
func (r *Repo) Merge(ctx context.Context, ancestor, ours, theirs string) (result *Snapshot, conflicts []Conflict, err error) {
	sides := [2]string{ours, theirs}
	if ancestor != "" {
		var trees [3]*Snapshot
		for i, commit := range []string{ancestor, ours, theirs} {
			if trees[i], err = r.Snapshot(commit); err != nil {
				return nil, nil, err
			}
		}
		if sides, err = r.fork(trees[0], trees[1], trees[2]); err != nil {
			return nil, nil, err
		}
	}
	result, paths, err := r.mergeTree(ctx, sides[0], sides[1])
	if err != nil {
		return nil, nil, err
	}
	result.commit = ours
	var changes []repofs.Change
	for _, path := range paths {
		data, _ := result.Read(path) // what cannot be read has no hunks
		conflict := readConflict(path, string(data))
		if conflicts = append(conflicts, conflict); len(conflict.Hunks) > 0 {
			changes = append(changes, repofs.Change{Path: path, Data: conflict.Text(func(h Hunk) string { return h.Ours })})
		}
	}
	result, err = result.With(changes)
	return result, conflicts, err
}

// readConflict takes apart a text with Git's markers, in the style diff3.
func readConflict(path, marked string) Conflict {
	const markers = "<|=>"
	conflict, line := Conflict{Path: path}, 1
	var parts [len(markers)]strings.Builder // what comes before each marker
	at := 0
	for text := range strings.Lines(marked) {
		if rest, found := strings.CutPrefix(text, strings.Repeat(markers[at:at+1], markerSize)); !found || rest != "" && rest[0] > ' ' {
			parts[at].WriteString(text)
		} else if at = (at + 1) % len(markers); at == 0 {
			line += strings.Count(parts[0].String(), "\n")
			conflict.between = append(conflict.between, parts[0].String())
			conflict.Hunks = append(conflict.Hunks, Hunk{Line: line, Ours: parts[1].String(), Ancestor: parts[2].String(), Theirs: parts[3].String()})
			line += strings.Count(parts[1].String(), "\n")
			parts = [len(markers)]strings.Builder{}
		}
	}
	if at != 0 {
		return Conflict{Path: path}
	}
	conflict.between = append(conflict.between, parts[0].String())
	return conflict
}

// MergeBase returns the latest commit that two commits both have, or "" if they have none.
func (r *Repo) MergeBase(ctx context.Context, one, other string) (string, error) {
	v, err := r.newView(nil)
	if err != nil {
		return "", err
	}
	defer v.Remove() //nolint:errcheck // the next command tries again
	out, err := v.git(ctx, localCall{}, "merge-base", "--end-of-options", one, other)
	if failure, ok := errors.AsType[*localGitError](err); ok && failure.code == 1 {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot tell where %.12s and %.12s parted: %w", one, other, err)
	}
	return strings.TrimSpace(out), nil
}

// FollowLines returns the bytes of now that hold the lines first to last of old, unless those have changed.
func FollowLines(old, now string, first, last int) (start, end int, unchanged bool) {
	lines := slices.Collect(strings.Lines(old))
	if first < 1 || last < first || last > len(lines) {
		return 0, 0, false
	}
	from, to := len(strings.Join(lines[:first-1], "")), len(strings.Join(lines[:last], ""))
	inOld, inNow := 0, 0
	for _, part := range linediff.DoWithTimeout(old, now, diffPatience) { // a part's type is -1 if deleted, 0 if kept and 1 if inserted
		if part.Type == 0 && inOld <= from && to <= inOld+len(part.Text) {
			return from - inOld + inNow, to - inOld + inNow, true
		}
		if part.Type <= 0 {
			inOld += len(part.Text)
		}
		if part.Type >= 0 {
			inNow += len(part.Text)
		}
	}
	return 0, 0, false
}
