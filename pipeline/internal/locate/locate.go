// Package locate ranks the files of a commit for a request, with no model.
//
// Each blob is boiled down once to a digest of hashed terms, which depends on its bytes alone and
// so can be cached by blob hash. A request is matched against every digest, and the result is
// weighed together with what the request says about paths.
package locate

import (
	"context"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/skilldirs"
)

// Match is a file and the evidence that a request concerns it.
type Match struct {
	Path string
	// Score orders the matches of one request. It means nothing across requests.
	Score float64
	// Reasons are short phrases for people, the strongest kinds of evidence first.
	Reasons []string
	// Named says that the request spells out the path of this file and of no other like it.
	// A frame of a stack trace does not count: most frames only pass the fault along.
	Named bool
}

// Rank returns the files with some evidence, best first, and at most limit of them if limit is
// positive. The result depends on tree and request alone. cacheDir holds digests between calls;
// "" means no cache, and a cache that cannot be used only costs time.
func Rank(ctx context.Context, tree repofs.Tree, request, cacheDir string, limit int) ([]Match, error) {
	entries, err := tree.Files()
	if err != nil {
		return nil, fmt.Errorf("list the files to rank: %w", err)
	}
	q := parseQuery(request)
	files := candidates(entries, readAttributes(tree), q)
	if files, err = load(ctx, tree, files, q, cacheDir); err != nil {
		return nil, err
	}
	score(files, q)
	if limit <= 0 {
		limit = len(files)
	}
	files = best(files, limit, func(*file) bool { return true })
	matches := make([]Match, len(files))
	for i, f := range files {
		matches[i] = Match{Path: f.Path, Score: f.score, Reasons: reasons(f, q), Named: f.named}
	}
	return matches, nil
}

// file is one candidate and all that is known of it for one request.
type file struct {
	repofs.Entry
	role role
	*content
	named    bool
	evidence [signalCount]float64
	// testedBy and importedBy are the files whose evidence this one shares.
	testedBy, importedBy *file
	score                float64
}

// candidates are the files worth reading: those that people edit, and any that the request spells out.
func candidates(entries []repofs.Entry, attrs attributes, q *query) []*file {
	all := make([]file, len(entries))
	files := make([]*file, 0, len(entries))
	for i, entry := range entries {
		if entry.Mode == repofs.Submodule || skilldirs.Holds(entry.Path) {
			continue
		}
		all[i] = file{Entry: entry, role: roleOf(entry.Path, attrs)}
		if entry.Mode == repofs.Symlink {
			all[i].role = roleSkipped
		}
		if all[i].role != roleBinary {
			files = append(files, &all[i])
		}
	}
	resolveMentions(files, q.mentions)
	return slices.DeleteFunc(files, func(f *file) bool { return f.role == roleSkipped && !f.named })
}
