package locate

import (
	"slices"
	"strings"
	"testing"
)

func TestDefinedName(t *testing.T) {
	for line, want := range map[string]string{
		"    async def fetch(self):":                  "fetch",
		"class Cart(Base):":                           "Cart",
		"MAX_SIZE = 3":                                "MAX_SIZE",
		"func (s *Set[T]) add(v T) {":                 "add",
		"type config struct {":                        "config",
		"export default function* walk(n) {":          "walk",
		"export const parse = (s) => {":               "parse",
		"  render(props) {":                           "render",
		"    pub(crate) const fn size(&self) -> u8 {": "size",
		"macro_rules! bail {":                         "bail",
		"  public static List<Item> load(Path p)":     "load",
		"static char *dup(const char *s) {":           "dup",
		"#define LIMIT 4":                             "LIMIT",
		"  def self.valid?":                           "valid",
		"enum class Colour {":                         "Colour",
		"    const local = 1":                         "",
		"    total = 3":                               "",
		"  } else if (ready) {":                       "",
		"  while (ready) {":                           "",
		"  describe('cart', () => {":                  "",
		"  each(function (x) {":                       "",
		"main()":                                      "",
		"    type of the result":                      "",
		"// func old() {":                             "",
	} {
		if got := definedName(line + "\n"); got != want {
			t.Errorf("%q defines %q, want %q", line, got, want)
		}
	}
}

func TestImports(t *testing.T) {
	for src, want := range map[string]string{
		"from shop.cart import Cart":                      "shop/cart",
		"from .cart import Cart":                          "cart",
		"import (\n\tc \"x.org/shop/cart\"\n)\nf(\"no\")": "shop/cart",
		"import { a } from '../shop/cart.js'":             "shop/cart",
		"const a = require('./cart')":                     "cart",
		"import com.shop.Cart;":                           "shop/Cart",
		"use crate::cart::{Cart, Item};":                  "cart",
		`#include "shop/cart.h"`:                          "shop/cart",
	} {
		got := newDigester().digest([]byte(src)).match(parseQuery("")).imports
		if !slices.Equal(got, []term{moduleKey(want)}) {
			t.Errorf("%q does not import %s alone", src, want)
		}
	}
}

func TestSpellingsMeet(t *testing.T) {
	for _, group := range []string{
		"parse parser parses parsing Parsed", "query queries", "validate validation validator", "map mapping",
		"class classes", "HTTPServer http_server httpServers __HTTP_SERVER__",
	} {
		words := strings.Fields(group)
		for _, word := range words {
			if got, want := appendStems(nil, word), appendStems(nil, words[0]); !slices.Equal(got, want) {
				t.Errorf("%s gives %v, but %s gives %v", word, got, words[0], want)
			}
		}
	}
}

func TestRoles(t *testing.T) {
	for want, all := range map[role]string{
		roleSource:  "a.go lib/test/client.py src/go/doc/doc.go pkg/pods/pod.go src/main/java/com/example/A.java latest.js",
		roleTest:    "a_test.go test/a.js pkg/tests/a.py src/test/java/A.java a.spec.ts ATest.java conftest.py",
		roleDoc:     "README docs/conf.py notes.md",
		roleExample: "examples/a.go",
		roleOther:   "go.mod requirements-dev.txt CMakeLists.txt .github/ci.yml",
		roleSkipped: "ios/Pods/a.m a.pb.go yarn.lock tests/vendor/a.py",
		roleBinary:  "logo.PNG",
	} {
		for p := range strings.FieldsSeq(all) {
			if got := roleOf(p, nil); got != want {
				t.Errorf("%s has role %d, want %d", p, got, want)
			}
		}
	}
}
