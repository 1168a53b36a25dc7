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

func TestWholeReply(t *testing.T) {
	const head, want = "a.py\n```python\ndef f():", "a.py\n```python\ndef f():\n    return 1\n```\n"
	for _, begun := range []string{head + "\n   ", head} {
		for _, reply := range []string{"\n    return 1", "    return 1\n", "\n    return 1\n```\n", "a.py\n```python\ndef f():\n    return 1"} {
			if got := (Question{Begun: begun, Stop: []string{ClosingFence}}).whole(reply); got != want {
				t.Errorf("%q and %q became %q", begun, reply, got)
			}
		}
	}
	q := Question{Begun: head + "\n   ", Stop: []string{ClosingFence}}
	for reply, want := range map[string]string{" return 1": want, "return 1": want, "**a.py**": "**a.py**"} {
		if got := q.whole(reply); got != want {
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
