package convention

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

var (
	identity   = lazy.MustCompile(`^([^<>\pC]*[^<>\pC ]) *<([^<>\s@]+@[^<>\s@]+)>$`)
	branchName = lazy.MustCompile(`^\w[\w-]*([./][\w-]+)*$`)
	reviewer   = lazy.MustCompile(`^@?[\w-]+(/[\w.-]+)?$`)
)

// Author splits "Name <email>". Both are "" for anything else.
func Author(author string) (name, email string) {
	if parts := identity.FindStringSubmatch(author); parts != nil {
		return parts[1], parts[2]
	}
	return "", ""
}

// Validate finds the faults in the settings for conventions that would otherwise show only after the model's work.
func Validate(s settings.Settings) error {
	for _, t := range []struct{ key, template, allowed string }{
		{"subject", s.Templates.Subject, "{title} {type} {issue} {task} {run}"},
		{"branch", s.Templates.Branch, "{slug} {type} {issue}"},
		{"title", s.Templates.Title, "{title} {type} {issue} {run}"},
	} {
		rest := placeholder.ReplaceAllStringFunc(t.template, func(name string) string {
			if slices.Contains(strings.Fields(t.allowed), name) {
				return ""
			}
			return name
		})
		if strings.ContainsAny(rest, "{}\n") || text.Clean(rest) != rest {
			return fmt.Errorf("templates.%s is %q: write one line, whose placeholders are among %s", t.key, text.Line(t.template, 80), t.allowed)
		}
	}
	for issue := range 2 {
		name := Branch(s.Templates.Branch, Change{Title: "x", Type: Feature, Issue: issue}, "")
		if !branchName.MatchString(name) || strings.Contains(name+"/", ".lock/") || strings.HasPrefix(name, "refs/") || name == "HEAD" {
			return fmt.Errorf("templates.branch gives names such as %q, which no branch can have: use letters, digits, and '-', '_', '.' or '/' between them", name)
		}
	}
	if name, _ := Author(s.Commit.Author); name == "" && s.Commit.Author != "" {
		return fmt.Errorf("commit.author is %q: write it as Name <name@example.com>", text.Line(s.Commit.Author, 80))
	}
	if key := s.Commit.SigningKey; strings.Contains(key, "PRIVATE KEY") || strings.Contains(key, "\n") {
		return errors.New("commit.signing_key holds a key: save it in a file, and give that file's path")
	}
	for _, name := range s.PullRequest.Reviewers {
		if !reviewer.MatchString(name) {
			return fmt.Errorf("pull_request.reviewers has %q: write a list of logins, and teams as ORG/TEAM", text.Line(name, 80))
		}
	}
	return validPatterns(s)
}

func validPatterns(s settings.Settings) error {
	const broken = "%s has the broken pattern %q: write a path, or a glob such as gen/**"
	for _, pattern := range s.Generated {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf(broken, "generated", pattern)
		}
	}
	for _, fix := range s.Fix {
		for _, pattern := range fix.Paths {
			if !doublestar.ValidatePattern(pattern) {
				return fmt.Errorf(broken, "fix.paths", pattern)
			}
		}
	}
	return nil
}
