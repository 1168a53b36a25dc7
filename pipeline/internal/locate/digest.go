package locate

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

// A digest is all that ranking needs of a blob:
//
//	form (1 byte) | words (4) | number of imports (2) | imports (5 each) | terms (5 each, and 1 for the count)
//
// Any change to how one is made needs a new cacheVersion.
type digest []byte

const (
	digestHeader = 7
	termSize     = termBits / 8
	// maxScanned bounds the work for one file. Hand-written source is almost always shorter.
	maxScanned = 512 << 10
	maxImports = 200
	// minMinified is the size below which long lines do not mark a file as minified.
	minMinified = 8000
)

// form is what a blob's bytes say about it.
type form uint8

const (
	handWritten form = iota
	generated
	binaryData
)

// digester makes digests. It keeps its tables between blobs to spare the allocator.
type digester struct {
	identifiers map[string]int
	counts      map[term]int
	imports     []term
	stems       []string
}

func newDigester() *digester {
	return &digester{identifiers: map[string]int{}, counts: map[term]int{}}
}

func (d *digester) digest(data []byte) digest {
	src, form := decode(data)
	out := make(digest, digestHeader)
	if out[0] = byte(form); form != handWritten {
		return out
	}
	defer d.reset()
	words := d.scan(src)
	binary.LittleEndian.PutUint32(out[1:], uint32(words))
	binary.LittleEndian.PutUint16(out[5:], uint16(len(d.imports)))
	out = slices.Grow(out, len(d.imports)*termSize+len(d.counts)*(termSize+1))
	for _, t := range d.imports {
		out = appendTerm(out, t)
	}
	for t, count := range d.counts {
		out = append(appendTerm(out, t), byte(min(count, 255)))
	}
	return out
}

// reset drops tables that a large blob has grown, as walking them would slow every small one after it.
func (d *digester) reset() {
	if len(d.counts) > 800 {
		d.identifiers, d.counts = make(map[string]int, 400), make(map[term]int, 800)
	}
	clear(d.identifiers)
	clear(d.counts)
	d.imports = d.imports[:0]
}

// scan counts the terms of src and returns its length in words.
func (d *digester) scan(src string) (words int) {
	var imports importScanner
	for line := range strings.Lines(src) {
		for _, id := range identifiers(line) {
			if len(id) > 1 {
				d.identifiers[id]++
				words++
			}
		}
		if name := definedName(line); len(name) > 1 {
			d.counts[termOf(defined, name)]++
			d.addWords(inDefName, name, 1)
		}
		if module := imports.module(line); module != "" && len(d.imports) < maxImports {
			d.imports = append(d.imports, moduleKey(module))
		}
		if literal := firstLiteral(line); literal != "" {
			for t := range phrases(literal) {
				d.counts[t]++
			}
		}
	}
	for id, count := range d.identifiers {
		d.addWords(inText, id, count)
	}
	return words
}

func (d *digester) addWords(f field, id string, count int) {
	d.stems = appendStems(d.stems[:0], id)
	for _, s := range d.stems {
		if len(s) > 1 {
			d.counts[termOf(f, s)] += count
		}
	}
	if len(d.stems) > 1 {
		d.counts[termOf(f, d.stems...)] += count
	}
}

func appendTerm(b []byte, t term) []byte {
	return append(binary.LittleEndian.AppendUint32(b, uint32(t)), byte(t>>32))
}

func readTerm(b []byte) term {
	return term(b[4])<<32 | term(binary.LittleEndian.Uint32(b))
}

// wellFormed reports whether match can read d.
func (d digest) wellFormed() bool {
	if len(d) < digestHeader || form(d[0]) > binaryData {
		return false
	}
	terms := len(d) - digestHeader - int(binary.LittleEndian.Uint16(d[5:]))*termSize
	return terms >= 0 && terms%(termSize+1) == 0
}

// content is what one request needs of a digest.
type content struct {
	form    form
	words   int
	imports []term
	hits    []hit // in the order of query.terms, so that sums do not depend on the digest's order
}

// hit counts how often a file holds the term at an index of query.terms.
type hit struct {
	index uint16
	count uint8
}

func (d digest) match(q *query) *content {
	c := &content{
		form:    form(d[0]),
		words:   int(binary.LittleEndian.Uint32(d[1:])),
		imports: make([]term, binary.LittleEndian.Uint16(d[5:])),
	}
	rest := d[digestHeader:]
	for i := range c.imports {
		c.imports[i], rest = readTerm(rest), rest[termSize:]
	}
	hits := make([]hit, 0, 256)
	for ; len(rest) > termSize; rest = rest[termSize+1:] {
		if index, ok := q.find(readTerm(rest)); ok {
			hits = append(hits, hit{index, rest[termSize]})
		}
	}
	slices.SortFunc(hits, func(a, b hit) int { return int(a.index) - int(b.index) })
	c.hits = append(c.hits, hits...)
	return c
}

// generatedMark matches the lower-case header comments that generators leave.
var generatedMark = lazy.MustCompile(`(?m)^\s*(//|#|/\*|\*|--|<!--|;|""")\W*(@generated\b|.*generated.*do not (edit|modify)|` +
	`.*do not (edit|modify).*generated|(this )?(file|code) (is|was|has been) (auto-?|automatically )generated|` +
	`(auto-?|automatically )generated (by|from|file|code))`)

func decode(data []byte) (string, form) {
	src, _ := text.Decode(data[:min(len(data), maxScanned)])
	if src == "" && len(data) > len("\uFEFF") {
		return "", binaryData
	}
	// A mark below the package clause or the imports belongs to a generator's template.
	head, _, _ := strings.Cut(src[:min(len(src), 1500)], "\npackage ")
	head, _, _ = strings.Cut(head, "\nimport ")
	if head = asciiLower(head); strings.Contains(head, "generated") && generatedMark.MatchString(head) {
		return "", generated
	}
	if len(src) > minMinified && len(src)/(strings.Count(src, "\n")+1) > 1000 { // minified
		return "", generated
	}
	return src, handWritten
}
