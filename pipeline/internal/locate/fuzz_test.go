package locate

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/text"
)

func FuzzRank(f *testing.F) {
	for path, src := range shop {
		f.Add(path, src, "The cart total in "+path)
	}
	f.Add("a/\x1b[2J_test.go", "pub(\nfunc (\nuse ::\nimport (\n'\xff İ_ _", "at (a.b:1:1)\nFile \"/\", line 1\n:: ./. `` _ __")
	f.Add(".gitattributes", "[ linguist-generated\n* -linguist-vendored", "a.b/cD")
	f.Fuzz(func(t *testing.T, path, src, request string) {
		files := map[string]string{"x/" + path: src, path + ".go": request, path: src}
		matches := rank(t, files, request)
		if again := rank(t, files, request); !reflect.DeepEqual(matches, again) {
			t.Fatalf("%+v, then %+v", matches, again)
		}
		previous := math.MaxFloat64
		for _, m := range matches {
			reasons := strings.Join(m.Reasons, "")
			if !(m.Score > 0 && m.Score <= previous) || reasons == "" || reasons != text.Clean(reasons) {
				t.Fatalf("bad match %+v", m)
			}
			previous = m.Score
		}
	})
}
