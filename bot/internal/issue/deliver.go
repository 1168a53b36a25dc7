package issue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

// defaultAccount is whom a workflow's own token writes as.
const defaultAccount = "github-actions[bot]"

// deliver does first what can safely be done twice. Its save, which only one job wins, puts the comments in the outbox.
func (s *session) deliver(ctx context.Context, a *action) error {
	s.worked = true
	if s.unpushed() {
		if err := s.pushBranch(ctx); errors.Is(err, gitops.ErrMoved) {
			return nil // the next look finds who moved it
		} else if errors.Is(err, gitops.ErrWorkflow) {
			return s.updateForWorkflows(ctx, err)
		} else if err != nil {
			return err
		}
	}
	if s.changed() {
		if err := s.describe(ctx); err != nil {
			return fmt.Errorf("%w. The work is on the branch %s", err, s.record.Forge.Branch)
		}
		if s.closed() && s.record.Forge.PullRequest != 0 {
			return nil // the next look finds whether the push came in time
		}
		if err := cmp.Or(s.setStatus(ctx), s.announce(ctx)); err != nil {
			return err
		}
		s.askToReview(ctx)
	}
	return s.annotate(ctx, func(r *record.Record) {
		f := r.Forge
		f.Outbox = append(f.Outbox, post.Comments(r, s.home(), s.pull)...)
		if a.mark(&s.state, r); r.Finished() {
			f.Replies = nil
		}
		if s.pull != nil {
			f.PullRequest = s.pull.Number
		}
	})
}

// setStatus shows the verdict on its commit. A token that may not do so holds nothing back.
func (s *session) setStatus(ctx context.Context) error {
	r := s.record
	words, _ := r.Summary()
	err := s.Forge.SetStatus(ctx, r.Head, forge.Status{Success: r.Outcome == record.Passed, Description: words, URL: s.pull.URL})
	switch {
	case err == nil || ctx.Err() != nil || errors.Is(err, forge.ErrUnavailable) || errors.Is(err, forge.ErrRateLimited):
		return err
	case s.Workflow != "" && errors.Is(err, forge.ErrPermission):
		s.notice("The verdict was not posted as a commit status. In the workflow, add `statuses: write` to the job's permissions " +
			"(for an App, `permission-statuses: write`). To have people's pushes checked at once, also add `synchronize` to the types of `pull_request`.")
	default:
		s.notice("%v", err)
	}
	return nil
}

// askToReview asks each reviewer whose comments led to commits for another look. The replies tell them too, so it may fail.
func (s *session) askToReview(ctx context.Context) {
	r, owed := s.record, map[string]bool{}
	for _, reply := range r.Forge.Replies {
		if result := r.Result(reply.TaskID); result != nil && len(r.OnBranch(result.Commits())) > 0 && reply.By != s.pull.Author.Login {
			owed[reply.By] = true
		}
	}
	if len(owed) == 0 {
		return
	}
	reviews, err := s.Forge.Reviews(ctx, s.pull.Number)
	for _, review := range reviews {
		if login := review.Author.Login; owed[login] && login != "" {
			owed[login], err = false, errors.Join(err, s.Forge.RequestReview(ctx, s.pull.Number, login))
		}
	}
	if err != nil {
		s.notice("%v", err)
	}
}

func (s *session) pushBranch(ctx context.Context) error {
	r := s.record
	if err := s.Remote.Push(ctx, branchRef(r.Forge.Branch), s.tip, r.Head); err != nil {
		return fmt.Errorf("%w. The work is kept in %s", err, gitops.RunRef(r.RunID))
	}
	s.tip = r.Head
	return s.annotate(ctx, func(r *record.Record) { r.Forge.Pushed = r.Head })
}

// describe opens the pull request or updates it. A forge may count a description's length in its own way.
func (s *session) describe(ctx context.Context) (err error) {
	r := s.record
	form, err := s.form()
	if err == nil && s.pull != nil && s.pull.Base != r.BaseName && (r.Stacked() || s.pull.Base != s.Repository.DefaultBranch && r.Forge.Runs > 1) {
		err = s.Forge.SetBase(ctx, s.pull.Number, r.BaseName)
	}
	if err != nil {
		return err
	}
	draft := post.Draft(r)
	if round := r.Round(); s.pull != nil && round != nil && round.NoEffect && round.Before != nil && round.Before.Head == r.Head {
		draft = s.pull.Draft // people may have set it, and nothing has changed
	}
	for limit := post.Limit; limit >= post.Limit/8; limit /= 2 {
		body := form + post.Description(r, limit-utf8.RuneCountInString(form), s.self.Login == defaultAccount)
		content := forge.PullContent{Title: post.Title(r), Body: body, Draft: draft}
		var pull forge.Pull
		if pull, err = s.upsertPull(ctx, content); err == nil {
			s.pull = &pull
		}
		if !errors.Is(err, forge.ErrTooLong) {
			break
		}
	}
	return err
}

func (s *session) upsertPull(ctx context.Context, content forge.PullContent) (forge.Pull, error) {
	if s.pull != nil {
		return s.Forge.UpdatePull(ctx, s.pull.Number, content)
	}
	branch := s.record.Forge.Branch
	pull, err := s.Forge.CreatePull(ctx, branch, s.record.BaseName, content)
	if !errors.Is(err, forge.ErrExists) {
		return pull, err
	}
	if pull, err = s.Forge.FindPull(ctx, branch); err != nil {
		return pull, err
	}
	return s.Forge.UpdatePull(ctx, pull.Number, content)
}
