package lang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

// Excerpt is the whole file if it fits in tokens. Otherwise it is the imports, the definitions most
// relevant to query in full and others as signatures; or, for other languages and for definitions
// too long to fit, the most relevant lines. The text is valid UTF-8, with "\n" for line ends.
func Excerpt(path string, src []byte, query string, tokens int) (excerpt string, whole bool) {
	content, ok := text.Decode(src)
	if !ok {
		content = strings.ReplaceAll(strings.ToValidUTF8(string(src), "\uFFFD"), "\r\n", "\n")
	}
	if text.Tokens(content) <= tokens {
		return content, true
	}
	p := page{lines: strings.Split(strings.TrimSuffix(content, "\n"), "\n"), left: tokens - gapTokens}
	if p.left < 0 {
		return "", false
	}
	p.shown = make([]bool, len(p.lines))
	p.fill(pieces(Split(path, []byte(content)), content, nil), newQuery(path, query, p.lines), tokens)
	return p.render(Language(path)), false
}

// span is a range of lines, from 0, without its end.
type span struct{ from, to int }

// piece is a part of a file that is shown whole, by its signature, or not at all.
type piece struct {
	span
	name     string
	preamble bool
	heads    []span // the signatures of its classes, then its own
	score    float64
}

func pieces(nodes []Node, content string, outer []span) []piece {
	var found []piece
	for _, n := range nodes {
		line := func(offset int) int { return n.Line - 1 + strings.Count(content[n.Start:offset], "\n") }
		heads := append(slices.Clip(outer), span{line(n.Head), line(max(n.Body, n.Head)) + 1})
		p := piece{span: span{n.Line - 1, n.EndLine}, name: n.Name, heads: heads, preamble: n.Kind == Package || n.Kind == Import}
		found = append(found, p)
		if n.Kind == Class {
			found = append(found, pieces(n.Members, content, heads)...)
		}
	}
	return found
}

// page is the choice of lines to show, and the tokens left for more.
type page struct {
	lines []string
	shown []bool
	left  int
}

// gapTokens is the most that the note for left-out lines can cost.
const gapTokens = 9

// show adds all the spans if that leaves reserve tokens, and otherwise none.
func (p *page) show(reserve int, spans ...span) bool {
	var added []int
	left := p.left
	for _, s := range spans {
		for i := s.from; i < min(s.to, len(p.lines)) && left >= reserve-gapTokens; i++ {
			if p.shown[i] {
				continue
			}
			left -= text.Tokens(p.lines[i]+"\n") + (p.hidden(i-1)+p.hidden(i+1)-1)*gapTokens
			p.shown[i] = true
			added = append(added, i)
		}
	}
	if left < reserve {
		for _, i := range added {
			p.shown[i] = false
		}
		return false
	}
	p.left = left
	return true
}

func (p *page) hidden(i int) int {
	if i >= 0 && i < len(p.lines) && !p.shown[i] {
		return 1
	}
	return 0
}

// fill spends the tokens: on imports, the relevant definitions, signatures, and then relevant lines.
func (p *page) fill(all []piece, q query, tokens int) {
	for i, piece := range all {
		all[i].score = q.score(piece)
		if piece.preamble {
			p.show(tokens*3/4, piece.span)
		}
	}
	byScore(all)
	for i, piece := range all {
		if piece.score == 0 || piece.score < all[0].score/4 {
			break
		}
		reserve := min(i, 1) * tokens / 5
		if !p.show(reserve, append(slices.Clip(piece.heads), piece.span)...) && i == 0 {
			p.show(0, piece.heads...)
			p.windows(q, piece.span, tokens/3)
		}
	}
	for _, piece := range all {
		if piece.name != "" {
			p.show(0, piece.heads...)
		}
	}
	if !slices.ContainsFunc(all, func(p piece) bool { return p.name != "" }) {
		p.windows(q, span{0, len(p.lines)}, 0)
	}
	for _, piece := range all {
		if piece.score > 0 || all[0].score == 0 {
			p.show(0, append(slices.Clip(piece.heads), piece.span)...)
		}
	}
}

// windows shows the most relevant runs of lines within a span.
func (p *page) windows(q query, within span, reserve int) {
	const size = 10
	var all []piece
	for from := within.from; from < within.to; from += size / 2 {
		window := piece{span: span{from, min(from+size, within.to)}}
		window.score = q.score(window)
		all = append(all, window)
	}
	byScore(all)
	for _, window := range all {
		if p.show(reserve, window.span) {
			continue
		}
		for i := window.from; i < window.to; i++ {
			if line := (piece{span: span{i, i + 1}}); q.score(line) > 0 {
				p.show(reserve, line.span)
			}
		}
	}
}

func byScore(all []piece) {
	slices.SortStableFunc(all, func(a, b piece) int { return cmp.Compare(b.score, a.score) })
}

// render writes the shown lines. The note for a gap is one that the edit engine refuses as elided
// code, so it cannot end up in a file.
func (p *page) render(language string) string {
	comment := map[string]string{Go: "// ", JavaScript: "// ", TypeScript: "// ", Python: "# "}[language]
	var b strings.Builder
	for i := 0; i < len(p.lines); {
		end := i
		for p.hidden(end) == 1 {
			end++
		}
		switch {
		case end == i:
			b.WriteString(p.lines[i] + "\n")
			end++
		case strings.TrimSpace(strings.Join(p.lines[i:end], "")) == "":
			b.WriteString("\n")
		default:
			fmt.Fprintf(&b, "%s... %s omitted\n", comment, text.Count(min(end-i, 99999), "line"))
		}
		i = end
	}
	return b.String()
}
