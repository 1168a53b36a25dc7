package libraries

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
)

// This file says what a name in a request means in a project.

// Same reports whether two rules' names may mean one library, or one a part of the other.
func Same(a, b string) bool {
	one, other := Rule{Name: a}, Rule{Name: b}
	return slices.ContainsFunc([]string{Python, Go, JavaScript, Rust}, func(language string) bool {
		x, y := one.Bare(), other.Bare()
		return one.appliesTo(language) && other.appliesTo(language) &&
			(strings.EqualFold(canonical(language, x), canonical(language, y)) || provides(language, x, y) || provides(language, y, x))
	})
}

// IsOwn reports whether a name is that of a file or a module of the tree.
func IsOwn(tree repofs.Tree, name string) bool {
	index := NewIndex(tree)
	return exists(tree, name) || languageOf(name) == Python || slices.ContainsFunc(languagesOf(tree, index.c.manifests), func(language string) bool {
		return index.Own(language, name)
	})
}

// Resolve returns a required library as the project names it, and whether the project lacks it. Where the tree does not
// show the language, the planned files may.
func Resolve(tree repofs.Tree, rule Rule, planned []string) (_ Rule, lacking bool) {
	index := NewIndex(tree)
	languages := languagesOf(tree, index.c.manifests)
	if i := slices.IndexFunc(index.c.declared, func(d dependency) bool { return rule.appliesTo(d.language) && Same(rule.Name, d.name) }); i >= 0 {
		if d := index.c.declared[i]; !slices.ContainsFunc(index.c.declared, rule.names) && (d.language == Go || strings.EqualFold(d.name, rule.Bare())) {
			rule.Name = d.name
		}
	}
	if len(Missing(Rules{Required: []Rule{rule}}, tree)) == 0 || IsOwn(tree, rule.Bare()) {
		return rule, false
	}
	if rule.MinVersion == "" && slices.ContainsFunc(languages, func(language string) bool {
		return imports(tree, language, func(module string) bool { return provides(language, rule.Bare(), module) }, strings.ToLower(rule.Bare()))
	}) {
		return rule, false
	}
	if written := languagesOfFiles(planned); rule.language() == "" && len(languages) != 1 && len(written) == 1 {
		for prefix, language := range prefixes {
			if language == written[0] {
				rule.Name = prefix + ":" + rule.Name
			}
		}
	}
	if cmp.Or(rule.language(), strings.Join(languages, " ")) == JavaScript { // npm's names have no capitals
		rule.Name = strings.ToLower(rule.Name)
	}
	return rule, true
}

func languagesOfFiles(files []string) (languages []string) {
	for _, file := range files {
		if language := languageOf(file); language != "" && !slices.Contains(languages, language) {
			languages = append(languages, language)
		}
	}
	return languages
}

// CheckAddable says why Add would not even try a library, if so.
func CheckAddable(tree repofs.Tree, rule Rule) error {
	language, _, err := locate(tree, manifestsOf(tree), rule)
	if err != nil {
		return err
	}
	return validate(language, rule)
}

// IsPart reports whether a name is that of a submodule of a library, such as httpx._client.
func IsPart(name, library string) bool {
	rest, found := strings.CutPrefix(strings.ToLower(Rule{Name: name}.Bare()), strings.ToLower(Rule{Name: library}.Bare()))
	return found && len(rest) > 1 && strings.ContainsAny(rest[:1], "./:")
}
