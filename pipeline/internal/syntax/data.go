package syntax

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

var (
	commentedJSON = lazy.MustCompile(`\.jsonc$|(^|/)(\.vscode/.*|\.zed/.*|([tj]sconfig|\.eslintrc|\.babelrc|\.?devcontainer|appsettings|deno|tslint|typedoc|turbo|nx|rush|api-extractor|biome|pyrightconfig|\.?cspell|language-configuration)(\.[^/]*)?\.json)$`)
	jsonComment   = lazy.MustCompile(`"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*(?s:.*?)\*/`)
	jsonLastComma = lazy.MustCompile(`"(?:[^"\\\n]|\\.)*"|,\s*[\]}]`)
)

// plainJSON blanks the comments and trailing commas of files where they are usual. Lines stay in place.
func plainJSON(file string, src []byte) []byte {
	if decoded, ok := text.Decode(src); ok {
		src = []byte(decoded)
	}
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

func parseJSON(_ context.Context, file string, src []byte) ([]Finding, error) {
	src = plainJSON(file, src)
	err := json.Unmarshal(src, new(json.RawMessage))
	var syntaxErr *json.SyntaxError
	if errors.As(err, &syntaxErr) {
		return []Finding{{Line: lineAt(src, int(syntaxErr.Offset)-1), Message: syntaxErr.Error()}}, nil
	}
	return nil, err
}

var (
	// templateMark leaves out the ${{ }} of workflows, which are plain YAML.
	templateMark = lazy.MustCompile(`(^|[^$])\{\{|\{%|<%`)
	yamlLine     = lazy.MustCompile(`^yaml: (?:line (\d+): )?`)
)

func parseYAML(_ context.Context, _ string, src []byte) ([]Finding, error) {
	findings := yamlFindings(src)
	if len(findings) > 0 && templateMark.Match(src) {
		return nil, unable("a template, not plain YAML")
	}
	return findings, nil
}

// yamlFindings decodes into nodes, which accepts custom tags and never expands an alias.
func yamlFindings(src []byte) []Finding {
	var findings []Finding
	decoder := yaml.NewDecoder(bytes.NewReader(src))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return findings
		}
		if err != nil {
			finding := Finding{Message: err.Error()}
			if m := yamlLine.FindStringSubmatch(finding.Message); m != nil {
				finding.Line, _ = strconv.Atoi(m[1])
				finding.Message = finding.Message[len(m[0]):]
			}
			return append(findings, finding)
		}
		findings = append(findings, duplicateKeys(&document)...)
	}
}

func duplicateKeys(node *yaml.Node) []Finding {
	var findings []Finding
	seen := map[[2]string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			key := [2]string{child.Tag, child.Value}
			if line, ok := seen[key]; ok {
				findings = append(findings, Finding{Line: child.Line, Message: fmt.Sprintf("key %q is already set on line %d", child.Value, line)})
			}
			seen[key] = child.Line
		}
		findings = append(findings, duplicateKeys(child)...)
	}
	return findings
}

func parseTOML(_ context.Context, _ string, src []byte) ([]Finding, error) {
	var findings []Finding
	if err := toml.Unmarshal(bytes.TrimPrefix(src, []byte(bom)), new(map[string]any)); err != nil {
		finding := Finding{Message: err.Error()}
		var decodeErr *toml.DecodeError
		if errors.As(err, &decodeErr) {
			finding.Line, _ = decodeErr.Position()
		}
		findings = append(findings, finding)
	}
	return findings, nil
}
