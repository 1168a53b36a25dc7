package results

import (
	"strings"
	"testing"
)

func TestCargoExitOnOneCore(t *testing.T) {
	r := Cargo(Place{Dir: "."}, "   Doc-tests app\n\nrunning 1 test\ntest sums ...    Doc-tests calc\n\nrunning 0 tests\n\ntest result: ok. 0 passed\n")
	if len(r.Cases) != 1 || r.Cases[0].Status != Failed || !strings.Contains(r.Cases[0].Output, "exited before") {
		t.Errorf("got %+v", r.Cases)
	}
}
