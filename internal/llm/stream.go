package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/settings"
)

const (
	// tries bounds the tries of a call that the server drops or is too busy for.
	tries      = 3
	retryPause = 300 * time.Millisecond
)

// ErrTimeout marks a limit that ran out. Waiting as long again would not help, so it is not retried.
var ErrTimeout = errors.New("timed out")

var errUnfinished = errors.New("the reply was aborted before its end")

type timeoutError struct {
	what, setting string
	limit         time.Duration
}

func (e timeoutError) Error() string {
	return fmt.Sprintf("the model %s %s: raise timeouts.%s, or choose a smaller model", e.what, e.limit, e.setting)
}

func (timeoutError) Is(target error) bool { return target == ErrTimeout }

// Chunk is one piece of a streamed reply. Ending is set where the server says how the reply ended,
// and the counts where it gives them.
type Chunk struct {
	Text, Thinking string
	Ending         string
	Read, Written  int
}

// Stream is one call to a server. It gives every back end the same limits, and the same view of a reply that
// was aborted or will not end.
type Stream struct {
	Limits  settings.Timeouts
	Request Request
	Show    func(Piece)
	// Send makes one try, and stops when add returns an error.
	Send func(ctx context.Context, add func(Chunk) error) error
	// Status returns the HTTP status behind an error of Send, or 0.
	Status func(error) int
}

// Read returns the reply, and tries again where the fault may pass.
func (s Stream) Read(ctx context.Context) (Reply, error) {
	var reply Reply
	for try := 1; ; try++ {
		failed := reply
		var err error
		reply, err = s.try(ctx)
		reply.Read, reply.Written, reply.Estimated = reply.Read+failed.Read, reply.Written+failed.Written, reply.Estimated || failed.Estimated
		if err == nil || try == tries || errors.Is(err, ErrTimeout) {
			return reply, err
		}
		if status := s.Status(err); status != 0 && status < 500 && status != http.StatusTooManyRequests {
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
func (s Stream) try(ctx context.Context) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	after := func(limit time.Duration, what, setting string) *time.Timer {
		return time.AfterFunc(limit, func() { cancel(timeoutError{what, setting, limit}) })
	}
	defer after(s.Limits.Reply, "did not finish its reply in", "reply").Stop()
	silence := after(s.Limits.FirstToken, "sent no first token in", "first_token")
	defer func() { silence.Stop() }()

	got := collector{maxTokens: s.Request.MaxTokens}
	err := s.Send(ctx, func(chunk Chunk) error {
		if piece := chunk.Thinking + chunk.Text; piece != "" {
			silence.Stop()
			silence = after(s.Limits.Idle, "went silent in mid-reply for", "idle")
			s.Show(Piece{Text: chunk.Text, Thought: chunk.Text == ""})
		}
		return got.add(chunk)
	})
	if got.reply.Read == 0 && (got.received > 0 || ctx.Err() != nil) {
		got.reply.Read, got.reply.Estimated = s.Request.Estimate(), true
	}
	switch {
	case got.reply.Ending != "":
		got.reply.Text = got.text.String()
		return got.reply, nil
	case ctx.Err() != nil:
		return got.reply, context.Cause(ctx)
	case err != nil:
		return got.reply, err
	default:
		return got.reply, errUnfinished
	}
}

// Truncated catches a server that dropped part of a prompt without a word. Words are a floor for tokens,
// and truncation leaves half a window, so only a count that is large yet far under the floor is suspect.
func Truncated(req Request, reply Reply) error {
	var words []string
	for _, message := range req.Messages() {
		words = append(words, strings.Fields(message.Content)...)
	}
	floor := max(len(words), len(strings.Join(words, " "))/8)
	if reply.Read >= 256 && reply.Read < floor*3/4 && floor-reply.Read > 500 {
		return fmt.Errorf("the server read only %d tokens of a prompt of at least %d, so it truncated the prompt", reply.Read, floor)
	}
	return nil
}

var overflowWording = regexp.MustCompile(`(?i)context (length|size|window)|exceeds|too long`)

// Overflows reports whether a server's refusal says that the prompt is too long.
func Overflows(message string) bool { return overflowWording.MatchString(message) }
