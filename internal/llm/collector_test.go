package llm

import (
	"fmt"
	"strings"
	"testing"
)

func TestLoops(t *testing.T) {
	var table strings.Builder
	for i := range 400 {
		fmt.Fprintf(&table, "    case %d: return %d\n", i, i%3)
	}
	if loops(table.String()) || loops(strings.Repeat("0, ", 256)) {
		t.Error("a table was taken for a loop")
	}
	if !loops("start\n" + strings.Repeat(table.String()[:500], 6)) {
		t.Error("a repeated block was missed")
	}
}
