package ask

import "testing"

func TestJoinBegun(t *testing.T) {
	const begun = "a.py\n```python\n"
	for reply, continues := range map[string]bool{
		"x = 1\n```\nDone.": true,
		"x = 1\n":           true,
		"x = 1\n```\nb.py\n```python\ny = 2\n```": true,
		"a.py\n```python\nx = 1\n```":             false,
		"Sure:\n```\nx = 1\n```":                  false,
		"DELETE a.py":                             false,
	} {
		want := reply
		if continues {
			want = begun + reply
		}
		if got := joinBegun(begun, reply); got != want {
			t.Errorf("%q became %q", reply, got)
		}
	}
}

func TestDecodeTakesJSONAmongProse(t *testing.T) {
	for _, reply := range []string{`{"a": "x"}`, "<think>{no}</think>\n```json\n{\"a\": [\"x\", \"x\", \" \"]}\n```"} {
		var got struct{ A Lines }
		if err := decode(reply, &got); err != nil || len(got.A) != 1 || got.A[0] != "x" {
			t.Errorf("%q: %v, %v", reply, got, err)
		}
	}
}
