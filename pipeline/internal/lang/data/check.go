package data

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var (
	commentedJSON = lazy.MustCompile(`\.jsonc$|(^|/)(\.vscode/.*|\.zed/.*|([tj]sconfig|\.eslintrc|\.babelrc|\.?devcontainer|appsettings|deno|tslint|typedoc|turbo|nx|rush|api-extractor|biome|pyrightconfig|\.?cspell|language-configuration)(\.[^/]*)?\.json)$`)
	jsonComment   = lazy.MustCompile(`"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*(?s:.*?)\*/`)
	jsonLastComma = lazy.MustCompile(`"(?:[^"\\\n]|\\.)*"|,\s*[\]}]`)
)

// PlainJSON blanks the comments and trailing commas of files where they are usual. Lines stay in place.
func PlainJSON(file string, src []byte) []byte {
	if !commentedJSON.MatchString(file) {
		return src
	}
	src = jsonComment.ReplaceAllFunc(src, func(m []byte) []byte {
		if m[0] == '"' {
			return m
		}
		return append(bytes.Repeat([]byte("\n"), bytes.Count(m, []byte("\n"))), ' ')
	})
	return jsonLastComma.ReplaceAllFunc(src, func(m []byte) []byte { return bytes.TrimPrefix(m, []byte(",")) })
}

func parseJSON(_ context.Context, file string, src []byte) ([]source.Finding, error) {
	src = PlainJSON(file, src)
	err := json.Unmarshal(src, new(json.RawMessage))
	var syntaxErr *json.SyntaxError
	if errors.As(err, &syntaxErr) {
		return []source.Finding{{Line: source.LineAt(src, int(syntaxErr.Offset)-1), Message: syntaxErr.Error()}}, nil
	}
	return nil, err
}

var (
	// templateMark leaves out the ${{ }} of workflows, which are plain YAML.
	templateMark = lazy.MustCompile(`(^|[^$])\{\{|\{%|<%`)
	yamlLine     = lazy.MustCompile(`^yaml: (?:line (\d+): )?`)
)

func parseYAML(_ context.Context, _ string, src []byte) ([]source.Finding, error) {
	findings := yamlFindings(src)
	if len(findings) > 0 && templateMark.Match(src) {
		return nil, source.Unable("a template, not plain YAML")
	}
	return findings, nil
}

// yamlFindings decodes into nodes, which accepts custom tags and never expands an alias.
func yamlFindings(src []byte) []source.Finding {
	var findings []source.Finding
	decoder := yaml.NewDecoder(bytes.NewReader(src))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return findings
		}
		if err != nil {
			finding := source.Finding{Message: err.Error()}
			if m := yamlLine.FindStringSubmatch(finding.Message); m != nil {
				finding.Line, _ = strconv.Atoi(m[1])
				finding.Message = finding.Message[len(m[0]):]
			}
			return append(findings, finding)
		}
		findings = append(findings, duplicateKeys(&document)...)
	}
}

func duplicateKeys(node *yaml.Node) []source.Finding {
	var findings []source.Finding
	seen := map[[2]string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			key := [2]string{child.Tag, child.Value}
			if line, ok := seen[key]; ok {
				findings = append(findings, source.Finding{Line: child.Line, Message: fmt.Sprintf("key %q is already set on line %d", child.Value, line)})
			}
			seen[key] = child.Line
		}
		findings = append(findings, duplicateKeys(child)...)
	}
	return findings
}

func parseTOML(_ context.Context, _ string, src []byte) ([]source.Finding, error) {
	var findings []source.Finding
	if err := toml.Unmarshal(src, new(map[string]any)); err != nil {
		finding := source.Finding{Message: err.Error()}
		var decodeErr *toml.DecodeError
		if errors.As(err, &decodeErr) {
			finding.Line, _ = decodeErr.Position()
		}
		findings = append(findings, finding)
	}
	return findings, nil
}

func parseXML(_ context.Context, _ string, src []byte) ([]source.Finding, error) {
	decoder := xml.NewDecoder(bytes.NewReader(src))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		_, err := decoder.Token()
		var syntaxErr *xml.SyntaxError
		switch {
		case err == nil:
		case errors.Is(err, io.EOF):
			return nil, nil
		case !errors.As(err, &syntaxErr) || bytes.Contains(src, []byte("<!DOCTYPE")) && strings.Contains(syntaxErr.Msg, "entity"):
			return nil, source.Unable("it uses XML that is not supported")
		default:
			return []source.Finding{{Line: syntaxErr.Line, Message: syntaxErr.Msg}}, nil
		}
	}
}
