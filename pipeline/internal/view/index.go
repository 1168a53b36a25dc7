package view

import (
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// Index makes searches quick. It keeps, by blob, which sequences of three bytes a file holds, so a search reads only the
// files that can match. It fills at the first search, and serves every tree of a run. It is for one goroutine.
type Index struct {
	filters map[string]filter
	files   map[repofs.Entry]*file
}

// keptFiles is how many divided files an Index holds on to.
const keptFiles = 64

// NewIndex makes an empty index.
func NewIndex() *Index {
	return &Index{filters: map[string]filter{}, files: map[repofs.Entry]*file{}}
}

func (x *Index) opened(entry repofs.Entry, open func() *file) *file {
	f, known := x.files[entry]
	if !known {
		if len(x.files) == keptFiles {
			clear(x.files)
		}
		f = open()
		x.files[entry] = f
	}
	return f
}

// filter is a Bloom filter of a text's trigrams, in lower case. That of a file which is not text is empty.
type filter []uint64

// maxFilterWords bounds a filter to 16 KiB.
const maxFilterWords = 2048

func newFilter(content string) filter {
	f := make(filter, min(1<<bits.Len(uint(len(content)/128)), maxFilterWords))
	f.eachBit(content, func(word int, mask uint64) { f[word] |= mask })
	return f
}

func (f filter) eachBit(content string, visit func(word int, mask uint64)) {
	var trigram uint32
	for i := range len(content) {
		if trigram = trigram<<8&0xffffff | uint32(content[i]|0x20); i >= 2 { // 0x20 folds the case of ASCII letters
			bit := trigram * 2654435761 >> 15
			visit(int(bit>>6)&(len(f)-1), 1<<(bit&63))
		}
	}
}

func (f filter) mayHold(sought string) bool {
	if len(f) == 0 {
		return false
	}
	may := true
	f.eachBit(sought, func(word int, mask uint64) { may = may && f[word]&mask != 0 })
	return may
}

// candidates returns the files that may hold a text: source first, then tests, then the rest.
func (x *Index) candidates(tree repofs.Tree, sought string) []repofs.Entry {
	entries, _ := tree.Files() // a tree that cannot be listed has failed the run before any search
	missing := slices.DeleteFunc(slices.Clone(entries), func(e repofs.Entry) bool { _, known := x.filters[e.Hash]; return known })
	for i, f := range inParallel(missing, func(e repofs.Entry) filter {
		if content, ok := readText(tree, e); ok {
			return newFilter(content)
		}
		return nil
	}) {
		x.filters[missing[i].Hash] = f
	}
	var byKind [3][]repofs.Entry
	for _, e := range entries {
		if x.filters[e.Hash].mayHold(sought) {
			byKind[kindOf(e.Path)] = append(byKind[kindOf(e.Path)], e)
		}
	}
	return slices.Concat(byKind[:]...)
}

// The kinds of file, in the order in which results list them.
const (
	sourceFile = iota
	testFile
	otherFile
)

func kindOf(path string) int {
	switch {
	case lang.IsTest(path):
		return testFile
	case lang.Language(path) == "" || strings.Contains("/"+path, "/vendor/") || strings.Contains("/"+path, "/node_modules/"):
		return otherFile
	}
	return sourceFile
}

func inParallel[T any](entries []repofs.Entry, work func(repofs.Entry) T) []T {
	results, workers := make([]T, len(entries)), min(runtime.GOMAXPROCS(0), 8)
	var group sync.WaitGroup
	for worker := range min(workers, len(entries)) {
		group.Go(func() {
			for i := worker; i < len(entries); i += workers {
				results[i] = work(entries[i])
			}
		})
	}
	group.Wait()
	return results
}
