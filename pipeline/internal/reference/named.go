// Package reference finds the APIs that an error or a task names, and reads their signatures and documentation
// from the installed packages. docs/errors.md is its manual.
package reference

import (
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/syntax"
)

// API is a name in a package that is not the repository's own. File is a source file that would use it.
type API struct {
	Language, File string
	Module, Name   string
	// InError says that an error is about the name, so that it is worth telling if its last part does not exist.
	InError bool
}

func (a API) String() string { return strings.Trim(a.Module+"."+a.Name, ".") }

// Language is the language of the first source file among files, or "".
func Language(files []string) string {
	for _, file := range files {
		if language := libraries.Language(file); language != "" {
			return language
		}
	}
	return ""
}

var (
	// aboutAPI tells a misused API from a wrong result, which no documentation mends.
	aboutAPI = lazy.MustCompile(`\b(Type|Attribute|Import|Value|Syntax)Error\b|error TS\d+|undefined|arguments in call|cannot use |assignment mismatch|unknown field|does not implement`)
	// In these, the first group holds the second.
	members = []*lazy.Regexp{
		lazy.MustCompile(`module '([\w.]+)' has no attribute '(\w+)'`),
		lazy.MustCompile(`'(?:[\w.]+\.)?(\w+)'(?: object)? has no attribute '(\w+)'`),
		lazy.MustCompile(`TypeError: (\w+)\.(\w+)\(\) `),
		lazy.MustCompile(`\(type \*?(?:"(?:[^"]*/)?)?(\w+"?\.\w+)\S* has no field or method (\w+)`),
		lazy.MustCompile(`(?:module|Module) '"?([^'"]+)"?' (?:does not provide an export named|has no exported member(?: named)?) '(\w+)'`),
	}
	// In these, the second holds the first.
	membersReversed = lazy.MustCompile(`(?:cannot import name|Property) '(\w+)' (?:from|does not exist on type) '([\w.]+)['<]`)
	place           = lazy.MustCompile(`([\w./-]+\.\w+)(?:", line |:|\()(\d+)`)
	usedName        = lazy.MustCompile("(?:^|[^\\w./-])(`?)([A-Za-z_]\\w*(?:\\.[A-Za-z_]\\w*)*)(\\(?)")
	fileName        = lazy.MustCompile(`\.(go|py|[cm]?[jt]sx?|json|md|txt|ya?ml|toml|csv|html|sql|db|sh|com|org|io)$`)
	plainModule     = lazy.MustCompile(`^[A-Za-z@][\w@:./~-]*$`)
	// The test runner is named in every failure, and two of Python's modules act when they are imported.
	uninteresting = lazy.MustCompile(`^(unittest|pytest|testing|(node:)?(test|assert)|this|antigravity)\b|__main__`)
	pythonTypes   = strings.Fields("bytes dict float frozenset int list set str tuple")
)

// Named lists the APIs in an error, then those in a task's words, as the files of tree would mean them.
func Named(tree repofs.Tree, files []string, failure, task string) (apis []API) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return readers[libraries.Language(file)] == nil })
	if len(files) == 0 {
		return nil
	}
	index := libraries.NewIndex(tree)
	var scopes []scope
	for _, file := range files {
		source, _ := tree.Read(file) // one that is still to be written imports nothing
		scopes = append(scopes, scope{index, libraries.Language(file), file, bindings(file, source)})
	}
	add := func(found []API, inError bool) {
		for _, api := range found {
			api.InError = inError
			foreign := plainModule.MatchString(api.Module) && !uninteresting.MatchString(api.String()) && !index.Own(api.Language, api.Module)
			if foreign && !slices.ContainsFunc(apis, api.coveredBy) {
				apis = append(apis, api)
			}
		}
	}
	addNames := func(text string, inError bool) {
		for _, m := range usedName.FindAllStringSubmatch(text, -1) {
			if marked := m[1]+m[3] != "" || strings.Contains(m[2], "."); marked && (m[3] != "" || !fileName.MatchString(m[2])) {
				for _, s := range importing(scopes, m[2]) {
					add(s.resolve(m[2]), inError)
				}
			}
		}
	}
	if aboutAPI.MatchString(failure) {
		for _, pair := range memberPairs(failure) {
			for _, s := range scopes {
				add(s.member(pair[0], pair[1]), true)
			}
		}
		addNames(failure+"\n"+blamedLines(tree, files, failure), true)
	}
	addNames(task, false)
	return apis
}

