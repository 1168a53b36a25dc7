package llm

import (
	"errors"
	"strings"
)

const (
	// A reply loops once its tail repeats one piece loopRepeats times over loopBytes or more.
	// Tables of equal rows in real code stay under that.
	loopBytes   = 1500
	loopRepeats = 5
	loopPeriod  = 1200
	// bytesPerToken is more than any tokenizer averages; it caps a server that ignores the limit.
	bytesPerToken = 24
)

var errEnough = errors.New("the reply will not end")

// collector builds a reply from its chunks. The reply's Ending stays empty until it has one.
type collector struct {
	maxTokens int
	text      strings.Builder
	received  int
	looked    int
	reply     Reply
}

func (c *collector) add(chunk Chunk) error {
	c.text.WriteString(chunk.Text)
	c.received += len(chunk.Text) + len(chunk.Thinking)
	if chunk.Read+chunk.Written > 0 {
		c.reply.Read, c.reply.Written = chunk.Read, chunk.Written
	} else if chunk.Text+chunk.Thinking != "" {
		c.reply.Written++
	}
	if chunk.Ending != "" {
		c.reply.Ending = chunk.Ending
	}
	if c.reply.Ending != "" {
		return nil
	}
	if c.received > c.maxTokens*bytesPerToken {
		c.reply.Ending = CutOff
		return errEnough
	}
	if c.text.Len()-c.looked >= 128 {
		c.looked = c.text.Len()
		if loops(c.text.String()) {
			c.reply.Ending = Repeating
			return errEnough
		}
	}
	return nil
}

func loops(s string) bool {
	for period := 1; period <= loopPeriod; period++ {
		span := max(loopBytes, period*loopRepeats)
		if span > len(s) {
			return false
		}
		if tail := s[len(s)-span:]; tail[period:] == tail[:span-period] {
			return true
		}
	}
	return false
}
