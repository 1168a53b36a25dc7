package issue

import (
	"context"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

// conventions returns the settings for a new run. A job's clone is shallow, so it also fetches the history
// that shows how the repository words its commits.
func (s *session) conventions(ctx context.Context, order pipeline.Order, trusted string) (settings.Settings, error) {
	found, err := s.Settings(trusted)
	if mode := found.Commit.Conventional; err != nil || mode == settings.Always || mode == settings.Never {
		return found, err
	}
	if _, whole := s.Repo.Messages(order.Base, convention.History); !whole {
		if err := s.Remote.FetchHistory(ctx, branchRef(order.BaseName), convention.History); err != nil {
			s.notice("The history could not be fetched, so Conventional Commits may go undetected: %v", err)
		}
	}
	return found, nil
}

// templateFolders are where the forges look for a pull request's template.
var (
	templateFolders = []string{".github", ".", "docs", ".gitea", ".forgejo"}
	templateName    = regexp.MustCompile(`(?i)^pull_request_template(\.md|\.txt)?$`)
)

// form is the part of the description above the report: the repository's template, or what people have made of it.
func (s *session) form() (string, error) {
	r, wanted := s.record, s.record.Settings.PullRequest.Template
	if s.pull != nil {
		if kept := post.KeptForm(s.pull.Body, r.RunID); kept != "" {
			return kept, nil
		}
	}
	if wanted == settings.Off {
		return "", nil
	}
	base, err := s.Repo.Snapshot(r.Base)
	if err == nil && wanted == "" {
		wanted, err = findTemplate(base)
	}
	if err != nil || wanted == "" {
		return "", err
	}
	data, err := base.Read(path.Clean(wanted))
	template, isText := text.Decode(data)
	if err != nil || !isText {
		s.notice("The pull request has no template, as %q is no text file of the base: mend pull_request.template.", wanted)
	}
	return post.Form(template, r.RunID), nil
}

func findTemplate(tree repofs.Tree) (string, error) {
	files, err := tree.Files()
	for _, folder := range templateFolders {
		for _, file := range files {
			if path.Dir(file.Path) == folder && file.Mode != repofs.Symlink && templateName.MatchString(path.Base(file.Path)) {
				return file.Path, nil
			}
		}
	}
	return "", err
}

// announce gives a new pull request its labels and reviewers. What people take off later stays off.
// A refusal does not hold the work back, and is told on the pull request.
func (s *session) announce(ctx context.Context) error {
	r, number := s.record, s.pull.Number
	if r.Forge.PullRequest == number {
		return nil
	}
	var refused []error
	if labels := r.Settings.PullRequest.Labels; len(labels) > 0 {
		refused = append(refused, s.Forge.AddLabels(ctx, number, labels))
	}
	for _, reviewer := range r.Settings.PullRequest.Reviewers {
		if reviewer = strings.TrimPrefix(reviewer, "@"); !strings.EqualFold(reviewer, s.pull.Author.Login) {
			refused = append(refused, s.Forge.RequestReview(ctx, number, reviewer))
		}
	}
	problem := errors.Join(refused...)
	if problem == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	s.notice("%v", problem)
	return s.say(ctx, record.Reply{Key: "announce", On: number, Text: post.NotAnnounced(s.public(problem))})
}
