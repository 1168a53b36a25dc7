package objects

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const maxDeltaChain = 10_000 // Git writes at most 4,095; more means a cycle

var (
	packSerial atomic.Uint64
	scanners   = sync.Pool{New: func() any { return packfile.NewScanner(bytes.NewReader(nil)) }}
)

// pack is an open packfile. Readers share one descriptor, each with a position of its own.
type pack struct {
	stem   string // the path without ".pack" or ".idx"
	serial uint64
	file   *os.File
	index  *index
}

func openPack(stem string) (*pack, error) {
	file, err := os.Open(stem + ".pack")
	if err != nil {
		return nil, err
	}
	x, err := openIndex(stem + ".idx")
	if err != nil {
		file.Close()
		return nil, err
	}
	return &pack{stem, packSerial.Add(1), file, x}, nil
}

func (p *pack) close() error { return errors.Join(p.file.Close(), p.index.file.Close()) }

// base is a delta's base in go-git's cache. Its key is its place, because finding its id would
// take a reverse index of the whole pack.
type base struct {
	plumbing.EncodedObject // the cache calls only Hash and Size
	key                    plumbing.Hash
	object                 Object
}

func (b *base) Hash() plumbing.Hash { return b.key }
func (b *base) Size() int64         { return int64(cap(b.object.Data)) + 256 }

func (p *pack) key(offset int64) (key plumbing.Hash) {
	binary.BigEndian.PutUint64(key[:], p.serial)
	binary.BigEndian.PutUint64(key[8:], uint64(offset))
	return key
}

// read follows deltas down to a whole or cached object, then applies them in turn.
func (p *pack) read(offset int64, bases cache.Object, limit int64) (Object, error) {
	type delta struct {
		baseOffset int64
		data       []byte
	}
	var chain []delta
	var object Object
	for {
		if cached, ok := bases.Get(p.key(offset)); ok {
			object = cached.(*base).object
			if len(chain) == 0 {
				object.Data = bytes.Clone(object.Data)
			}
			break
		}
		header, data, err := p.inflate(offset, limit)
		if err != nil {
			return Object{}, err
		}
		if !header.Type.IsDelta() {
			object = Object{header.Type, data}
			break
		}
		offset = header.OffsetReference
		if header.Type == plumbing.REFDeltaObject {
			offset, err = p.index.find(header.Reference)
		}
		if err != nil || len(chain) > maxDeltaChain {
			return Object{}, errors.New("its chain of deltas is broken")
		}
		chain = append(chain, delta{offset, data})
	}
	for _, d := range slices.Backward(chain) {
		bases.Put(&base{key: p.key(d.baseOffset), object: object})
		data, err := packfile.PatchDelta(object.Data, d.data)
		if err != nil {
			return Object{}, err
		}
		object.Data = data
	}
	return object, nil
}

// at puts a scanner at an object. The caller gives it back to the pool.
func (p *pack) at(offset int64) (*packfile.Scanner, *packfile.ObjectHeader, error) {
	scanner := scanners.Get().(*packfile.Scanner)
	scanner.Reset(io.NewSectionReader(p.file, 0, math.MaxInt64))
	header, err := scanner.SeekObjectHeader(offset)
	return scanner, header, err
}

// inflate returns a whole object or a delta, unless that or either side of the delta has over limit bytes.
func (p *pack) inflate(offset, limit int64) (*packfile.ObjectHeader, []byte, error) {
	scanner, header, err := p.at(offset)
	defer scanners.Put(scanner)
	if err != nil {
		return nil, nil, err
	}
	if header.Length > limit {
		return nil, nil, ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, max(header.Length, 0)))
	if _, _, err = scanner.NextObject(data); err == nil && header.Type.IsDelta() {
		if from, to := deltaSizes(data.Bytes()); max(from, to) > uint64(limit) {
			err = ErrTooLarge
		}
	}
	return header, data.Bytes(), err
}

// deltaSizes reads the start of a delta: the sizes of its base and of its result.
func deltaSizes(delta []byte) (from, to uint64) {
	from, n := binary.Uvarint(delta)
	to, _ = binary.Uvarint(delta[max(n, 0):])
	return from, to
}

// firstBytes is a writer that keeps what fits into its capacity.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), cap(*b)-len(*b))]...)
	return len(p), nil
}

func (p *pack) size(offset int64) (int64, error) {
	scanner, header, err := p.at(offset)
	defer scanners.Put(scanner)
	if err != nil {
		return 0, err
	}
	if !header.Type.IsDelta() {
		return header.Length, nil
	}
	start := make(firstBytes, 0, 2*binary.MaxVarintLen64)
	_, _, err = scanner.NextObject(&start)
	_, size := deltaSizes(start)
	return int64(size), err
}

func (p *pack) copy(w io.Writer, offset int64, bases cache.Object) error {
	scanner, header, err := p.at(offset)
	defer scanners.Put(scanner)
	if err != nil {
		return err
	}
	if !header.Type.IsDelta() {
		_, _, err = scanner.NextObject(w)
		return err
	}
	object, err := p.read(offset, bases, maxDeltaCopy)
	if err == nil {
		_, err = w.Write(object.Data)
	}
	return err
}
