package model

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/settings"
)

const (
	// tries bounds the tries of a call that the server drops or is too busy for.
	tries      = 3
	retryPause = 300 * time.Millisecond
)

var errUnfinished = errors.New("the reply was aborted before its end")

// limitError is one of our own limits that a call went past. Another try would not help, and the text names the fix.
type limitError struct{ error }

func pastLimit(err error) bool {
	_, is := errors.AsType[limitError](err)
	return is
}

// chunk is one piece of a streamed reply. ending is set where the server says how the reply ended,
// and the numbers where it gives them.
type chunk struct {
	text, thinking string
	ending         string
	read, written  int
	readRate       float64
}

// stream is one call to a server. It gives every kind of server the same limits, and the same view of a reply that
// was aborted or will not end.
type stream struct {
	limits  settings.Timeouts
	request Request
	show    func(Piece)
	// send makes one try, and stops when add returns an error.
	send func(ctx context.Context, add func(chunk) error) error
}

// read returns the reply, and tries again where the fault may pass.
func (s stream) read(ctx context.Context) (Reply, error) {
	var earlier Reply
	for try := 1; ; try++ {
		reply, err := s.try(ctx)
		reply.addCost(earlier)
		earlier = reply
		status := statusOf(err)
		if err == nil || try == tries || pastLimit(err) || status != 0 && status < 500 && status != http.StatusTooManyRequests {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return reply, ctx.Err()
		case <-time.After(time.Duration(try) * retryPause):
		}
	}
}

// try reads one reply under the three time limits, and cancels one that will not end.
func (s stream) try(ctx context.Context) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	after := func(limit time.Duration, what, setting string) *time.Timer {
		return time.AfterFunc(limit, func() {
			cancel(limitError{fmt.Errorf("the model %s %s: raise timeouts.%s, or choose a smaller model", what, limit, setting)})
		})
	}
	defer after(s.limits.Reply, "did not finish its reply in", "reply").Stop()
	silence := after(s.limits.FirstToken, "sent no first token in", "first_token")
	defer func() { silence.Stop() }()

	got := collector{request: s.request, show: s.show}
	err := s.send(ctx, func(c chunk) error {
		if c.text != "" || c.thinking != "" {
			silence.Stop()
			silence = after(s.limits.Idle, "went silent in mid-reply for", "idle")
		}
		return got.add(c)
	})
	reply := got.reply()
	if reply.Read == 0 && (reply.Written > 0 || ctx.Err() != nil) {
		reply.Read, reply.Estimated = s.request.Estimate(), true
	}
	switch {
	case reply.Ending != "":
		return reply, nil
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case errors.Is(err, bufio.ErrTooLong):
		return reply, limitError{errors.New("the model server sent over 8 MB in one piece, which is past the limit and more " +
			"than any reply that was asked for: check that the address is a model server's, and see its log")}
	case err != nil:
		return reply, err
	default:
		return reply, errUnfinished
	}
}

// truncated catches a server that dropped part of a prompt without a word. Words are a floor for tokens,
// and truncation leaves half a window, so only a count that is large yet far under the floor is suspect.
func truncated(req Request, reply Reply) error {
	words, bytes := 0, 0
	for _, message := range req.Messages() {
		for word := range strings.FieldsSeq(message.Content) {
			words, bytes = words+1, bytes+len(word)+1
		}
	}
	floor := max(words, bytes/8)
	if reply.Prompt >= 256 && reply.Prompt < floor*3/4 && floor-reply.Prompt > 500 {
		return fmt.Errorf("the server read only %d tokens of a prompt of at least %d, so it truncated the prompt", reply.Prompt, floor)
	}
	return nil
}

// overflows matches a server's refusal of a prompt that is too long.
var overflows = lazy.MustCompile(`(?i)context (length|size|window)|exceeds|too long`)
