package term

import (
	"context"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// CanAsk reports whether a person is at the terminal.
func (s *Screen) CanAsk() bool { return s.interactive }

// Confirm asks a question whose default answer is yes.
func (s *Screen) Confirm(ctx context.Context, question string) bool {
	answer, ok := s.ask(ctx, nil, text.Line(question, 200)+" [Y/n] ")
	return ok && (answer == "" || strings.HasPrefix("yes", strings.ToLower(answer)))
}

// ConfirmLoss asks a question whose default answer is no.
func (s *Screen) ConfirmLoss(ctx context.Context, question string) bool {
	answer, ok := s.ask(ctx, nil, text.Line(question, 200)+" [y/N] ")
	return ok && answer != "" && strings.HasPrefix("yes", strings.ToLower(answer))
}

// Approve is the checkpoint: accept the plan, amend it with a note, or stop.
func (s *Screen) Approve(ctx context.Context, pass *record.Planning) (accept bool, note string, err error) {
	for lines := append([]string{""}, planLines(pass, s.paint)...); ; lines = nil {
		answer, ok := s.ask(ctx, lines, "Build this plan? [y]es, [a]mend with a note, [s]top: ")
		switch answer = strings.ToLower(answer); {
		case !ok || answer == "s" || answer == "stop" || answer == "n" || answer == "no":
			return false, "", ctx.Err()
		case answer == "y" || answer == "yes" || answer == "accept":
			return true, "", nil
		case answer == "a" || answer == "amend":
			if note, _ := s.ask(ctx, nil, "Your note: "); note != "" {
				return false, note, nil
			}
		}
	}
}

// ask reads one line with the live area off the screen. It reports false at the end of input or on Ctrl-C.
func (s *Screen) ask(ctx context.Context, lines []string, prompt string) (answer string, ok bool) {
	pause := func(paused bool, lines []string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.paused = paused
		s.print(lines)
	}
	if ctx.Err() != nil {
		return "", false
	}
	pause(true, lines)
	defer pause(false, nil)
	fmt.Fprint(s.out, prompt)
	typed := make(chan string, 1)
	go func() {
		if line, err := s.in.ReadString('\n'); err == nil {
			typed <- line
		}
		close(typed)
	}()
	select {
	case answer, ok = <-typed:
	case <-ctx.Done():
	}
	if !ok {
		fmt.Fprintln(s.out)
	}
	return strings.TrimSpace(text.Clean(answer)), ok
}
