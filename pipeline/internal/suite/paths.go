package suite

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

// alias is a folder of this machine, and what output calls it. Results go into prompts and into a
// record that is pushed, so they must neither vary from run to run nor show the user's folders.
// A name needs no escaping in JSON or XML, because reports are rewritten before they are parsed.
type alias struct{ dir, name string }

func aliases(cfg Config) []alias {
	home, _ := os.UserHomeDir()
	var all []alias
	for _, a := range []alias{{cfg.Scratch, "."}, {cfg.Origin, "."}, {cfg.Cache, "$CACHE"}, {home, "~"}} {
		resolved, _ := filepath.EvalSymlinks(a.dir)
		for _, dir := range slices.Compact([]string{filepath.Clean(a.dir), resolved}) {
			if filepath.IsAbs(dir) && filepath.Dir(dir) != dir {
				all = append(all, alias{dir, a.name})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b alias) int { return cmp.Compare(len(b.dir), len(a.dir)) })
	return all
}

func (s *Suite) readable(output string) string {
	output = text.Clean(output)
	for _, a := range s.aliases {
		output = a.replace(output)
	}
	return output
}

// replace renames only whole paths: with a work tree at /app, packages/app stays as it is.
func (a alias) replace(s string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, a.dir)
		if !found {
			return out.String() + s
		}
		before = strings.TrimSuffix(before, "file://")
		n := len(before)
		starts := n == 0 || !isNameByte(before[n-1]) || n > 1 && before[n-2] == '\\' // after \n or \t in JSON
		inside := strings.HasPrefix(after, "/") || strings.HasPrefix(after, string(filepath.Separator)) && filepath.Separator != '/'
		switch {
		case !starts || !inside && after != "" && isNameByte(after[0]):
			out.WriteString(s[:len(s)-len(after)])
		case inside && a.name == ".":
			out.WriteString(before)
			after = after[1:]
		default:
			out.WriteString(before + a.name)
		}
		s = after
	}
}

func isNameByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || b == '_' || b == '-' || b == '.'
}

var fileAndLine = lazy.MustCompile(`(?m)(^|[\s(])([\w./-]+\.\w+):\d`)

// fromRoot rewrites the places that a tool gave from the project's folder, so that a reader can open them.
func (j *job) fromRoot(output string) string {
	return fileAndLine.ReplaceAllStringFunc(output, func(match string) string {
		name := fileAndLine.FindStringSubmatch(match)[2]
		if path.IsAbs(name) || !j.repo.Has(j.dir, name) {
			return match
		}
		return strings.Replace(match, name, path.Join(j.dir, name), 1)
	})
}
