package gitops

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pullwright/pullwright/internal/repofs"
)

// Ignored reports whether `git add` would refuse a new file at path, going by the snapshot's
// .gitignore files, info/exclude and the user's global excludes. A tracked path is never ignored.
func (s *Snapshot) Ignored(path string) bool {
	if _, err := s.find(path); err == nil {
		return false
	}
	var rules []ignoreRule
	dir := ""
	for name := range strings.SplitSeq(path, "/") {
		rules = append(rules, s.ignoreRules(dir)...)
		// No rule can bring back a file whose folder is excluded.
		if s.repo.excluded(rules, dir+name, len(dir+name) < len(path)) {
			return true
		}
		dir += name + "/"
	}
	return false
}

// ignoreRule is one line of an ignore file. go-git's matcher is not used, because it disagrees
// with Git on negations, "**" and character classes.
type ignoreRule struct {
	dir, glob         string
	negated, dirsOnly bool
}

func (r *Repo) excluded(rules []ignoreRule, path string, isDir bool) bool {
	for _, rule := range slices.Backward(rules) {
		glob, name := rule.glob, path[len(rule.dir):]
		if r.config().on("core.ignorecase") {
			glob, name = strings.ToLower(glob), strings.ToLower(name)
		}
		if ok, _ := doublestar.Match(glob, name); ok && (isDir || !rule.dirsOnly) {
			return !rule.negated
		}
	}
	return false
}

// ignoreRules returns the rules that start at dir ("" or with a final slash), weakest first.
func (s *Snapshot) ignoreRules(dir string) []ignoreRule {
	if rules, ok := s.ignores.Load(dir); ok {
		return rules.([]ignoreRule)
	}
	var rules []ignoreRule
	if dir == "" {
		for _, file := range s.repo.excludeFiles() {
			data, _ := os.ReadFile(file) // both are optional
			rules = append(rules, parseIgnore(dir, data)...)
		}
	}
	if entry, ok := s.Stat(dir + ".gitignore"); ok && entry.Mode != repofs.Symlink {
		data, _ := s.Read(entry.Path) // Git, too, goes on without one that it cannot read
		rules = append(rules, parseIgnore(dir, data)...)
	}
	s.ignores.Store(dir, rules)
	return rules
}

func (r *Repo) excludeFiles() []string {
	return []string{r.userFile("core.excludesfile", "ignore"), filepath.Join(r.GitDir(), "info", "exclude")}
}

// globDialect rewrites Git's patterns for doublestar, where braces are special and classes have no names.
var globDialect = strings.NewReplacer(
	`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`,
	"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z",
	"[:alnum:]", "a-zA-Z0-9", "[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t", "[:blank:]", " \t",
)

func parseIgnore(dir string, data []byte) []ignoreRule {
	var rules []ignoreRule
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if glob == "" || glob[0] == '#' {
			continue
		}
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		rule := ignoreRule{dir: dir}
		glob, rule.negated = strings.CutPrefix(glob, "!")
		glob, rule.dirsOnly = strings.CutSuffix(glob, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		if strings.HasSuffix(glob, "/**") { // what is inside, but not the folder itself
			glob += "/*"
		}
		rule.glob = globDialect.Replace(strings.TrimPrefix(glob, "/"))
		rules = append(rules, rule)
	}
	return rules
}
