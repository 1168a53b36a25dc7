package gitops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Logged is a commit, as far as its place in history goes.
type Logged struct {
	ID, Message string
	Parents     []string
}

// Logged reads one commit.
func (r *Repo) Logged(commit string) (Logged, error) {
	c, err := r.readCommit(commit)
	if err != nil {
		return Logged{}, err
	}
	logged := Logged{ID: c.Hash.String(), Message: c.Message}
	for _, parent := range c.ParentHashes {
		logged.Parents = append(logged.Parents, parent.String())
	}
	return logged, nil
}

// Log lists the commits that the revision `to` reaches and from does not, newest first. from may be "", and a limit of 0 is none.
func (r *Repo) Log(ctx context.Context, from, to string, limit int) ([]string, error) {
	tip, _, err := r.Resolve(to)
	if err != nil || tip == "" {
		return nil, err
	}
	args := []string{"rev-list", fmt.Sprint("--max-count=", cmp.Or(limit, -1)), tip}
	if from != "" {
		if from, _, err = r.Resolve(from); err != nil {
			return nil, err
		}
		args = append(args, "^"+from)
	}
	out, err := r.localGit(ctx, localCall{}, args...)
	return strings.Fields(out), err
}

// Messages returns those of the limit commits nearest to a commit that are no merges. whole is false if
// history that would have counted is missing, as in a shallow clone.
func (r *Repo) Messages(commit string, limit int) (messages []string, whole bool) {
	whole = true
	for queue, next := []string{commit}, 0; commit != "" && next < len(queue) && next < 10*limit && len(messages) < limit; next++ {
		logged, err := r.Logged(queue[next])
		if err != nil {
			whole = false
			continue
		}
		if len(logged.Parents) < 2 {
			messages = append(messages, logged.Message)
		}
		for _, parent := range logged.Parents {
			if !slices.Contains(queue, parent) {
				queue = append(queue, parent)
			}
		}
	}
	return messages, whole || len(messages) == limit
}

// FetchHistory gives a shallow clone depth more commits behind a ref of the remote. It does nothing to any other.
func (m *Remote) FetchHistory(ctx context.Context, ref string, depth int) error {
	if err := checkRefName(ref); err != nil || !m.repo.isShallow() {
		return err
	}
	return retry(ctx, func() error { return m.bring(ctx, []string{ref}, fmt.Sprint("--deepen=", depth)) })
}
