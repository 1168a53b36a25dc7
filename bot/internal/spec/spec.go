// Package spec reads a request from a file, standard input or a flag.
package spec

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/mitchellh/go-wordwrap"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	maxBytes   = 1 << 20
	titleChars = 72
)

// Spec is a request. Text is all that the user wrote; Title and Libraries are read from it.
type Spec struct {
	Title     string
	Text      string
	Libraries settings.Libraries
}

// Read takes the file at path, or stdin if path is "-", and adds the message. One of them may be empty.
func Read(path, message string, stdin io.Reader) (Spec, error) {
	name := cmp.Or(path, "the request")
	if path == "-" {
		name = "standard input"
	}
	s, err := read(path, message, stdin)
	if err != nil {
		return Spec{}, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func read(path, message string, source io.Reader) (Spec, error) {
	switch path {
	case "":
		source, message = strings.NewReader(message), ""
	case "-":
	default:
		file, err := os.Open(path)
		if err != nil {
			return Spec{}, fmt.Errorf("cannot open the spec (%w): check the path, or give the request as text with -m", errors.Unwrap(err))
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, maxBytes+1))
	if err != nil {
		return Spec{}, fmt.Errorf("cannot read the spec (%w): name a Markdown, text or YAML file", err)
	}
	if len(data)+len(message) > maxBytes {
		return Spec{}, errors.New("the spec is too large, over the limit of 1 MiB: shorten it, or split it into several runs")
	}
	decoded, ok := text.Decode(data)
	if !ok {
		return Spec{}, errors.New("the spec is binary, or in an encoding other than UTF-8 and UTF-16: save it as UTF-8 text")
	}
	ext := strings.ToLower(filepath.Ext(path))
	s, err := parse(strings.TrimSpace(text.Clean(decoded)), ext == ".yml" || ext == ".yaml")
	if message = strings.TrimSpace(text.Clean(message)); message != "" {
		s.Text += "\n\n" + message
	}
	return s, err
}

var errEmpty = errors.New("the spec is empty: write what should be done")

func parse(source string, isYAML bool) (Spec, error) {
	s := Spec{Text: source}
	header, body, hasFront := text.FrontMatter(source)
	if isYAML = isYAML || !hasFront && readsAsYAML(source); isYAML {
		header, body = source, ""
	}
	root, err := config.Parse(header)
	// Markdown may open with a rule instead of front matter, but rules on libraries must not be lost silently.
	if err != nil && (isYAML || hasFront && strings.Contains(header, "libraries:")) {
		return s, err
	}
	if root == nil && strings.TrimSpace(body) == "" {
		return s, errEmpty
	}
	if root != nil {
		if node := config.Take(root, "libraries"); node != nil {
			if s.Libraries, err = config.Libraries(node); err != nil {
				return s, err
			}
		}
		s.Title = titleIn(root)
	}
	if block := text.YAMLBlock(body, "libraries"); !hasFront && ruleKey.MatchString(block) { // amid Markdown, or in a pasted fence
		if s.Libraries, err = librariesIn(block); err != nil {
			return s, fmt.Errorf("counting from `libraries:`, %w", err)
		}
	}
	s.Title = text.Line(cmp.Or(s.Title, Title(body), Title(source), "Request"), titleChars)
	return s, nil
}

var ruleKey = regexp.MustCompile(`(?m)(^\s+|[{,]\s*)(required|prohibited):`)

// readsAsYAML reports whether a spec whose name does not tell, as on standard input, is a YAML mapping with rules on libraries.
func readsAsYAML(source string) bool {
	if !strings.Contains(source, "libraries") {
		return false
	}
	root, err := config.Parse(source)
	if err != nil || root == nil {
		return false
	}
	rules := config.Take(root, "libraries")
	return rules != nil && rules.Kind == yaml.MappingNode
}

func librariesIn(block string) (rules settings.Libraries, err error) {
	root, err := config.Parse(block)
	if err != nil {
		return rules, err
	}
	if node := config.Take(root, "libraries"); node != nil {
		return config.Libraries(node)
	}
	return rules, errors.New("line 1: put a space after the colon")
}

func titleIn(root *yaml.Node) string {
	for _, key := range []string{"title", "name", "summary", "objective", "goal", "description"} {
		if node := config.Take(root, key); node != nil && node.Kind == yaml.ScalarNode && node.Value != "" {
			return Title(node.Value)
		}
	}
	return ""
}

var (
	hasLetter   = regexp.MustCompile(`[\pL\pN]`)
	sentenceEnd = regexp.MustCompile(`[.!?]\s+\p{Lu}`)
)

// Title is the first sentence of the first line that says something, cut at a word.
func Title(source string) string {
	for line := range strings.Lines(source) {
		if !hasLetter.MatchString(line) || strings.HasPrefix(line, "<!--") {
			continue
		}
		line = strings.TrimRight(text.Line(sentenceEnd.Split(strings.TrimLeft(line, "#>-* \t"), 2)[0], 1000), ".: ")
		if first, _, long := strings.Cut(wordwrap.WrapString(line, titleChars-1), "\n"); long {
			return strings.TrimRight(first, ",;:") + "…"
		}
		return line
	}
	return ""
}
