package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var (
	corpus = flag.String("corpus", "", "checkouts to measure, as `language=folder,…`")
	every  = flag.Int("every", 1, "send back only every `n`th function of the corpus")
	misses = flag.Bool("misses", false, "list each function of the corpus that is missed")
)

// tag is one function that Universal Ctags lists.
type tag struct {
	Name, Path, Kind string
	Line             int
}

// tally counts the functions of one checkout.
type tally struct{ listed, found, sent, same, alone, held, wrong int }

// TestCorpus measures real repositories against Universal Ctags, and prints a row of a table for each.
func TestCorpus(t *testing.T) {
	if *corpus == "" {
		t.Skip("give -corpus")
	}
	for entry := range strings.SplitSeq(*corpus, ",") {
		language, dir, _ := strings.Cut(entry, "=")
		var n tally
		for path, tags := range ctags(t, dir, language) {
			data, err := os.ReadFile(filepath.Join(dir, path))
			if err != nil {
				t.Fatal(err)
			}
			n.measure(t, path, string(data), tags)
		}
		share := func(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
		fmt.Printf("| %s | %s | %d | %.1f%% | %.1f%% | %.1f%% | %.1f%% | %d |\n", lang.Tagged(language).Title, filepath.Base(dir), n.listed,
			share(n.found, n.listed), share(n.same, n.sent), share(n.alone, n.sent), share(n.alone+n.held, n.sent), n.wrong)
		if n.listed == 0 || share(n.found, n.listed) < 98 || share(n.same, n.sent) < 99 || share(n.alone+n.held, n.sent) < 99 {
			t.Errorf("%s: %+v", entry, n)
		}
	}
}

func ctags(t *testing.T, dir, language string) map[string][]tag {
	command := exec.Command("ctags", "-R", "--output-format=json", "--fields=+n", "--sort=no", "--map-TypeScript=+.tsx", "--extras=-{anonymous}", ".")
	command.Dir = dir
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	byFile := map[string][]tag{}
	for line := range bytes.Lines(out) {
		var g tag
		if err := json.Unmarshal(line, &g); err != nil {
			t.Fatal(err)
		}
		isFunction := source.Set("function func method singletonMethod generator getter setter")[g.Kind] || g.Kind == "member" && language == lang.Python
		if isFunction && lang.Of(g.Path).Family == lang.Tagged(language).Family && !strings.HasPrefix(strings.ToLower(g.Name), "anonymous") {
			byFile[g.Path] = append(byFile[g.Path], g)
		}
	}
	return byFile
}

func (n *tally) measure(t *testing.T, path, stored string, tags []tag) {
	decoded, _ := decode([]byte(stored))
	c := parseCode(path, decoded.text)
	miss := func(g tag, why any) {
		if *misses {
			t.Logf("%s:%d: %s: %v", path, g.Line, g.Name, why)
		}
	}
	for _, g := range tags {
		n.listed++
		at := afterLast(c.flat, func(it *item) bool {
			return it.Name != "" && it.Line <= g.Line && g.Line <= it.EndLine && (it.IsFunction() || it.shortName() == g.Name) &&
				strings.Contains(squeeze(it.Name+it.Signature), squeeze(g.Name))
		})
		if at == 0 {
			miss(g, "not found")
			continue
		}
		if n.found++; n.found%*every != 0 {
			continue
		}
		n.sent++
		it := c.flat[at-1]
		send := func(body string) (string, error) {
			result, err := Apply(path+"\n"+text.Fence("", body), Target{Tree: memtree.Of(files{path: stored})})
			return changed(result)[path], err
		}
		if _, err := send(c.Text[it.Start:it.End]); errors.Is(err, ErrNoChange) {
			n.same++
		} else {
			miss(g, fmt.Sprint("sent unchanged: ", err))
		}
		from, to, token := oneToken(it)
		want, _ := decoded.encode(c.Text[:from] + token + c.Text[to:])
		body, counter := c.Text[it.Start:from]+token+c.Text[to:it.End], &n.alone
		got, err := send(body)
		if err != nil && it.parent != nil { // as the refusal asks
			got, err = send(held(it, body))
			counter = &n.held
		}
		switch {
		case err != nil:
			miss(g, err)
		case got != string(want):
			n.wrong++
			miss(g, "wrong bytes:\n"+udiff.Unified("wanted", "got", string(want), got))
		default:
			*counter++
		}
	}
}

// oneToken changes the last word of a function's own body or, if it has none, adds a space to its signature.
func oneToken(it *item) (from, to int, token string) {
	mask, start := it.in.Mask, it.Body
	if start == 0 {
		start = it.Head + max(strings.Index(it.masked()[it.Head-it.Code:], "=>"), 0)
	}
	for to = it.End; to > start && start > it.Head; to-- {
		word := source.WordBefore(mask, to)
		inner := slices.ContainsFunc(it.children, func(child *item) bool { return child.Code < to && to <= child.End })
		if word != "" && !inner && !source.IsWord(mask[to]) && !source.Set("end pass")[word] {
			return to - len(word), to, "changed"
		}
	}
	at := it.Head + len(it.Signature)
	if open := strings.IndexByte(mask[it.Head:it.End], '('); open >= 0 {
		at = it.Head + open + 1
	}
	return min(at, it.End), min(at, it.End), " "
}

// held is a definition's new text inside the first and last lines of its containers, or inside all of what else holds it.
func held(it *item, body string) string {
	c := it.in
	for ; it.parent != nil; it = it.parent {
		outer := it.parent
		if !outer.IsContainer() || outer.Local {
			body = c.Text[outer.Start:it.Start] + body + c.Text[it.End:outer.End]
			continue
		}
		body = c.Text[outer.Start:outer.Body] + "\n" + body + c.Text[outer.children[len(outer.children)-1].End:outer.End]
	}
	return body
}
