package objects

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sort"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// The layout of a version 2 pack index: a header, 256 running totals by an id's first byte, and
// then four tables: ids, checksums, offsets, and the offsets that need more than 31 bits.
const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	tablesStart = len(indexHeader) + 256*4
	idSize      = len(plumbing.ZeroHash)
	largeOffset = 1 << 31
)

// index finds objects in a pack. It loads the ids that share a first byte when one of them is
// asked for, so opening a repository costs the same however long its history is.
type index struct {
	file    *os.File
	count   int64
	buckets [256]func() (bucket, error)
}

type bucket struct{ names, offsets []byte }

func openIndex(path string) (*index, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	x := &index{file: file}
	if err := x.readTotals(); err != nil {
		file.Close()
		return nil, fmt.Errorf("cannot read %s (%w); rebuild it with `git index-pack --index-version=2` on its pack", path, err)
	}
	return x, nil
}

func (x *index) readTotals() error {
	head, err := x.readAt(0, int64(tablesStart))
	if err != nil {
		return err
	}
	totals, ok := bytes.CutPrefix(head, []byte(indexHeader))
	if !ok {
		return errors.New("not a version 2 pack index")
	}
	info, err := x.file.Stat()
	if err != nil {
		return err
	}
	for i := range x.buckets {
		start, end := x.count, int64(binary.BigEndian.Uint32(totals[4*i:]))
		if end < start || end*int64(idSize+8) > info.Size() {
			return errors.New("it is damaged")
		}
		x.buckets[i] = sync.OnceValues(func() (bucket, error) { return x.readBucket(start, end-start) })
		x.count = end
	}
	return nil
}

func (x *index) readBucket(start, count int64) (bucket, error) {
	names, err := x.readAt(int64(tablesStart)+start*int64(idSize), count*int64(idSize))
	if err != nil {
		return bucket{}, err
	}
	offsets, err := x.readAt(int64(tablesStart)+x.count*int64(idSize+4)+start*4, count*4)
	return bucket{names, offsets}, err
}

func (x *index) readAt(offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	_, err := x.file.ReadAt(data, offset)
	return data, err
}

// find returns the object's offset in the pack, or plumbing.ErrObjectNotFound.
func (x *index) find(id plumbing.Hash) (int64, error) {
	b, err := x.buckets[id[0]]()
	if err != nil {
		return 0, err
	}
	i, found := sort.Find(len(b.names)/idSize, func(i int) int {
		return bytes.Compare(id[:], b.names[i*idSize:][:idSize])
	})
	if !found {
		return 0, plumbing.ErrObjectNotFound
	}
	offset := int64(binary.BigEndian.Uint32(b.offsets[4*i:]))
	if offset < largeOffset {
		return offset, nil
	}
	large, err := x.readAt(int64(tablesStart)+x.count*int64(idSize+8)+(offset-largeOffset)*8, 8)
	return int64(binary.BigEndian.Uint64(large)), err
}
