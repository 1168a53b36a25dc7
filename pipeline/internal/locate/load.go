package locate

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pullwright/pullwright/internal/repofs"
)

// maxReaders bounds memory, as each reader holds a whole blob.
const maxReaders = 8

// blob is the content that one or more files share.
type blob struct {
	repofs.Entry
	content *content
	err     error
}

// load matches the request against each file's digest, from the cache where it can, and drops the
// files that turn out to be binary or generated. Digests stream through; none stays in memory.
func load(ctx context.Context, tree repofs.Tree, files []*file, q *query, cacheDir string) ([]*file, error) {
	byHash := make(map[string]*blob, len(files))
	var blobs []*blob
	for _, f := range files {
		if byHash[f.Hash] == nil {
			byHash[f.Hash] = &blob{Entry: f.Entry}
			blobs = append(blobs, byHash[f.Hash])
		}
	}
	for hash, d := range cached(cacheDir) {
		if b := byHash[string(hash)]; b != nil {
			b.content = d.match(q)
		}
	}
	missing := slices.DeleteFunc(blobs, func(b *blob) bool { return b.content != nil })

	cache := &cacheWriter{dir: cacheDir}
	defer cache.discard()
	readBlobs(ctx, tree, missing, q, cache)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cache.commit(func(hash string) bool { return byHash[hash] != nil })

	// A partial clone lacks some blobs, and those files are ranked by their paths. If it lacks all, say so.
	var failure error
	readable := false
	for _, f := range files {
		b := byHash[f.Hash]
		if f.content = b.content; b.err != nil {
			f.content, failure = &content{}, cmp.Or(failure, b.err)
		}
		readable = readable || b.err == nil
	}
	if failure != nil && !readable {
		return nil, fmt.Errorf("read the files to rank: %w", failure)
	}
	return slices.DeleteFunc(files, func(f *file) bool {
		return f.form == binaryData || f.form == generated && !f.named
	}), nil
}

func readBlobs(ctx context.Context, tree repofs.Tree, blobs []*blob, q *query, cache *cacheWriter) {
	var (
		readers sync.WaitGroup
		next    atomic.Int64
		writing sync.Mutex
	)
	for range min(runtime.GOMAXPROCS(0), maxReaders, len(blobs)) {
		readers.Go(func() {
			digester := newDigester()
			for i := int(next.Add(1)) - 1; i < len(blobs) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				b := blobs[i]
				var data []byte
				if data, b.err = tree.Read(b.Path); b.err != nil {
					continue
				}
				d := digester.digest(data)
				b.content = d.match(q)
				writing.Lock()
				cache.add(b.Hash, d)
				writing.Unlock()
			}
		})
	}
	readers.Wait()
}
