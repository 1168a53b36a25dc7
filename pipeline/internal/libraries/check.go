package libraries

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
)

// Check returns, for the model, how the files at paths in after break the rules or bring in a new
// dependency. What base already had is never reported. Installed, which may be nil, says whether
// a top-level module can be imported though nothing declares it.
func Check(rules Rules, base, after repofs.Tree, paths []string, installed func(language, name string) bool) []string {
	c := checker{
		rules: rules, base: base, after: after, installed: installed,
		declared: dependenciesOf(manifestsOf(base)), manifests: manifestsOf(after), files: ownFiles(after),
	}
	var messages []string
	for _, file := range paths {
		if notOurs.MatchString(file) {
			continue
		}
		if manifestLanguage(file) != "" {
			messages = append(messages, c.checkManifest(file)...)
		}
		messages = append(messages, c.checkImports(file)...)
	}
	return slices.Compact(messages)
}

type checker struct {
	rules       Rules
	base, after repofs.Tree
	installed   func(language, name string) bool
	declared    []dependency // in base
	manifests   []manifest   // of after
	files       []string     // of after
}

func (c checker) checkImports(file string) []string {
	language := languageOf(file)
	if language == "" {
		return nil
	}
	old := importsOf(file, read(c.base, file))
	var messages []string
	for _, u := range importsOf(file, read(c.after, file)) {
		if slices.ContainsFunc(old, func(o use) bool { return o.module == u.module }) {
			continue
		}
		if name, why, ok := c.prohibited(language, u.module); ok {
			messages = append(messages, fmt.Sprintf("%s:%d: %s is prohibited%s; do not import it", file, u.line, name, why))
		} else if !c.available(language, file, u.module) {
			messages = append(messages, fmt.Sprintf("%s:%d: %s is not part of this project or its dependencies; use the standard library or what the project already uses",
				file, u.line, topLevel(language, u.module)))
		}
	}
	return messages
}

func (c checker) prohibited(language, module string) (name, why string, found bool) {
	for _, rule := range c.rules.Prohibited {
		if rule.appliesTo(language) && provides(language, rule.Bare(), module) && (language != Go || strings.Contains(rule.Name, "/") || !c.isOwn(Go, module)) {
			return rule.Bare(), rule.why(), true
		}
	}
	for _, rule := range c.rules.Required {
		if !rule.appliesTo(language) {
			continue
		}
		// A submodule is written in full, or relative to its library.
		inLibrary, sep := provides(language, rule.Bare(), module), separator(language)
		for _, sub := range rule.Prohibited {
			if within(language, module, sub) && (inLibrary || strings.Contains(sub, sep)) || inLibrary && strings.Contains(module+sep, sep+sub+sep) {
				return sub, " (the rest of " + rule.Bare() + " is allowed)", true
			}
		}
	}
	return "", "", false
}

func (c checker) available(language, file, module string) bool {
	if isStandard(language, module) || c.isOwn(language, module) || c.isRequired(language, module) {
		return true
	}
	if slices.ContainsFunc(c.declared, func(d dependency) bool { return d.language == language && mayProvide(language, d.name, module) }) {
		return true
	}
	top := topLevel(language, module)
	switch {
	case language == Java: // Maven passes dependencies on, so only the compiler can tell
		return true
	case language == Go && !slices.ContainsFunc(c.manifests, func(m manifest) bool { return m.language == Go }) && !strings.Contains(module, "."):
		return true
	case language == JavaScript && c.isAlias(file, module), c.installed != nil && c.installed(language, top):
		return true
	}
	return imports(c.base, language, func(other string) bool { return topLevel(language, other) == top }, top)
}

func (c checker) isRequired(language, module string) bool {
	return slices.ContainsFunc(c.rules.Required, func(r Rule) bool { return r.appliesTo(language) && mayProvide(language, r.Bare(), module) })
}

// isOwn reports whether the module is in the repository. Search paths are not known, so any folder
// or source file of that name counts, except in Go.
func (c checker) isOwn(language, module string) bool {
	for _, m := range c.manifests {
		if m.language == language && slices.ContainsFunc(m.own, func(own string) bool {
			return within(language, module, own) || language != Go && provides(language, own, module)
		}) {
			return true
		}
	}
	if language == Go {
		return false
	}
	top := topLevel(language, module)
	return slices.ContainsFunc(c.files, func(file string) bool {
		stem, _, _ := strings.Cut(path.Base(file), ".")
		switch {
		case languageOf(file) != language && path.Ext(file) != ".pyx":
			return false
		case language == JavaScript: // a bare name reaches only what lies in a source root
			file = strings.TrimPrefix(file, "src/")
			return strings.HasPrefix(file, top+"/") || stem == top && !strings.Contains(file, "/") && c.hasBaseURL()
		}
		return stem == top || strings.Contains("/"+file, "/"+top+"/")
	})
}

var (
	scriptConfig = lazy.MustCompile(`(^|/)[tj]sconfig[\w.-]*\.json$`)
	pathAlias    = lazy.MustCompile(`"([^"*]+)\*?"\s*:\s*\[`)
)

func (c checker) hasBaseURL() bool {
	return strings.Contains(read(c.after, "tsconfig.json")+read(c.after, "jsconfig.json"), `"baseUrl"`)
}