// importing returns the scopes whose imports bind the start of a dotted name, or all if none does.
func importing(scopes []scope, name string) []scope {
	head, _, _ := strings.Cut(name, ".")
	bound := slices.DeleteFunc(slices.Clone(scopes), func(s scope) bool {
		return !slices.ContainsFunc(s.bound, func(b binding) bool { return b.local == head })
	})
	if len(bound) == 0 {
		return scopes
	}
	return bound
}

// coveredBy reports whether other is the same API, or one of its members.
func (a API) coveredBy(other API) bool {
	return a.Language == other.Language && strings.HasPrefix(other.String()+".", a.String()+".")
}

func memberPairs(failure string) (pairs [][2]string) {
	for _, pattern := range members {
		for _, m := range pattern.FindAllStringSubmatch(failure, -1) {
			pairs = append(pairs, [2]string{m[1], m[2]})
		}
	}
	for _, m := range membersReversed.FindAllStringSubmatch(failure, -1) {
		pairs = append(pairs, [2]string{m[2], m[1]})
	}
	return pairs
}

// blamedLines returns the source lines that an error points at, since some compilers do not name the function.
func blamedLines(tree repofs.Tree, files []string, failure string) string {
	var blamed []string
	for _, m := range place.FindAllStringSubmatch(failure, -1) {
		for _, file := range files {
			source, _ := tree.Read(file)
			lines := strings.Split(string(source), "\n")
			if n, _ := strconv.Atoi(m[2]); strings.HasSuffix("/"+file, "/"+strings.TrimPrefix(m[1], "./")) && n >= 1 && n <= len(lines) {
				blamed = append(blamed, lines[n-1])
			}
		}
	}
	return strings.Join(blamed, "\n")
}

// scope is what names mean in one file.
type scope struct {
	index          libraries.Index
	language, file string
	bound          []binding
}

func (s scope) api(module string, names ...string) []API {
	return []API{{Language: s.language, File: s.file, Module: module, Name: strings.Trim(strings.Join(names, "."), ".")}}
}

// resolve returns what a dotted name means, if anything: by the file's imports, else as a standard or declared package.
func (s scope) resolve(name string) []API {
	head, rest, _ := strings.Cut(name, ".")
	if s.language == libraries.Go && !token.IsExported(rest) {
		return nil
	}
	if i := slices.IndexFunc(s.bound, func(b binding) bool { return b.local == head }); i >= 0 {
		return s.api(s.bound[i].module, s.bound[i].name, rest)
	}
	if rest == "" {
		return nil
	}
	if s.language != libraries.Go {
		if libraries.Standard(s.language, head) || s.index.Declared(s.language, head) != "" {
			return s.api(head, rest)
		}
		return nil
	}
	for _, module := range s.index.Dependencies(libraries.Go) {
		if syntax.GoPackageName(module) == head {
			return s.api(module, rest)
		}
	}
	symbol, _, _ := strings.Cut(rest, ".")
	if module := syntax.GoStandard(head, symbol); module != "" {
		return s.api(module, rest)
	}
	return nil
}

// member returns what a member of a module or a type may mean. An error gives a type without its module, so
// each imported module is a guess.
func (s scope) member(owner, name string) (guesses []API) {
	if name == "__init__" {
		name = ""
	}
	if slices.ContainsFunc(s.bound, func(b binding) bool { return b.module == owner }) {
		return s.api(owner, name)
	}
	if s.language == libraries.Python && slices.Contains(pythonTypes, owner) {
		return s.api("builtins", owner, name)
	}
	if found := s.resolve(strings.TrimSuffix(strings.ReplaceAll(owner, `"`, "")+"."+name, ".")); found != nil || s.language == libraries.Go {
		return found
	}
	for _, b := range s.bound {
		if token.IsExported(owner) && owner != "NoneType" && name != "" {
			guesses = append(guesses, s.api(b.module, owner, name)...)
		}
	}
	return guesses
}
