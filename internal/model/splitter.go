package model

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// block is a way in which a model marks its thinking, for a server that leaves it at the start of the content.
type block struct {
	opening string
	closing *lazy.Regexp
	// stops end the answer that follows.
	stops []string
	// keep is for think tags: see Reply.
	keep bool
}

var (
	thinkTag = lazy.MustCompile(`</(?:think|thinking|reasoning)>`)
	// Harmony has several channels, of which only "final" is the answer.
	finalChannel = lazy.MustCompile(`<\|channel\|>final[^\n]{0,40}?<\|message\|>`)
	harmonyEnds  = []string{"<|return|>", "<|end|>"}

	blocks = []block{
		{opening: "<think>", closing: thinkTag, keep: true},
		{opening: "<thinking>", closing: thinkTag, keep: true},
		{opening: "<reasoning>", closing: thinkTag, keep: true},
		{opening: "<|channel|>", closing: finalChannel, stops: harmonyEnds},
		{opening: "<|start|>", closing: finalChannel, stops: harmonyEnds},
		{opening: "<|channel>", closing: lazy.MustCompile(`<channel\|>`)},
		{opening: "[THINK]", closing: lazy.MustCompile(`\[/THINK\]`)},
	}
)

const (
	// longestClosing is more than any block's closing takes, in bytes.
	longestClosing = 80
	// mostHeld bounds the white space that is held back in case a block follows.
	mostHeld = 256
)

// splitter divides a reply's content, as it comes, into thinking and answer. It also drops the begun text, which
// llama.cpp sends back.
type splitter struct {
	answering bool
	// held is text that may yet turn out to be an opening, or the begun text.
	held string
	// open is the block that the text is in, and inside is its text so far.
	open   *block
	inside strings.Builder

	tagged string
	stops  []string
}

// split takes the next piece. With last, nothing is held back.
func (s *splitter) split(piece, begun string, last bool) (thinking, answer string) {
	for !s.answering {
		if s.open != nil {
			more, rest, closed := s.readBlock(piece)
			if thinking += more; !closed {
				return thinking, ""
			}
			piece = rest
		}
		piece, s.held = s.held+piece, ""
		start := strings.TrimLeft(piece, " \t\r\n")
		undecided := begun != "" && strings.HasPrefix(begun, start) && start != begun
		for i, b := range blocks {
			if strings.HasPrefix(start, b.opening) {
				s.open = &blocks[i]
			}
			undecided = undecided || strings.HasPrefix(b.opening, start)
		}
		switch rest, echoed := strings.CutPrefix(start, begun); {
		case s.open != nil:
		case undecided && !last && len(piece)-len(start) < mostHeld:
			s.held = piece
			return thinking, ""
		case echoed && begun != "":
			piece, s.answering = rest, true
		default:
			s.answering = true
		}
	}
	return thinking, piece
}

// readBlock returns the part of piece that belongs to the open block, and what follows its closing.
func (s *splitter) readBlock(piece string) (thinking, rest string, closed bool) {
	before := s.inside.Len()
	s.inside.WriteString(piece)
	whole, from := s.inside.String(), max(before-longestClosing, 0)
	at := s.open.closing.FindStringIndex(whole[from:])
	if at == nil {
		return piece, "", false
	}
	end := from + at[1]
	if s.open.keep {
		s.tagged += whole[:end]
	}
	s.open, s.stops = nil, s.open.stops
	s.inside.Reset()
	return whole[before:end], whole[end:], true
}
