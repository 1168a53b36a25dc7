// Package term shows a run's events: as a live table on a terminal, and as plain lines anywhere else.
package term

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	xterm "golang.org/x/term"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	frameEvery = 125 * time.Millisecond
	// aliveEvery is how often plain output shows that a long wait is not a hang.
	aliveEvery = time.Minute
)

// Screen writes progress. Its methods are safe for concurrent use.
type Screen struct {
	out         *os.File
	in          *bufio.Reader
	live        bool
	interactive bool
	paint       palette

	mu     sync.Mutex
	view   view
	drawn  int // lines of the live area that are on screen
	paused bool
	ticker *time.Timer
}

// New makes a Screen on out. It asks questions only if both files are terminals.
func New(in, out *os.File) *Screen {
	return &Screen{
		out: out, in: bufio.NewReader(in), paint: paletteFor(out),
		live: isTerminal(out) && os.Getenv("TERM") != "dumb", interactive: isTerminal(in) && isTerminal(out),
	}
}

func isTerminal(file *os.File) bool { return xterm.IsTerminal(int(file.Fd())) }

// Show takes one event.
func (s *Screen) Show(e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := s.view.update(e, s.paint, s.live)
	if _, streamed := e.(event.Streamed); streamed {
		return // the next frame shows it
	}
	s.print(lines)
	if s.ticker == nil {
		s.ticker = time.AfterFunc(s.period(), s.tick)
	} else if len(lines) > 0 && !s.live {
		s.ticker.Reset(s.period())
	}
}

func (s *Screen) period() time.Duration {
	if s.live {
		return frameEvery
	}
	return aliveEvery
}

func (s *Screen) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ticker == nil {
		return
	}
	if s.live {
		s.print(nil)
	} else if status := s.view.status(); status != "" && !s.paused {
		s.print([]string{"still " + status})
	}
	s.ticker.Reset(s.period())
}

// print writes lasting lines above the live area, and draws that again.
func (s *Screen) print(lines []string) {
	var frame strings.Builder
	if s.drawn > 0 {
		frame.WriteString(ansi.CursorUp(s.drawn) + "\r" + ansi.EraseScreenBelow)
	}
	for _, line := range lines {
		frame.WriteString(line + "\n")
	}
	s.drawn = 0
	if s.live && !s.paused {
		width, height, err := xterm.GetSize(int(s.out.Fd()))
		if err != nil || width == 0 {
			width, height = 80, 24
		}
		area := s.view.area(s.paint)
		for _, line := range area[max(len(area)-height+1, 0):] {
			frame.WriteString(ansi.Truncate(line, width-1, "…") + "\n")
			s.drawn++
		}
	}
	_, _ = io.WriteString(s.out, frame.String()) // progress that cannot be shown must not stop the run
}

// Close takes the live area off the screen. It may be called again.
func (s *Screen) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ticker != nil {
		s.ticker.Stop()
		s.ticker = nil
	}
	s.view = view{}
	s.print(nil)
}

// Error prints why a command stopped.
func (s *Screen) Error(message string) {
	fmt.Fprintln(s.out, s.paint.bad("pullwright:"), text.Clean(message))
}

// palette colours text, or leaves it plain.
type palette struct{ good, bad, warn, dim, bold func(...string) string }

func paletteFor(out *os.File) palette {
	if !isTerminal(out) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		plain := func(parts ...string) string { return strings.Join(parts, " ") }
		return palette{plain, plain, plain, plain, plain}
	}
	style := lipgloss.NewStyle()
	return palette{
		good: style.Foreground(lipgloss.Green).Render, bad: style.Foreground(lipgloss.Red).Render,
		warn: style.Foreground(lipgloss.Yellow).Render, dim: style.Faint(true).Render, bold: style.Bold(true).Render,
	}
}
