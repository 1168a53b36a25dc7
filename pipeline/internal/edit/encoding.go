package edit

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// encoded remembers how a file was stored, so that edited text can be stored the same way.
// Its zero value stores a new file.
type encoded struct {
	data   []byte
	text   string   // as the model sees it
	lines  []string // as stored, in UTF-8 or raw bytes, each with its own line end
	utf16  encoding.Encoding
	bom    string
	eol    string // the most common line end
	open   bool   // the last line has no end
	legacy bool   // not UTF-8
}

const byteOrderMark = "\uFEFF"

func decode(data []byte) (encoded, error) {
	e := encoded{data: data, eol: "\n"}
	stored := string(data)
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) {
		e.utf16 = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	} else if bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		e.utf16 = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	if e.utf16 != nil {
		stored, _ = e.utf16.NewDecoder().String(stored) // the round trip below finds any failure
		if again, err := e.utf16.NewEncoder().String(stored); err != nil || again != string(data) {
			return encoded{data: data}, errors.New("the file is damaged UTF-16 and cannot be edited: leave it as it is")
		}
	}
	if strings.Contains(stored, "\x00") {
		return encoded{data: data}, errors.New("the file is binary and cannot be edited: leave it as it is")
	}
	if rest, ok := strings.CutPrefix(stored, byteOrderMark); ok {
		stored, e.bom = rest, byteOrderMark
	}
	e.legacy = !utf8.ValidString(stored)
	end := "\n"
	if !strings.Contains(stored, "\n") && strings.Contains(stored, "\r") {
		end, e.eol = "\r", "\r"
	} else if 2*strings.Count(stored, "\r\n") > strings.Count(stored, "\n") {
		e.eol = "\r\n"
	}
	if e.open = stored != "" && !strings.HasSuffix(stored, end); e.open {
		stored += e.eol
	}
	e.lines = strings.SplitAfter(stored, end)
	e.lines = e.lines[:len(e.lines)-1]
	var text strings.Builder
	for _, line := range e.lines {
		text.WriteString(readable(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) + "\n")
	}
	e.text = text.String()
	return e, nil
}

// readable is s as valid UTF-8. A run of bad bytes becomes one U+FFFD, however many the model saw.
func readable(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	for strings.Contains(s, "\uFFFD\uFFFD") {
		s = strings.ReplaceAll(s, "\uFFFD\uFFFD", "\uFFFD")
	}
	return s
}

var errLegacy = errors.New("the file is not UTF-8: use search/replace, on lines with plain ASCII only")

// encode stores text. Lines that the edit did not change keep their very bytes.
func (e encoded) encode(text string) ([]byte, error) {
	if text == e.text {
		return e.data, nil
	}
	if len(e.data) == 0 {
		return []byte(text), nil
	}
	before, after := lines(e.text), lines(text)
	var out []string
	at := 0
	for _, change := range lcs.DiffLines(before, after) {
		added, err := e.store(before, change, after[change.ReplStart:change.ReplEnd])
		if err != nil {
			return nil, err
		}
		out = append(append(out, e.lines[at:change.Start]...), added...)
		at = change.End
	}
	out = append(out, e.lines[at:]...)
	if last := len(out) - 1; e.open && last >= 0 {
		out[last] = strings.TrimSuffix(out[last], lineEnd(out[last]))
	}
	stored := []byte(e.bom + strings.Join(out, ""))
	if e.utf16 != nil {
		return e.utf16.NewEncoder().Bytes(stored)
	}
	return stored, nil
}

// store ends the lines of one change. A long change may span lines that are in fact untouched.
func (e encoded) store(before []string, change lcs.Diff, added []string) ([]string, error) {
	stored := map[string][]string{}
	for i := change.Start; i < change.End; i++ {
		stored[before[i]] = append(stored[before[i]], e.lines[i])
	}
	out := make([]string, len(added))
	for i, line := range added {
		switch same := stored[line]; {
		case len(same) > 0:
			out[i], stored[line] = same[0], same[1:]
		case e.legacy && !ascii(line):
			return nil, errLegacy
		case change.Start+i < change.End:
			out[i] = line + lineEnd(e.lines[change.Start+i])
		default:
			out[i] = line + e.eol
		}
	}
	for line, lost := range stored {
		if e.legacy && len(lost) > 0 && !ascii(line) {
			return nil, errLegacy
		}
	}
	return out, nil
}

func lineEnd(line string) string {
	if strings.HasSuffix(line, "\r\n") {
		return "\r\n"
	}
	return line[len(line)-1:]
}

func ascii(line string) bool {
	return !strings.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf })
}
