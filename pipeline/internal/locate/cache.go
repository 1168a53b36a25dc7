package locate

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The cache is one file, the most recently used digests first: cacheVersion, then records of
//
//	length of hash (1 byte) | length of digest (4) | blob hash | digest | CRC-32 of all these (4)
//
// It is only ever replaced whole, by a rename, so readers need no lock. Of two writers the last
// wins, and what the other learnt is computed again when it is next needed.
const (
	cacheVersion = "pullwright locate 3\n"
	cacheName    = "digests"
	tempPrefix   = cacheName + ".tmp"
	recordHeader = 5
	// maxDigest is more than maxScanned bytes can produce; a longer record is damage.
	maxDigest = 16 * maxScanned
	// spareBytes is the least room kept for blobs of other commits, so that changing branches stays cheap.
	spareBytes = 4 << 20
	// abandonedAfter is the age at which a temporary file must belong to a process that died.
	abandonedAfter = time.Hour
)

// cached yields each blob hash and digest up to the first damaged record. Both are valid until the next.
func cached(dir string) iter.Seq2[[]byte, digest] {
	return func(yield func([]byte, digest) bool) {
		if dir == "" {
			return
		}
		f, err := os.Open(filepath.Join(dir, cacheName))
		if err != nil {
			return
		}
		defer f.Close()
		r := bufio.NewReaderSize(f, 256<<10)
		buf := make([]byte, len(cacheVersion))
		if _, err := io.ReadFull(r, buf); err != nil || string(buf) != cacheVersion {
			return
		}
		for {
			header, err := r.Peek(recordHeader)
			if err != nil || binary.LittleEndian.Uint32(header[1:]) > maxDigest {
				return
			}
			start := recordHeader + int(header[0])
			end := start + int(binary.LittleEndian.Uint32(header[1:]))
			buf = slices.Grow(buf[:0], end+crc32.Size)[:end+crc32.Size]
			if _, err := io.ReadFull(r, buf); err != nil || crc32.ChecksumIEEE(buf[:end]) != binary.LittleEndian.Uint32(buf[end:]) {
				return
			}
			if d := digest(buf[start:end]); !d.wellFormed() || !yield(buf[recordHeader:start], d) {
				return
			}
		}
	}
}

// cacheWriter builds the next cache file. After any failure it does nothing, and the old file stays.
type cacheWriter struct {
	dir    string
	failed bool
	file   *os.File
	out    *bufio.Writer // keeps its first error for Flush
	record []byte
	size   int
	has    map[string]bool
}

func (w *cacheWriter) open() bool {
	if w.file != nil || w.failed || w.dir == "" {
		return w.file != nil
	}
	err := os.MkdirAll(w.dir, 0o755)
	if err == nil {
		removeAbandoned(w.dir)
		w.file, err = os.CreateTemp(w.dir, tempPrefix)
	}
	if w.failed = err != nil; w.failed {
		return false
	}
	w.out, w.has = bufio.NewWriterSize(w.file, 256<<10), map[string]bool{}
	_, _ = w.out.WriteString(cacheVersion)
	return true
}

func (w *cacheWriter) add(hash string, d digest) {
	if !w.open() || w.has[hash] {
		return
	}
	w.record = binary.LittleEndian.AppendUint32(append(w.record[:0], byte(len(hash))), uint32(len(d)))
	w.record = append(append(w.record, hash...), d...)
	w.record = binary.LittleEndian.AppendUint32(w.record, crc32.ChecksumIEEE(w.record))
	_, _ = w.out.Write(w.record)
	w.size += len(w.record)
	w.has[hash] = true
}

// commit replaces the cache, if anything was added. It carries over the old digests that are in
// use, then others until they take half as much room again.
func (w *cacheWriter) commit(inUse func(hash string) bool) {
	if w.file == nil {
		return
	}
	for hash, d := range cached(w.dir) {
		if h := string(hash); inUse(h) {
			w.add(h, d)
		}
	}
	limit := w.size + max(w.size/2, spareBytes)
	for hash, d := range cached(w.dir) {
		if w.size+len(d) > limit {
			break
		}
		w.add(string(hash), d)
	}
	// No sync: a file cut short by a crash fails its checksums and is rebuilt.
	if w.out.Flush() == nil && w.file.Close() == nil && os.Rename(w.file.Name(), filepath.Join(w.dir, cacheName)) == nil {
		w.file = nil
	}
}

// discard removes a file that was not committed.
func (w *cacheWriter) discard() {
	if w.file != nil {
		_ = w.file.Close()
		_ = os.Remove(w.file.Name())
	}
}

func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), tempPrefix) && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
