package proc

import (
	"fmt"
	"unicode/utf8"
)

// clip keeps the head and the tail of a stream: the first error and the final verdict.
type clip struct {
	headMax, tailMax int
	head, tail       []byte
	total            int64
}

func newClip(limit int) *clip {
	if limit <= 0 {
		limit = defaultMaxOutput
	}
	return &clip{headMax: limit / 2, tailMax: limit - limit/2}
}

func (c *clip) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	n := min(len(p), c.headMax-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[n:]...)
	if len(c.tail)/2 > c.tailMax {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-c.tailMax:]...)
	}
	return len(p), nil
}

func (c *clip) dropped() int64 {
	return max(0, c.total-int64(c.headMax+c.tailMax))
}

// String cuts between characters, and says how much is missing.
func (c *clip) String() string {
	if c.dropped() == 0 {
		return string(c.head) + string(c.tail)
	}
	head, tail := c.head, c.tail[len(c.tail)-c.tailMax:]
	for range utf8.UTFMax - 1 {
		if r, size := utf8.DecodeLastRune(head); r == utf8.RuneError && size == 1 {
			head = head[:len(head)-1]
		}
		if len(tail) > 0 && !utf8.RuneStart(tail[0]) {
			tail = tail[1:]
		}
	}
	return fmt.Sprintf("%s\n[... %d bytes dropped ...]\n%s", head, c.total-int64(len(head)+len(tail)), tail)
}
