package objects

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
)

// encodeIndex has go-git write an index of the offsets.
func encodeIndex(t *testing.T, offsets map[plumbing.Hash]int64) []byte {
	var writer idxfile.Writer
	err := writer.OnHeader(uint32(len(offsets)))
	for id, offset := range offsets {
		writer.Add(id, uint64(offset), 0)
	}
	err = errors.Join(err, writer.OnFooter(plumbing.ZeroHash))
	memory, errIndex := writer.Index()
	var encoded bytes.Buffer
	_, errEncode := idxfile.NewEncoder(&encoded).Encode(memory)
	if err := errors.Join(err, errIndex, errEncode); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func openEncoded(t *testing.T, data []byte) (*index, error) {
	path := filepath.Join(t.TempDir(), "pack.idx")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return openIndex(path)
}

// The ids crowd into corners, where the first guess is many windows off.
func TestFindInAnUnevenIndex(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	offsets, absent := map[plumbing.Hash]int64{}, []plumbing.Hash{}
	for i := range 12_000 {
		var id plumbing.Hash
		_, _ = random.Read(id[:])
		id[0] = []byte{0, 7, 255, id[0]}[i%4]
		id[1] = []byte{0, id[1], 255, id[1]}[i%4]
		if i%5 == 0 {
			absent = append(absent, id)
		} else {
			offsets[id] = int64(i) << 19 // the later ones need more than 31 bits
		}
	}
	x, err := openEncoded(t, encodeIndex(t, offsets))
	if err != nil {
		t.Fatal(err)
	}
	defer x.file.Close()
	for id, want := range offsets {
		if got, err := x.find(id); got != want || err != nil {
			t.Fatalf("%s: got %d, %v; want %d", id, got, err, want)
		}
	}
	for _, id := range absent {
		if _, err := x.find(id); !errors.Is(err, plumbing.ErrObjectNotFound) {
			t.Fatalf("%s: got %v", id, err)
		}
	}
}

func TestDamagedIndex(t *testing.T) {
	good := encodeIndex(t, map[plumbing.Hash]int64{{1}: 12})
	huge := append([]byte(indexHeader), bytes.Repeat([]byte{0xff}, len(good))...)
	for _, data := range [][]byte{nil, good[:100], good[1:], huge} {
		if _, err := openEncoded(t, data); err == nil || !strings.Contains(err.Error(), "git index-pack") {
			t.Errorf("got %v", err)
		}
	}
}
