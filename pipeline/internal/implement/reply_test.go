package implement

import (
	"fmt"
	"testing"
)

func TestReadReply(t *testing.T) {
	for said, want := range map[string]string{
		"I need more.\nREAD a.py f\n- `USES f`":            "[READ a.py f USES f] ",
		"```\nREAD a.py\n\nLIST src\n```":                  "[READ a.py LIST src] ",
		"a.f90\n```\nprogram a\nREAD x\n```":               "[] ",
		"<think>READ a.py</think>CANNOT: there is no API.": "[] there is no API.",
		"**CANNOT:** it needs a key":                       "[] it needs a key",
		"I cannot find that function.":                     "[] I cannot find that function.",
		"a.txt\n```\nCANNOT: a line of the file\n```":      "[] ",
	} {
		if r := readReply(said); fmt.Sprint(r.looks, " ", r.cannot) != want {
			t.Errorf("%q: %+v", said, r)
		}
	}
}
