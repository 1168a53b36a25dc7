package ollama

import (
	"strings"

	"github.com/ollama/ollama/api"

	"github.com/pullwright/pullwright/internal/llm"
)

const (
	// A reply loops once its tail repeats one piece loopRepeats times over loopBytes or more.
	// Tables of equal rows in real code stay under that.
	loopBytes   = 1500
	loopRepeats = 5
	loopPeriod  = 1200
	// bytesPerToken is more than any tokenizer averages; it caps a server that ignores num_predict.
	bytesPerToken = 24
)

// collector builds a reply from its chunks. The reply's Ending stays empty until it has one.
type collector struct {
	maxTokens int
	text      strings.Builder
	received  int
	looked    int
	reply     llm.Reply
}

func (c *collector) add(chunk api.ChatResponse) error {
	c.text.WriteString(chunk.Message.Content)
	c.received += len(chunk.Message.Content) + len(chunk.Message.Thinking)
	if chunk.Done {
		c.reply.Read, c.reply.Written = chunk.PromptEvalCount, chunk.EvalCount
		switch chunk.DoneReason {
		case "length":
			c.reply.Ending = llm.CutOff
		case "stop", "":
			c.reply.Ending = llm.Complete
		}
		return nil
	}
	c.reply.Written++
	if c.received > c.maxTokens*bytesPerToken {
		c.reply.Ending = llm.CutOff
		return errEnough
	}
	if c.text.Len()-c.looked >= 128 {
		c.looked = c.text.Len()
		if loops(c.text.String()) {
			c.reply.Ending = llm.Repeating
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
