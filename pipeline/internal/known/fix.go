package known

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// fix is an edit that needs no model. It is data and runs nothing, so a repository may bring its own.
type fix struct {
	// Imports and Names go by the group `name`: the line that imports it, or the word to put in its place.
	Imports map[string]string `yaml:"imports"`
	Names   map[string]string `yaml:"names"`
	Find    string            `yaml:"find"`
	With    string            `yaml:"with"`
}

func (f *fix) check() error {
	if min(len(f.Imports), 1)+min(len(f.Names), 1)+min(len(f.Find), 1) != 1 || f.With != "" && f.Find == "" {
		return errors.New("a fix is of one kind: give it imports, or names, or find and with")
	}
	if strings.Contains(f.Find+f.With+strings.Join(slices.Collect(maps.Values(f.Names)), ""), "\n") {
		return errors.New("a fix replaces text within one line: take the line break out")
	}
	return nil
}

// Fix applies the fixes of the matches to now, and returns the changes and the matches that they answer.
// It acts only on errors in lines that before lacks, and only in the files named by changed.
func Fix(matches []Match, before, now repofs.Tree, changed []string) (changes []repofs.Change, fixed []Match) {
	for _, file := range changed {
		entry, _ := now.Stat(file)
		source, err := now.Read(file)
		if err != nil || entry.Mode == repofs.Symlink {
			continue
		}
		old, _ := before.Read(file) // nil for a new file
		oldLines, lines := strings.Split(string(old), "\n"), strings.Split(string(source), "\n")
		var imports []string
		earlier := len(fixed)
		for _, m := range matches {
			name, n := m.place()
			if m.Fix == nil || blamed(name, changed) != file || n < 1 || n > len(lines) || slices.Contains(oldLines, lines[n-1]) {
				continue
			}
			if statement := m.importFor(lines[n-1]); statement != "" {
				imports, fixed = append(imports, statement), append(fixed, m)
			} else if line := m.replaceIn(lines[n-1]); line != lines[n-1] {
				lines[n-1], fixed = line, append(fixed, m)
			}
		}
		if len(fixed) > earlier {
			data := withImports(file, strings.Join(lines, "\n"), slices.Compact(slices.Sorted(slices.Values(imports))))
			changes = append(changes, repofs.Change{Path: file, Data: []byte(data), Mode: entry.Mode})
		}
	}
	return changes, fixed
}

// blamed returns the one file that a tool may mean by a name, which it gives from the root or from its own folder.
func blamed(name string, files []string) string {
	if slices.Contains(files, name) {
		return name
	}
	fits := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.HasSuffix(file, "/"+name) })
	if len(fits) != 1 {
		return ""
	}
	return fits[0]
}

// importFor returns the statement that the line lacks. A module's name without a dot after it is a forgotten variable.
func (m Match) importFor(line string) string {
	statement := m.Fix.Imports[m.Name()]
	if statement == "import "+m.Name() && !strings.Contains(line, m.Name()+".") {
		return ""
	}
	return statement
}

// replaceIn edits the line only where the text stands in it exactly once, so that it cannot hit a string or a comment instead.
func (m Match) replaceIn(line string) string {
	find, with := regexp.QuoteMeta(m.expand(m.Fix.Find)), m.expand(m.Fix.With)
	if word, ok := m.Fix.Names[m.Name()]; ok {
		find, with = `\b`+regexp.QuoteMeta(m.Name())+`\b`, word
	}
	pattern, err := regexp.Compile(find)
	if find == "" || err != nil || len(pattern.FindAllStringIndex(line, 2)) != 1 {
		return line
	}
	return pattern.ReplaceAllLiteralString(line, with)
}

// header is what must stay at the top of a file: a byte order mark, a shebang, an encoding, Rust's inner
// attributes and comments, and a JavaScript directive.
var header = regexp.MustCompile(`\A\x{FEFF}?(?:(?:\s*\n)?(?:#!|#.*coding[:=]|//!|["']use \w+["']).*\n(?:\r?\n)*)*`)

func withImports(file, source string, statements []string) string {
	if len(statements) == 0 {
		return source
	}
	at, gap := len(header.FindString(source)), "\n"
	for _, node := range lang.Split(file, []byte(source)) {
		if node.Kind == lang.Docstring || node.Kind == lang.Package || strings.HasPrefix(source[node.Code:], "from __future__") {
			continue
		}
		if at = max(at, node.Start); node.Kind == lang.Import {
			gap = ""
		} else if lang.Language(file) == lang.Python && (node.Kind == lang.Function || node.Kind == lang.Class) {
			gap = "\n\n"
		}
		break
	}
	if path.Ext(file) == ".rs" && strings.HasPrefix(source[at:], "use ") {
		gap = ""
	}
	block := strings.Join(statements, "\n") + "\n" + gap
	if 2*strings.Count(source, "\r\n") > strings.Count(source, "\n") {
		block = strings.ReplaceAll(block, "\n", "\r\n")
	}
	return source[:at] + block + source[at:]
}
