package gitops

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// The ways in which a remote refuses, for errors.Is.
var (
	// ErrMoved means that the remote's ref was not where a push expected it: someone else won.
	ErrMoved = errors.New("the remote ref has moved")
	// ErrRejected means that a rule of the remote, such as branch protection, refused a push.
	ErrRejected = errors.New("the remote rejected the push")
	// ErrWorkflow is an ErrRejected: GitHub takes the push for a change to a workflow, which the token may not make.
	ErrWorkflow = fmt.Errorf("%w as a change to a workflow", ErrRejected)
	// ErrDenied means that the credentials are missing, wrong or not enough.
	ErrDenied = errors.New("the remote denied access")
)

// fetchedPrefix holds what was fetched, so that git gc spares it.
const fetchedPrefix = "refs/pullwright/fetched/"

// Remote is another repository to fetch from and push to. It changes no branch, tag or tracking
// ref of this one, runs no hook, and retries passing faults a few times. It is safe for
// concurrent use.
//
// It runs the git program, 2.29 or later, because go-git ignores credential helpers, most of the
// SSH configuration and the global insteadOf, and breaks a shallow clone when it fetches.
type Remote struct {
	// Prompt lets ssh and Git ask for a passphrase or a password on the terminal.
	Prompt bool
	// Renew, if set, is asked before each call for a token in place of the one that the remote was opened with.
	Renew func(context.Context) (string, error)

	repo        *Repo
	fetch, push endpoint
}

// Remote opens the repository at a URL or path. A token, if given, takes the place of the user's
// own credentials for that URL's HTTP(S) host. It goes to no other host, and is written nowhere.
func (r *Repo) Remote(ctx context.Context, url, token string) (*Remote, error) {
	e, err := r.endpoint(ctx, url, token)
	if err != nil {
		return nil, err
	}
	return &Remote{repo: r, fetch: e, push: e}, nil
}

// Refs maps the remote's refs to their object ids. A pattern is a full name, or a prefix that
// ends in a slash; with none, all refs are listed.
func (m *Remote) Refs(ctx context.Context, patterns ...string) (refs map[string]string, err error) {
	err = retry(ctx, func() error {
		refs, err = m.list(ctx, m.fetch, patterns)
		return err
	})
	return refs, err
}

func (m *Remote) list(ctx context.Context, e endpoint, patterns []string) (map[string]string, error) {
	if len(patterns) == 0 {
		patterns = []string{"refs/"}
	}
	args := []string{"ls-remote", "--refs"}
	if !slices.ContainsFunc(patterns, func(p string) bool { return !strings.HasPrefix(p, branchPrefix) }) {
		args = append(args, "--heads") // spares the server listing every pull request
	}
	args = append(args, "--", e.url)
	for _, pattern := range patterns {
		sample := pattern
		if strings.HasSuffix(pattern, "/") {
			sample, pattern = pattern+"x", pattern+"*"
		}
		if err := checkRefName(sample); err != nil {
			return nil, err
		}
		args = append(args, pattern)
	}
	out, err := m.git(ctx, e, "list the refs of", "", args...)
	if err != nil {
		return nil, err
	}
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		// Git also matches a pattern against the end of a name.
		wanted := slices.ContainsFunc(patterns, func(p string) bool { return p == name || strings.HasSuffix(p, "/") && strings.HasPrefix(name, p) })
		if wanted && checkRefName(name) == nil {
			refs[name] = id
		}
	}
	return refs, nil
}

func checkRefName(name string) error {
	if !strings.HasPrefix(name, "refs/") || badRef.MatchString(name) {
		return fmt.Errorf("%.200q is not the full name of a ref, such as refs/heads/main", name)
	}
	return nil
}

// DefaultBranch is the branch that the remote's HEAD is on. If there is none, as in an empty
// repository, the error matches fs.ErrNotExist.
func (m *Remote) DefaultBranch(ctx context.Context) (string, error) {
	var out string
	err := retry(ctx, func() (err error) {
		out, err = m.git(ctx, m.fetch, "ask for the default branch of", "", "ls-remote", "--symref", "--", m.fetch.url, "HEAD")
		return err
	})
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(out) {
		target, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if branch, ok := strings.CutPrefix(target, "ref: "+branchPrefix); ok && name == "HEAD" {
			return branch, nil
		}
	}
	return "", errorLike(fs.ErrNotExist, "%s has no default branch; push a first commit, or name the base", m.fetch)
}

// Fetch brings the refs that match the patterns, which are as for Refs, and maps each to its
// commit. A ref that the remote lacks is not in the map. A shallow clone stays shallow where it
// was, and gets all the history of a commit that does not descend from its own.
func (m *Remote) Fetch(ctx context.Context, patterns ...string) (commits map[string]string, err error) {
	if len(patterns) == 0 {
		return map[string]string{}, nil
	}
	err = retry(ctx, func() error {
		if commits, err = m.list(ctx, m.fetch, patterns); err != nil {
			return err
		}
		have, err := m.repo.listRefs(ctx, fetchedPrefix)
		if err != nil {
			return err
		}
		var stale []string
		for ref, id := range commits {
			if have[m.localName(ref)] != id {
				stale = append(stale, ref)
			}
		}
		return m.bring(ctx, stale)
	})
	if err != nil {
		return nil, err
	}
	have, err := m.repo.listRefs(ctx, fetchedPrefix)
	if err != nil {
		return nil, err
	}
	for ref := range commits {
		if commits[ref], _, err = m.repo.peel(plumbing.NewHash(have[m.localName(ref)])); err != nil {
			return nil, fmt.Errorf("cannot use %s of %s: %w", ref, m.fetch, err)
		}
	}
	return commits, nil
}

// FetchCommit brings a commit by its id, unless it is here already. If the remote does not have
// it, or will not serve it, the error matches fs.ErrNotExist.
func (m *Remote) FetchCommit(ctx context.Context, commit string) error {
	_, err := m.repo.readCommit(commit)
	if err == nil || !plumbing.IsHash(commit) {
		return err
	}
	if err := retry(ctx, func() error { return m.bring(ctx, []string{commit}) }); err != nil {
		return err
	}
	_, err = m.repo.readCommit(commit)
	return err
}

// Deepen gives a shallow clone its whole history. It does nothing to any other.
func (m *Remote) Deepen(ctx context.Context) error {
	return retry(ctx, func() error {
		if !m.repo.isShallow() {
			return nil
		}
		return m.bring(ctx, []string{"HEAD"}, "--unshallow")
	})
}

// localName is flat, so that a branch a/b can follow a branch a, and B can stand beside b.
func (m *Remote) localName(source string) string {
	return fmt.Sprintf("%s%.10x", fetchedPrefix, sha256.Sum256([]byte(m.fetch.url+" "+source)))
}

func (m *Remote) bring(ctx context.Context, sources []string, flags ...string) error {
	if len(sources) == 0 {
		return nil
	}
	var refspecs strings.Builder
	for _, source := range sources {
		fmt.Fprintf(&refspecs, "+%s:%s\n", source, m.localName(source))
	}
	args := slices.Concat([]string{"fetch", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--stdin"}, flags, []string{"--", m.fetch.url})
	defer m.repo.announceUpdate()()
	_, err := m.git(ctx, m.fetch, "fetch from", refspecs.String(), args...)
	return err
}
