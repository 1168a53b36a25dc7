package model

import (
	"encoding/json"
	"errors"
	"strings"
)

const (
	// A reply loops once its tail is one piece again and again, over loopBytes or more: five times for a piece of up to
	// shortPiece bytes, and three for a longer one. Tables of equal rows in real code stay under that.
	loopBytes    = 1500
	shortPiece   = 1200
	longestPiece = 16000
	// loopCheckBytes is how much text comes between two looks for a loop.
	loopCheckBytes = 128
	// bytesPerToken is more than any tokenizer averages; it caps a server that ignores the limit.
	bytesPerToken = 24
	// proseBytesPerToken counts thinking from a server that sends several tokens at once.
	proseBytesPerToken = 5
)

var errEnough = errors.New("no more of the reply is wanted")

// collector builds a reply from its chunks. It applies the stops and the caps itself, as not every server does.
type collector struct {
	request Request
	show    func(Piece)

	content        splitter
	answer         strings.Builder
	thinking       strings.Builder
	answerChunks   int
	thinkingChunks int
	unchecked      int

	// stopAt is the answer's length if a stop ended it.
	stopAt  int
	stopped bool
	last    chunk // the ending and the server's numbers
}

func (c *collector) add(next chunk) error {
	if next.read+next.written > 0 {
		c.last.read, c.last.written = next.read, next.written
	}
	c.last.readRate = max(c.last.readRate, next.readRate)
	if c.last.ending != "" { // only counts follow
		return nil
	}
	thinking, answer := c.content.split(next.text, c.request.Begun, next.ending != "")
	if thinking = next.thinking + thinking; thinking != "" {
		c.thinking.WriteString(thinking)
		c.thinkingChunks++
		c.show(Piece{Thought: true})
	}
	if answer != "" {
		c.write(answer)
	}
	c.unchecked += len(thinking) + len(answer)
	switch {
	case c.stopped:
		c.last.ending = Complete
	case c.answer.Len() > c.request.MaxTokens*bytesPerToken:
		c.last.ending = CutOff
	case next.ending != "":
		c.last.ending = next.ending
	case c.overBudget():
		c.last.ending = CutOff
	case c.unchecked >= loopCheckBytes:
		if c.unchecked = 0; loops(c.answer.String()) || loops(c.thinking.String()) {
			c.last.ending = Repeating
		}
	}
	if c.last.ending != "" && next.ending == "" {
		return errEnough
	}
	return nil
}

// write adds to the answer, up to the first stop.
func (c *collector) write(piece string) {
	before := c.answer.Len()
	c.answer.WriteString(piece)
	c.answerChunks++
	c.stopAt = c.answer.Len()
	for _, stop := range append(c.content.stops, c.request.Stop...) {
		from := max(before-len(stop), 0)
		if i := strings.Index(c.answer.String()[from:], stop); i >= 0 {
			c.stopAt, c.stopped = min(c.stopAt, from+i), true
		}
	}
	if c.stopAt > before {
		c.show(Piece{Text: piece[:c.stopAt-before]})
	}
}

func (c *collector) thought() int { return max(c.thinkingChunks, c.thinking.Len()/proseBytesPerToken) }

func (c *collector) overBudget() bool {
	budget := c.request.Think.Tokens
	if budget == 0 { // thinking that nobody asked for comes out of the reply's tokens
		budget = c.request.MaxTokens
	}
	return c.answerChunks > c.request.MaxTokens || c.answer.Len() == 0 && c.thought() > budget
}

// reply has no Ending if the stream gave none.
func (c *collector) reply() Reply {
	reply := Reply{Text: c.answer.String()[:c.stopAt], Ending: c.last.ending, Prompt: c.last.read, ReadRate: c.last.readRate}
	reply.Read, reply.Written, reply.Thought = c.last.read, c.last.written, c.thought()
	if reply.Written == 0 || reply.Thought > 0 { // older Ollamas answer a schema in a second pass, and count only that
		reply.Written = max(reply.Written, c.thinkingChunks+c.answerChunks)
	}
	if c.last.written == 0 {
		reply.Written = max(reply.Written, reply.Thought+c.answerChunks)
	}
	reply.Thought = min(reply.Thought, reply.Written)
	switch thinking := strings.TrimSpace(c.thinking.String()); {
	case strings.TrimSpace(reply.Text) != "":
		reply.Text = c.content.tagged + reply.Text
	case c.request.Schema != nil && reply.Ending == Complete && json.Valid([]byte(thinking)):
		reply.Text, reply.Thought = thinking, 0 // LM Studio applies the schema to the thinking, and then stops
	}
	if c.request.Schema != nil && reply.Thought > 0 {
		reply.Prompt = 0 // that second pass's prompt holds the thinking
	}
	return reply
}

func loops(s string) bool {
	for piece := 1; piece <= min(longestPiece, len(s)/3); piece++ {
		span := 3 * piece
		if piece <= shortPiece {
			span = max(loopBytes, 5*piece)
		}
		if span <= len(s) && s[len(s)-span+piece:] == s[len(s)-span:len(s)-piece] {
			return true
		}
	}
	return false
}
