package issue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

// Run ids are random, so two jobs that each begin a run would never meet at the run's ref. They meet at the
// anchor: a ref for the issue or the spec, which is at the latest commit of its latest run.

var errLost = errors.New("another job moved this run on first, so this one stops")

func anchorRef(anchor string) string { return "refs/pullwright/" + anchor }

// fetch returns the commit of one of the remote's refs, or "".
func (h *Handler) fetch(ctx context.Context, ref string) (string, error) {
	commits, err := h.Remote.Fetch(ctx, ref)
	return commits[ref], err
}

func (s *session) loadRecord(ctx context.Context) error {
	if s.anchor == "" {
		return nil
	}
	version, err := s.fetch(ctx, anchorRef(s.anchor))
	if err != nil {
		return err
	}
	if s.owner && version != s.version {
		return errLost
	}
	if s.version, s.record = version, nil; version == "" {
		return nil
	}
	rec, err := s.adoptRecord(version)
	if err == nil && (rec.Forge == nil || rec.Forge.Anchor != s.anchor) {
		err = errors.New("it belongs elsewhere")
	}
	if err != nil {
		return fmt.Errorf("cannot use the run at %[1]s (%[2]w): to forget it, run `git push origin --delete %[1]s`", anchorRef(s.anchor), err)
	}
	s.record = rec
	return nil
}

// adoptRecord makes a fetched commit the run's record in this clone. Steps that a person has added to it here stay.
func (s *session) adoptRecord(commit string) (*record.Record, error) {
	rec, err := record.LoadAt(s.Repo, commit)
	if err != nil || s.peeking {
		return rec, err
	}
	local, _, err := s.Repo.LoadRun(rec.RunID)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if attended := s.inbox.Self == ""; !attended || !s.descends(local, commit) {
		if err := s.Repo.MoveRun(rec.RunID, local, commit); err != nil {
			return nil, err
		}
	}
	return record.Load(s.Repo, rec.RunID)
}

// descends is false also where this clone cannot tell.
func (h *Handler) descends(commit, from string) bool {
	is, _ := h.Repo.IsAncestor(from, commit)
	return is
}

// sign makes this job's commit of a change differ from another job's of the same change in the same second.
// Otherwise both pushes would count as won.
func sign(r *record.Record) { r.Forge.Job = strings.ToLower(rand.Text()[:8]) }

// publisher pushes each save by compare-and-swap.
func (s *session) publisher(ctx context.Context) func(*record.Record, string) error {
	return func(r *record.Record, commit string) error {
		ctx, cancel := lasting(ctx)
		defer cancel()
		previous := s.version
		err := s.Remote.Push(ctx, anchorRef(s.anchor), previous, commit)
		if s.lost = errors.Is(err, gitops.ErrMoved); s.lost {
			return errLost
		} else if err != nil {
			return err
		}
		s.version, s.owner = commit, true
		if !s.descends(commit, previous) {
			previous = ""
		}
		return s.pushRun(ctx, gitops.RunRef(r.RunID), previous, commit)
	}
}

// pushRun lets the run's own ref follow the anchor. It lags where a job died between the two pushes, and
// is ahead where another has taken over.
func (s *session) pushRun(ctx context.Context, ref, previous, commit string) error {
	err := s.Remote.Push(ctx, ref, previous, commit)
	if !errors.Is(err, gitops.ErrMoved) {
		return err
	}
	refs, err := s.Remote.Refs(ctx, ref)
	if err == nil && (refs[ref] == "" || s.descends(commit, refs[ref])) {
		if err = s.Remote.Push(ctx, ref, refs[ref], commit); errors.Is(err, gitops.ErrMoved) {
			return nil
		}
	}
	return err
}

var address = regexp.MustCompile(`\b(\d{1,3}\.){3}\d{1,3}(:\d+)?`)

// public is an error without this machine's hosts and paths, for a comment.
func (s *session) public(err error) error {
	hidden := map[string]string{s.Repo.GitDir(): ".git", s.Repo.Root(): "<repository>"}
	if home, err := os.UserHomeDir(); err == nil {
		hidden[home] = "~"
	}
	for _, value := range s.private {
		hidden[value] = "<host>"
	}
	said := err.Error()
	for _, value := range slices.SortedFunc(maps.Keys(hidden), func(a, b string) int { return len(b) - len(a) }) {
		if len(value) > 4 { // "/" and "box" are parts of too many words
			said = strings.ReplaceAll(said, value, hidden[value])
		}
	}
	return errors.New(address.ReplaceAllString(said, "<host>"))
}
