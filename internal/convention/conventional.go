package convention

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
)

// History is how many commits Detect wants to see.
const History = 30

var header = lazy.MustCompile(`^(?i:(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test))((?:\([^()]+\))?!?): +(\S.*)$`)

// split takes a Conventional Commits prefix, such as "fix(cli)!", off a subject that has one.
func split(subject string) (prefix, kind, rest string) {
	parts := header.FindStringSubmatch(subject)
	if parts == nil {
		return "", "", subject
	}
	kind = strings.ToLower(parts[1])
	return kind + parts[2], kind, parts[3]
}

var commitlintFiles = strings.Fields(`.commitlintrc .commitlintrc.json .commitlintrc.yaml .commitlintrc.yml .commitlintrc.js .commitlintrc.cjs
	.commitlintrc.mjs .commitlintrc.ts commitlint.config.js commitlint.config.cjs commitlint.config.mjs commitlint.config.ts package.json`)

// Detect reports whether a repository uses Conventional Commits: commitlint's config says so, or at least two
// and two thirds of the latest messages are such. Those of bots, and Git's own for reverts, do not vote.
func Detect(tree repofs.Tree, messages []string) bool {
	for _, name := range commitlintFiles {
		if data, err := tree.Read(name); err == nil && strings.Contains(string(data), "config-conventional") {
			return true
		}
	}
	votes, conventional := 0, 0
	for _, subject := range byPeople(messages) {
		votes++
		if _, kind, _ := split(subject); kind != "" && strings.HasPrefix(subject, kind) {
			conventional++
		}
	}
	return conventional >= 2 && 3*conventional >= 2*votes
}

// byPeople returns the subjects that people wrote.
func byPeople(messages []string) (subjects []string) {
	for _, message := range messages {
		subject, body, _ := strings.Cut(message, "\n")
		if !strings.HasPrefix(subject, `Revert "`) && !strings.Contains(body, "\nPullwright-Run: ") && !strings.Contains(body, "\nSigned-off-by: dependabot") {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

var verbs = []struct{ kind, words string }{
	{"fix", "fix fixes correct repair mend resolve handle prevent avoid address bug"},
	{"refactor", "refactor rename move extract inline simplify split restructure"},
	{"perf", "speed optimise optimize"},
	{"docs", "document"},
	{"test", "test"},
	{"build", "bump upgrade"},
}

var (
	docFile  = lazy.MustCompile(`(?i)^docs?/|\.(md|mdx|rst|adoc)$`)
	testFile = lazy.MustCompile(`(^|/)(tests?|__tests__|testdata)/|(^|/)test_[^/]*$|[._](test|spec)\.\w+$`)
	symptom  = lazy.MustCompile(`(?i)\b(bug|crash(es)?|panics?|fails|broken|wrong|incorrect|regression)\b`)
)

// TypeOf chooses a Conventional Commits type: the title's own, or else from the files, or from the title's
// words. It is "" if none of them tells.
func TypeOf(title string, files []string) string {
	if _, kind, _ := split(title); kind != "" {
		return kind
	}
	all := func(pattern *lazy.Regexp) bool {
		return len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return !pattern.MatchString(path.Clean(file)) })
	}
	switch {
	case all(testFile):
		return "test"
	case all(docFile):
		return "docs"
	}
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(title)), " ")
	for _, verb := range verbs {
		if slices.Contains(strings.Fields(verb.words), strings.Trim(first, "[]:")) {
			return verb.kind
		}
	}
	if symptom.MatchString(title) {
		return "fix"
	}
	return ""
}

// Feature is the type of a change that shows no other.
const Feature = "feat"

// description makes a title fit to follow a type: no capital first, and no full stop. A name keeps its
// capitals, inside backticks.
func description(title string) string {
	title = cmp.Or(strings.TrimRight(title, ". "), "make the requested change")
	first, size := utf8.DecodeRuneInString(title)
	if !unicode.IsUpper(first) && !unicode.IsTitle(first) {
		return title
	}
	word, _, _ := strings.Cut(title, " ")
	if strings.ContainsFunc(word[size:], unicode.IsUpper) || unicode.ToLower(first) == first {
		name := strings.TrimRight(word, ":,;")
		return "`" + name + "`" + title[len(name):]
	}
	return string(unicode.ToLower(first)) + title[size:]
}
