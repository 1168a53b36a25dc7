package testguard

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// Forbidden gives the reasons of Weakened that remain once the request is taken into account:
// tests may follow a rename or move that it asks for, and go with the code that it asks to delete.
func Forbidden(request, file string, before, after []byte) []string {
	reasons := Weakened(file, before, after)
	if len(reasons) == 0 || Permitted(request, file) {
		return nil
	}
	in := Asked(request)
	if after == nil && slices.ContainsFunc(in.Removed, func(name string) bool { return isFile(file, name) }) {
		return nil
	}
	if language := languageOf(file); language == "" || language == shell || fixtureFolder.MatchString(file) {
		return reasons
	}
	old, edited := in.carriedOut(file, unixText(before)), in.carriedOut(file, unixText(after))
	rest := in.withoutObsolete(parse(file, old), parse(file, edited))
	if rest != old && !slices.ContainsFunc(parse(file, rest).scopes, func(sc *scope) bool { return sc.isTest }) && after == nil {
		return nil // the helpers go with the last test
	}
	return Weakened(file, []byte(rest), []byte(edited))
}

// MayVanish reports whether tests of a changed file may stop running under their old ids. It does
// not see what the file holds, so it is only for edits that Forbidden has accepted.
func MayVanish(request, file string) bool {
	in := Asked(request)
	return Permitted(request, file) || lang.IsTest(file) && len(in.Renamed)+len(in.Moved)+len(in.Removed) > 0
}

// MovedTo is the new path of a test file that is named after a file or module which the request
// renames, or "". If an edit deletes the one and adds the other, give Forbidden the new one as after.
func MovedTo(request, file string) string {
	if moved := path.Join(path.Dir(file), Asked(request).Retitled(path.Base(file))); moved != file && lang.IsTest(file) && lang.IsTest(moved) {
		return moved
	}
	return ""
}

func isFile(file, name string) bool { return strings.HasSuffix("/"+file, path.Join("/", name)) }

// renames are the identifiers that change. A file that moves may change its module's name.
func (in Intent) renames() []Rename {
	var all []Rename
	files := slices.DeleteFunc(slices.Clone(in.Moved), func(r Rename) bool { return !sourceFile.MatchString(r.From) || path.Ext(r.To) == "" })
	for _, r := range slices.Concat(in.Renamed, files) {
		if r = (Rename{identifier(r.From), identifier(r.To)}); r.From != "" && r.To != "" && r.From != r.To {
			all = append(all, r)
		}
	}
	return all
}

var (
	// naming is what comes before a string that is a title, a path or a name, and so not test data.
	naming    = lazy.MustCompile(`(?:\b(?:test|it|describe|suite|context|Run|require|import|patch|mock|import_module)\s*\(|\b(?:spyOn|method|object|[gs]etattr)\s*\((?:[\w$.]+,)?|\bfrom|\bimport)\s*$`)
	testTitle = lazy.MustCompile(`^(?:[tT]est|Benchmark|Example|Fuzz)|Tests?$`)
	qualifier = lazy.MustCompile(`(?:[\w$]+(?:\.|::))+$`)
	pathText  = lazy.MustCompile(`^.[\w@./-]+.$`)
)

// carriedOut is a test file with the renames done, and with no trace of where moved code lives.
// Two versions that differ only in following the request come out alike.
func (in Intent) carriedOut(file, src string) string {
	renames := in.renames()
	var out []byte
	at := 0
	for _, t := range tokenize(file, src) {
		out = append(out, src[at:t.start]...)
		piece, lead := src[t.start:t.end], out[max(len(out)-80, 0):]
		names := t.isLiteral() && naming.Match(lead)
		for _, r := range renames {
			if piece == r.From {
				piece = r.To
			} else if names || !t.isLiteral() && testTitle.MatchString(piece) {
				piece = renameWithin(piece, r)
			}
		}
		for _, r := range slices.Concat(in.Moved, in.Renamed) {
			moved := slices.Contains(in.Moved, r)
			switch {
			case names && pathText.MatchString(piece) && (moved || sourceFile.MatchString(r.From)) && strings.ContainsAny(piece, "./"):
				piece = `"./moved"`
			case moved && piece == identifier(r.From):
				out = out[:len(out)-len(qualifier.Find(out[max(len(out)-80, 0):]))]
			}
		}
		out, at = append(out, piece...), t.end
	}
	return string(out) + src[at:]
}

// renameWithin renames a word of a title such as "calc sums", test_calc or TestCalc.
func renameWithin(title string, r Rename) string {
	capital := func(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
	snake := func(s string) string { return strings.ToLower(hump.ReplaceAllString(s, "${1}_$2")) }
	camel := func(s string) string {
		return capital(underscore.ReplaceAllStringFunc(s, func(m string) string { return strings.ToUpper(m[1:]) }))
	}
	for _, style := range []func(string) string{strings.Clone, camel, snake} {
		from, to := style(r.From), style(r.To)
		lead := `(^|[^a-zA-Z0-9])`
		if from == capital(from) {
			lead = `(^|[^A-Z])`
		}
		// A new name that holds the old one, as calc_total does, is not renamed again.
		if !strings.Contains(to, from) || !strings.Contains(title, to) {
			title = regexp.MustCompile(lead+regexp.QuoteMeta(from)+`([^a-z0-9]|$)`).ReplaceAllString(title, "${1}"+strings.ReplaceAll(to, "$", "$$")+"${2}")
		}
	}
	return title
}

var (
	hump       = lazy.MustCompile(`([a-z0-9])([A-Z])`)
	underscore = lazy.MustCompile(`_[a-z]`)
	importLine = lazy.MustCompile(`(?m)^(?:from\s+(\S+)\s+import\s+(\([^)]*\)|.*)|(?:import|const|let|var)\s+(\{[^}]*\}|[^=\n]+?)\s*(?:from\s*|=\s*require\()['"]([^'"]+)['"])`)
)

// withoutObsolete is the old text less the deleted tests of code that is to be removed.
func (in Intent) withoutObsolete(old, edited *source) string {
	subjects := in.subjects(old.text)
	rest := []byte(old.text)
	for _, sc := range old.scopes {
		code := old.code(sc)
		tested := func(name string) bool {
			return strings.Contains(code, " "+name+" ( ") || strings.Contains(code, " "+name+" . ") && strings.Contains(old.code(old.scopes[0]), " "+name+" ")
		}
		if sc.isTest && len(edited.named(sc.name)) == 0 && slices.ContainsFunc(subjects, tested) {
			for i := sc.start; i < sc.end; i++ {
				if rest[i] != '\n' {
					rest[i] = ' '
				}
			}
		}
	}
	return string(rest)
}

// subjects are the names by which a test file knows the code that is to be removed.
func (in Intent) subjects(src string) []string {
	var removed []string
	for _, name := range in.Removed {
		removed = append(removed, identifier(name))
	}
	names := slices.Clone(removed)
	for _, m := range importLine.FindAllStringSubmatch(src, -1) {
		if slices.Contains(removed, identifier(m[1]+m[4])) {
			names = append(names, word.FindAllString(m[2]+m[3], -1)...)
		}
	}
	return names
}
