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

const (
	maxDeltaChain = 10_000   // Git writes at most 4,095; more means a cycle
	maxPrealloc   = 16 << 20 // a damaged header must not decide how much memory is taken
)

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
func (p *pack) read(offset int64, bases cache.Object) (Object, error) {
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
		header, data, err := p.inflate(offset)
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

func (p *pack) inflate(offset int64) (*packfile.ObjectHeader, []byte, error) {
	scanner := scanners.Get().(*packfile.Scanner)
	defer scanners.Put(scanner)
	scanner.Reset(io.NewSectionReader(p.file, 0, math.MaxInt64))
	header, err := scanner.SeekObjectHeader(offset)
	if err != nil {
		return nil, nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, min(max(header.Length, 0), maxPrealloc)))
	_, _, err = scanner.NextObject(data)
	return header, data.Bytes(), err
}
