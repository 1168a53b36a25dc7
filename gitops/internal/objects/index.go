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
// then four tables: sorted ids, checksums, offsets, and the offsets that need more than 31 bits.
const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	tablesStart = int64(len(indexHeader) + 256*4)
	idSize      = 20
	largeOffset = 1 << 31
)

// index finds objects in a pack. It searches the file instead of loading it, so neither time nor
// memory grows with the length of the history.
type index struct {
	file   *os.File
	starts [257]int64 // the position of the first id with each first byte, then the count
}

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

func (x *index) count() int64 { return x.starts[256] }

func (x *index) readTotals() error {
	var head [tablesStart]byte
	if _, err := x.file.ReadAt(head[:], 0); err != nil {
		return err
	}
	totals, ok := bytes.CutPrefix(head[:], []byte(indexHeader))
	if !ok {
		return errors.New("not a version 2 pack index")
	}
	info, err := x.file.Stat()
	if err != nil {
		return err
	}
	for i := range 256 {
		end := int64(binary.BigEndian.Uint32(totals[4*i:]))
		if end < x.starts[i] || end*(idSize+8) > info.Size() {
			return errors.New("it is damaged")
		}
		x.starts[i+1] = end
	}
	return nil
}

const windowIDs = 96

var windows = sync.Pool{New: func() any { return new([windowIDs * idSize]byte) }}

// find returns the object's offset in the pack, or plumbing.ErrObjectNotFound. Ids are spread
// evenly, so an id tells about where it stands; find reads there and moves on by windows.
func (x *index) find(id plumbing.Hash) (int64, error) {
	buffer := windows.Get().(*[windowIDs * idSize]byte)
	defer windows.Put(buffer)
	low, high := x.starts[id[0]], x.starts[int(id[0])+1]
	guess := low + (high-low)*int64(binary.BigEndian.Uint16(id[1:]))>>16
	for low < high {
		start := max(low, min(guess-windowIDs/2, high-windowIDs))
		size := min(windowIDs, high-start)
		window := buffer[:size*idSize]
		if _, err := x.file.ReadAt(window, tablesStart+start*idSize); err != nil {
			return 0, err
		}
		i, found := sort.Find(int(size), func(i int) int { return bytes.Compare(id[:], window[i*idSize:][:idSize]) })
		switch {
		case found:
			return x.offsetAt(start+int64(i), buffer[:8])
		case i == 0:
			high = start
		case i == int(size):
			low = start + size
		default:
			low = high
		}
	}
	return 0, plumbing.ErrObjectNotFound
}

func (x *index) offsetAt(position int64, buffer []byte) (int64, error) {
	_, err := x.file.ReadAt(buffer[:4], tablesStart+x.count()*(idSize+4)+position*4)
	offset := int64(binary.BigEndian.Uint32(buffer))
	if err != nil || offset < largeOffset {
		return offset, err
	}
	_, err = x.file.ReadAt(buffer[:8], tablesStart+x.count()*(idSize+8)+(offset-largeOffset)*8)
	return int64(binary.BigEndian.Uint64(buffer)), err
}
