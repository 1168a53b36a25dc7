package reference

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
)

const (
	textBytes   = 1200
	mostMembers = 10
)

// Runner runs a program in the sandbox, in the project of a file. It reports false if that fails.
type Runner func(ctx context.Context, near string, args ...string) (output string, ok bool, err error)

// Entry is what an installed package says of an API. It is empty if there is nothing to tell.
// Exists is as much of the API's name as the package has.
type Entry struct{ Text, Source, Exists string }

// answer is what a language's reader finds. Missing counts the last parts of the name that do not exist;
// Members then has a line for each name that exists in their place.
type answer struct {
	Source, Text string
	Missing      int
	Members      []string
}

var (
	//go:embed read.py
	pythonReader string
	//go:embed read.cjs
	nodeReader string

	readers = map[string]func(context.Context, Runner, API) (answer, error){
		libraries.Go:         readGo,
		libraries.Python:     readWith("python", "-W", "ignore", "-c", pythonReader),
		libraries.JavaScript: readWith("node", "--input-type=commonjs", "-e", nodeReader),
	}
)

// Reader reads each API once. Its zero value is ready for use.
type Reader struct{ read map[API]answer }

// Read looks an API up. A missing tool or package gives an empty Entry.
func (r *Reader) Read(ctx context.Context, run Runner, api API) (Entry, error) {
	key := api
	key.InError = false
	a, done := r.read[key]
	if !done {
		var err error
		if a, err = readers[api.Language](ctx, run, api); err != nil {
			return Entry{}, fmt.Errorf("look up %s: %w; set `references: false` to go on without", api, err)
		}
		if r.read == nil {
			r.read = map[API]answer{}
		}
		r.read[key] = a
	}
	exists := api.String()
	if a.Missing == 1 && api.InError && api.Name != "" && len(a.Members) > 0 {
		dot := strings.LastIndexByte(exists, '.')
		name := exists[dot+1:]
		exists = exists[:dot]
		a.Text = fmt.Sprintf("%s has no %s. The nearest that it has:\n%s", exists, name, strings.Join(nearest(name, a.Members), "\n"))
	} else if a.Missing != 0 || a.Text == "" {
		return Entry{}, nil
	}
	return Entry{Text: head(a.Text), Source: text.Line(a.Source, 120), Exists: exists}, nil
}

// readWith runs a script whose last line is an answer in JSON. A package may print when it is loaded.
func readWith(command ...string) func(context.Context, Runner, API) (answer, error) {
	return func(ctx context.Context, run Runner, api API) (a answer, err error) {
		output, ok, err := run(ctx, api.File, slices.Concat(command, []string{api.Module, api.Name})...)
		output = strings.TrimSpace(output)
		if readable := ok && json.Unmarshal([]byte(output[strings.LastIndexByte(output, '\n')+1:]), &a) == nil; !readable {
			a = answer{}
		}
		return a, err
	}
}

var (
	goPreamble = lazy.MustCompile(`(?m)^(package \w+ // import .*|go: .*)\n+`)
	goMember   = lazy.MustCompile(`(?m)^ *(?:func|type|const|var) .*[^{(\n]$|^\t[A-Z].*`)
)

func readGo(ctx context.Context, run Runner, api API) (answer, error) {
	a := answer{Source: "go doc " + api.Module}
	output, ok, err := run(ctx, api.File, "go", "doc", api.Module, api.Name)
	if ok || err != nil {
		a.Text = goPreamble.ReplaceAllString(output, "")
		return a, err
	}
	args := []string{"go", "doc", "-short", api.Module}
	if owner, _, isMember := strings.Cut(api.Name, "."); isMember {
		args = []string{"go", "doc", api.Module, owner}
	}
	if output, ok, err = run(ctx, api.File, args...); ok {
		a.Missing, a.Members = 1, goMember.FindAllString(output, -1)
	}
	return a, err
}

var memberName = lazy.MustCompile(`^\s*(?:(?:export|declare|func|function|type|const|var|class|interface|static|readonly|\(.*?\)) )*([\w$]+)`)

// nearest returns the members whose names share the most pairs of letters with name. Ties keep their order.
func nearest(name string, members []string) (lines []string) {
	name = strings.ToLower(name)
	shared := map[string]int{}
	for _, member := range members {
		m, line := memberName.FindStringSubmatch(member), text.Line(member, 160)
		if _, seen := shared[line]; seen || m == nil {
			continue
		}
		lines, shared[line] = append(lines, line), 0
		for i := range len(name) - 1 {
			if strings.Contains(strings.ToLower(m[1]), name[i:i+2]) {
				shared[line]++
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(shared[b], shared[a]) })
	return lines[:min(len(lines), mostMembers)]
}

// head keeps the start of a text, where the signature is.
func head(s string) string {
	if s = strings.TrimSpace(text.Clean(s)); len(s) <= textBytes {
		return s
	}
	return strings.ToValidUTF8(s[:max(strings.LastIndexByte(s[:textBytes], '\n'), textBytes/2)], "") + "\n…"
}
