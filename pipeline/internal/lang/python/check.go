package python

import (
	"context"
	_ "embed"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

//go:embed inspect.py
var inspectScript string

// Inspect runs one job of inspect.py on src. The flags keep the user's site packages,
// start-up files and working folder out of the interpreter.
func Inspect(ctx context.Context, job string, src []byte, answer any) error {
	python, ok := proc.Find("python3")
	if !ok {
		return source.Unable("python3 is not installed")
	}
	result, err := proc.Run(ctx, proc.Cmd{
		Args:    []string{python, "-I", "-S", "-B", "-W", "ignore", "-c", inspectScript, job},
		Dir:     os.TempDir(),
		Stdin:   src,
		Timeout: 30 * time.Second,
	})
	if err != nil || result.ExitCode != 0 || json.Unmarshal([]byte(result.Stdout), answer) != nil {
		return source.Unable("python3 could not read it")
	}
	return nil
}

func check(ctx context.Context, _ string, src []byte) ([]source.Finding, error) {
	var findings []source.Finding
	err := Inspect(ctx, "compile", src, &findings)
	return findings, err
}

var keywords = source.Set("if elif else for while except with def class import from return raise assert del global nonlocal " +
	"yield await async not in is and or lambda as match case type")

// plausible looks for the faults that models commonly make: open brackets and quotes, a missing
// colon or body, wrong indentation, and prose. It is no parser: true proves nothing.
func plausible(f *source.File) bool {
	indents, opens := []int{0}, false
	for _, line := range logicalLines(f) {
		code := f.Mask[line.start:line.end]
		if !plausibleLine(code) || opens != (line.indent > indents[len(indents)-1]) {
			return false
		}
		if opens {
			indents = append(indents, line.indent)
		}
		for line.indent < indents[len(indents)-1] {
			indents = indents[:len(indents)-1]
		}
		if line.indent != indents[len(indents)-1] {
			return false
		}
		opens = code[len(code)-1] == ':'
	}
	return !opens
}

func plausibleLine(code string) bool {
	if word, _ := keyword(code); headers[word] && source.IndexOutside(code, ':') < 0 {
		return false
	}
	for i := range len(code) { // two words with only a space between them, neither a keyword
		if code[i] == ' ' && i+1 < len(code) && source.IsWord(code[i+1]) {
			before := source.WordBefore(code, i)
			if after, _ := source.CutWord(code[i+1:]); before != "" && !keywords[before] && !keywords[after] {
				return false
			}
		}
	}
	return source.Unpaired(code) < 0 && !strings.ContainsAny(code, "`'?$") && strings.IndexByte("<>=/", code[0]) < 0
}
