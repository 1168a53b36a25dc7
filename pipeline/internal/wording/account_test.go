package wording

import "testing"

func TestAccountKeepsOnlyWhatIsFitToPublish(t *testing.T) {
	const good, code = "`total` now adds the tax in cart.py.", "def total(): @property"
	for _, bad := range []string{
		"All tests pass.", "This passes the whole test suite.", "Passed: ready.", "Verdict is good.", "It is safe to merge.", "The fix has been verified.",
		"LGTM!", "✅ Done here.", "Thanks to @octocat for it.", "Also fixes #7.", "Closes acme/app#7.", "See https://example.com/x for more.",
		"</details> is here.", "An ![image](x) too.", "It renames `invented_name` too.", "# Passed.", "`All tests` pass.",
	} {
		if got := Account(bad+" "+good+" "+bad, code, 3); got != good {
			t.Errorf("with %q: %q", bad, got)
		}
	}
	for _, fine := range []string{
		"It is now a `@property`.", "The flag is passed to the parser.", "A new test covers a failed login.", "Input is verified before use.", "合計に税を加えます。",
	} {
		if got := Account(fine, code, 3); got != fine {
			t.Errorf("%q became %q", fine, got)
		}
	}
	if got := Account("One is here. Two is here. Three is here.", "", 2); got != "One is here. Two is here." {
		t.Errorf("two sentences: %q", got)
	}
	if got := Account("Done.", "", 3); got != "" {
		t.Errorf("one word: %q", got)
	}
}
