package check

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
)

// maxEnvFile is the size of the largest .env file that is searched for a variable's name.
const maxEnvFile = 1 << 20

// needsIgnored looks among the files that the user has and Git ignores for what an error misses: a path, a module, or a
// variable that a .env file sets. It returns the advice, or "".
func (q *inquiry) needsIgnored(ctx context.Context, name string) string {
	ignored, _ := q.run.Repo.IgnoredFiles(ctx) // without the list, the failure counts as the base's own
	name = strings.TrimLeft(path.Clean("/"+name), "/")
	module := strings.ReplaceAll(name, ".", "/")
	setsVariable := regexp.MustCompile(`(?m)^\s*(export\s+)?` + regexp.QuoteMeta(name) + `\s*=`)
	for _, entry := range ignored {
		file := strings.TrimSuffix(entry, "/")
		stem, _, _ := strings.Cut(path.Base(file), ".")
		needed := endsWith(file, name) || endsWith(name, file) && strings.Contains(file, ".") || file != entry && strings.HasPrefix(name, entry) && exists(q.run.Repo.Root(), name) ||
			stem != "" && (endsWith(path.Join(path.Dir(file), stem), module) || endsWith(path.Join(path.Dir(file), stem), name))
		if base := path.Base(file); !needed && (strings.HasPrefix(base, ".env") || path.Ext(base) == ".env") {
			data, _ := repofs.ReadSmall(repofs.Folder(q.run.Repo.Root()), file, maxEnvFile)
			needed = setsVariable.Match(data)
		}
		if needed && !exists(q.scratch.Dir(), file) && !slices.Contains(strings.Split(file, "/"), "__pycache__") {
			return fmt.Sprintf("You have %s, which Git ignores: let the checks read it with --allow-read %s, or have `setup` make it.",
				file, filepath.Join(q.run.Repo.Root(), file))
		}
	}
	return ""
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

func endsWith(file, end string) bool {
	return end != "" && (file == end || strings.HasSuffix(file, "/"+end))
}
