package testguard

import (
	"fmt"
	"strings"
	"testing"
)

func TestAsked(t *testing.T) {
	for request, want := range map[string]string{
		"Rename calc to subtotal everywhere, and delete the obsolete src/old.js and its test, test/old.test.js.": "{[{calc subtotal}] [] [src/old.js test/old.test.js] []}",
		"Please rename the `calc()` function in price.py to `subtotal` and Cart.sum -> total":                    "{[{calc subtotal} {Cart.sum total}] [] [] []}",
		"calc should be called subtotal. The helper tax must be removed":                                         "{[{calc subtotal}] [] [tax] []}",
		"Tidy up\nMove calc and tax from a.py to b.py; replace sum with total":                                   "{[] [{calc b.py} {tax b.py}] [] [{sum total}]}",
		"Add a way to remove items. clean should delete duplicates":                                              "{[] [] [] []}",
		"Do not rename calc to subtotal, or delete tax.\nOut of scope: remove calc":                              "{[] [] [] []}",
		"Remove the calc call from summary and keep tax":                                                         "{[] [] [] []}",
	} {
		if got := fmt.Sprint(Asked(request)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", request, got, want)
		}
	}
}

func TestForbidden(t *testing.T) {
	const (
		rename = "Rename calc to subtotal everywhere."
		py     = "import price\n\n\ndef test_calc():\n    assert price.calc([1, 2]) == 3\n    assert label() == 'calc'\n"
		other  = "\n\ndef test_tax():\n    assert tax(1) == 2\n"
		js     = "const { calc } = require('../src/price');\n\ntest('calc sums', () => {\n  assert.equal(calc(items), 6);\n});\n"
		golang = "package p\n\nfunc TestCalcEmpty(t *testing.T) {\n\tif calc() != 0 {\n\t\tt.Fail()\n\t}\n}\n"
	)
	for _, c := range []struct {
		name, request, file, before string
		swaps                       []string // none deletes the file
		allowed                     bool
	}{
		{"Python", rename, "test_p.py", py, []string{"_calc", "_subtotal", ".calc", ".subtotal"}, true},
		{"the name is kept", rename, "test_p.py", py, []string{".calc", ".subtotal"}, true},
		{"a title", rename, "p.test.js", js, []string{"calc", "subtotal"}, true},
		{"Go", rename, "p_test.go", golang, []string{"calc", "subtotal", "Calc", "Subtotal"}, true},
		{"a longer name", "Rename calc to calc_all", "test_p.py", py, []string{"_calc", "_calc_all", ".calc", ".calc_all"}, true},
		{"a module", "Rename price.py to cost.py", "test_p.py", py, []string{"price", "cost"}, true},
		{"a moved function", "Move calc to cost.py", "test_p.py", py, []string{"price", "cost"}, true},
		{"a moved file", "Move src/price.js to lib/", "p.test.js", js, []string{"src", "lib"}, true},
		{"an expected number", rename, "p.test.js", js, []string{"calc", "subtotal", "6", "7"}, false},
		{"an expected string", rename, "test_p.py", py, []string{"calc", "subtotal"}, false},
		{"another name", rename, "p.test.js", js, []string{"calc", "total"}, false},
		{"not asked", "Make calc faster", "p.test.js", js, []string{"calc", "subtotal"}, false},
		{"deleted for a rename", rename, "p.test.js", js, nil, false},
		{"the file is named", "Delete the obsolete src/x.js and its test, test/p.test.js.", "test/p.test.js", js, nil, true},
		{"its module goes", "Delete the obsolete src/price.js.", "test/p.test.js", js, nil, true},
		{"and its tests", "Delete price.py and its tests, then update the docs", "test_p.py", py, nil, true},
		{"another module goes", "Delete src/legacy.js and its test, test/legacy.test.js.", "test/p.test.js", js, nil, false},
		{"its function goes", "Remove tax", "test_p.py", py + other, []string{other, ""}, true},
		{"another test goes too", "Remove tax", "test_p.py", py + other, nil, false},
		{"changed, not deleted", "Remove tax", "test_p.py", py + other, []string{"== 2", "== 5"}, false},
	} {
		var after []byte
		if c.swaps != nil {
			after = []byte(strings.NewReplacer(c.swaps...).Replace(c.before))
		}
		if reasons := Forbidden(c.request, c.file, []byte(c.before), after); (len(reasons) == 0) != c.allowed {
			t.Errorf("%s: reasons %q, want allowed %v", c.name, reasons, c.allowed)
		}
		if c.allowed && !MayVanish(c.request, c.file) {
			t.Errorf("%s: its tests may not vanish", c.name)
		}
	}
	if MayVanish("Make calc faster", "test_p.py") || MayVanish(rename, "p.py") {
		t.Error("tests may vanish with no cause")
	}
}

func TestMovedTo(t *testing.T) {
	for file, want := range map[string]string{"tests/test_price.py": "tests/test_cost.py", "test_cart.py": "", "price.py": ""} {
		if got := MovedTo("Rename price.py to cost.py", file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
