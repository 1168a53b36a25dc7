// Package convention words commit subjects, branch names and pull request titles as a repository wants them.
package convention

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	subjectRunes = 72
	titleRunes   = 200
	slugBytes    = 40
)

// Change is what a template is filled from. Type is as TypeOf gives it. Issue is 0 if there is none.
type Change struct {
	Title, Type string
	Issue       int
	Run, Task   string
	// Style and Files shape a subject that has no template.
	Style Style
	Files []string
}

var placeholder = lazy.MustCompile(`\{[^{}]*\}`)

func (c Change) values() map[string]string {
	values := map[string]string{"{title}": c.Title, "{type}": c.Type, "{run}": c.Run, "{task}": c.Task, "{issue}": ""}
	if c.Issue != 0 {
		values["{issue}"] = strconv.Itoa(c.Issue)
	}
	return values
}

// Subject is a commit's first line.
func Subject(template string, conventional bool, c Change) string {
	if template == "" && !conventional {
		template, c.Title = c.Style.apply(c.Title, c.Files)
	}
	return line(template, conventional, c, subjectRunes)
}

// Title is a pull request's title. A conventional one is as short as a subject, which a squash merge makes it.
func Title(template string, conventional bool, c Change) string {
	if conventional {
		return line(template, conventional, c, subjectRunes)
	}
	return line(template, conventional, c, titleRunes)
}

// line shortens the title, and never the template's own words. The title is untrusted, and the template is not.
func line(template string, conventional bool, c Change, limit int) string {
	c.Title = text.Line(c.Title, 1000)
	if conventional && template == "" {
		template = "{type}: {title}"
		if prefix, _, _ := split(c.Title); prefix != "" && len(prefix) < limit/2 { // with its scope
			template = strings.NewReplacer("{", "", "}", "").Replace(text.Inert(prefix)) + ": {title}"
		}
	}
	template = cmp.Or(template, "{title}")
	title := c.Title
	if strings.Contains(template, "{type}") || conventional {
		_, _, title = split(title)
	}
	if conventional {
		title = description(title)
	}
	c.Title = "x"
	room := limit - len([]rune(fill(template, c))) + 1
	if conventional && strings.ContainsFunc(title, func(r rune) bool { return r > 0xFFFF }) { // commitlint counts each as two
		room = room * 2 / 3
	}
	c.Title = text.Inert(text.Line(title, max(room, limit/3)))
	return fill(template, c)
}

// fill leaves out each word that has a placeholder with no value, such as "(#{issue})" without an issue.
func fill(template string, c Change) string {
	values := c.values()
	var words []string
	for word := range strings.FieldsSeq(template) {
		whole := true
		word = placeholder.ReplaceAllStringFunc(word, func(name string) string {
			whole = whole && values[name] != ""
			return values[name]
		})
		if whole {
			words = append(words, word)
		}
	}
	return cmp.Or(strings.Join(words, " "), c.Title)
}

var (
	notInSlug = lazy.MustCompile(`[^a-z0-9]+`)
	// Without an issue, its number takes one separator along: a slash only if it is a whole part of the name.
	issueInPart = lazy.MustCompile(`\{issue\}[-_.]|[-_.]\{issue\}`)
	issueAsPart = strings.NewReplacer("/{issue}/", "/", "/{issue}", "", "{issue}/", "")
)

// Branch is a branch's name. fallback stands in for a title that has no letter or digit of ASCII.
func Branch(template string, c Change, fallback string) string {
	title := c.Title
	if strings.Contains(template, "{type}") {
		_, _, title = split(title)
	}
	if c.Issue == 0 {
		template = issueAsPart.Replace(issueInPart.ReplaceAllString(template, ""))
	}
	if template == "" && c.Issue != 0 {
		template = "pullwright/issue-{issue}"
	}
	values := c.values()
	values["{slug}"] = cmp.Or(slug(title), fallback)
	return placeholder.ReplaceAllStringFunc(cmp.Or(template, "pullwright/{slug}"), func(name string) string { return values[name] })
}

func slug(title string) string {
	s := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(title), "-"), "-")
	if len(s) > slugBytes {
		s = s[:slugBytes+1]
		s = s[:max(strings.LastIndexByte(s, '-'), slugBytes/2)]
	}
	return strings.Trim(s, "-")
}