// isAlias reports whether the "paths" of a TypeScript config at or above file define the module.
func (c checker) isAlias(file, module string) bool {
	return slices.ContainsFunc(c.files, func(config string) bool {
		if dir := path.Dir(config); !scriptConfig.MatchString(config) || dir != "." && !strings.HasPrefix(file, dir+"/") {
			return false
		}
		_, paths, _ := strings.Cut(read(c.after, config), `"paths"`)
		paths, _, _ = strings.Cut(paths, "}")
		return slices.ContainsFunc(pathAlias.FindAllStringSubmatch(paths, -1), func(m []string) bool { return strings.HasPrefix(module, m[1]) })
	})
}

// imports reports whether any source file imports a matching module. Only files that hold the
// hint are parsed.
func imports(tree repofs.Tree, language string, matches func(module string) bool, hint string) bool {
	return slices.ContainsFunc(ownFiles(tree), func(file string) bool {
		if languageOf(file) != language {
			return false
		}
		src := read(tree, file)
		return strings.Contains(src, hint) && slices.ContainsFunc(importsOf(file, src), func(u use) bool { return matches(u.module) })
	})
}

func (c checker) checkManifest(file string) []string {
	src := read(c.after, file)
	old, edited := parseManifest(file, read(c.base, file)), parseManifest(file, src)
	var messages []string
	for _, d := range edited.dependencies {
		if slices.Contains(old.dependencies, d) {
			continue
		}
		if problem := c.dependencyProblem(d, old); problem != "" {
			line := 1 + strings.Count(src[:max(strings.Index(src, d.name[strings.LastIndex(d.name, ":")+1:]), 0)], "\n")
			messages = append(messages, fmt.Sprintf("%s:%d: %s", file, line, problem))
		}
	}
	for _, rule := range c.rules.Required {
		if slices.ContainsFunc(old.dependencies, rule.names) && !slices.ContainsFunc(dependenciesOf(c.manifests), rule.names) {
			messages = append(messages, fmt.Sprintf("%s:1: %s is required; keep it among the dependencies", file, rule.Bare()))
		}
	}
	return messages
}

func (c checker) dependencyProblem(d dependency, old manifest) string {
	same := func(other dependency) bool {
		return other.language == d.language && canonical(d.language, other.name) == canonical(d.language, d.name)
	}
	for _, rule := range c.rules.Required {
		if !rule.names(d) {
			continue
		}
		if below(d.version, rule.minimum()) {
			return fmt.Sprintf("%s must be version %s or later", d.name, rule.minimum())
		}
		return ""
	}
	for _, rule := range c.rules.Prohibited {
		if rule.names(d) && !slices.ContainsFunc(old.dependencies, same) {
			return fmt.Sprintf("%s is prohibited%s; remove it", d.name, rule.why())
		}
	}
	isOwn := slices.ContainsFunc(c.manifests, func(m manifest) bool {
		return m.file != d.file && slices.ContainsFunc(m.own, func(own string) bool { return same(dependency{language: m.language, name: own}) })
	})
	if isOwn || slices.ContainsFunc(c.declared, same) {
		return ""
	}
	return d.name + " is a new dependency, and none may be added; remove it and use the standard library or what the project already uses"
}

// Unused names the required libraries that nothing imports, if paths holds source files in their language.
func Unused(rules Rules, after repofs.Tree, paths []string) []string {
	declared := dependenciesOf(manifestsOf(after))
	var unused []string
	for _, rule := range rules.Required {
		language := rule.language()
		if i := slices.IndexFunc(declared, rule.names); i >= 0 {
			language = cmp.Or(language, declared[i].language)
		}
		var changed []string
		for _, file := range paths {
			if l := languageOf(file); l != "" && cmp.Or(language, l) == l && exists(after, file) && !slices.Contains(changed, l) {
				changed = append(changed, l)
			}
		}
		used := slices.ContainsFunc(changed, func(l string) bool {
			return imports(after, l, func(module string) bool { return mayProvide(l, rule.Bare(), module) }, "")
		})
		if len(changed) > 0 && !used {
			unused = append(unused, rule.Bare())
		}
	}
	return unused
}

// Missing returns the required libraries that no manifest declares, or that one declares below
// their minimum version.
func Missing(rules Rules, tree repofs.Tree) []Rule {
	if len(rules.Required) == 0 {
		return nil
	}
	manifests := manifestsOf(tree)
	declared, languages := dependenciesOf(manifests), languagesOf(tree, manifests)
	var missing []Rule
	for _, rule := range rules.Required {
		candidates := languages
		if rule.language() != "" {
			candidates = []string{rule.language()}
		} else if len(candidates) == 0 {
			candidates = []string{Python, Go, JavaScript}
		}
		builtIn := slices.ContainsFunc(candidates, func(l string) bool { return isStandard(l, rule.Bare()) })
		own := slices.ContainsFunc(manifests, func(m manifest) bool {
			return slices.ContainsFunc(m.own, func(name string) bool { return rule.names(dependency{language: m.language, name: name}) })
		})
		tooOld := func(d dependency) bool { return rule.names(d) && below(d.version, rule.minimum()) }
		if !builtIn && !own && !rule.Present && (!slices.ContainsFunc(declared, rule.names) || slices.ContainsFunc(declared, tooOld)) {
			missing = append(missing, rule)
		}
	}
	return missing
}

// languagesOf lists the languages of the shallowest manifests or, without any, of the source files.
func languagesOf(tree repofs.Tree, manifests []manifest) []string {
	var languages []string
	for _, m := range manifests {
		if strings.Count(m.file, "/") == strings.Count(manifests[0].file, "/") {
			languages = append(languages, m.language)
		}
	}
	if len(manifests) == 0 {
		languages = languagesOfFiles(ownFiles(tree))
	}
	slices.Sort(languages)
	return slices.Compact(languages)
}
