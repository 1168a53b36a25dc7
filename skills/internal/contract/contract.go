// Package contract compiles a skill's JSON Schemas. Nothing is loaded from outside the skill's folder.
package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	// base addresses the folder's files, so that relative references resolve as URLs do.
	base     = "skill://folder/"
	maxBytes = 1 << 20
)

// ErrNoSchema marks a contract that is only a word, such as the name of a type in another tool.
var ErrNoSchema = errors.New("not a schema file")

// Contract is a compiled schema.
type Contract struct{ schema *jsonschema.Schema }

// Compile reads a contract as the front matter gives it: a schema in place, or the path of a JSON or YAML file.
func Compile(files fs.FS, node *yaml.Node) (*Contract, error) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(loader{files})
	location := base + "SKILL.md"
	if node.Kind == yaml.MappingNode {
		document, err := fromYAML(node)
		if err == nil {
			err = compiler.AddResource(location, document)
		}
		if err != nil {
			return nil, err
		}
	} else {
		file, _, _ := strings.Cut(node.Value, "#")
		if !slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(file)) || strings.Contains(file, "://") {
			return nil, ErrNoSchema
		}
		if !fs.ValidPath(path.Clean(file)) {
			return nil, errors.New("it is outside the skill's folder")
		}
		location = base + path.Clean(file) + node.Value[len(file):]
	}
	schema, err := compiler.Compile(location)
	if err != nil {
		return nil, explain(err)
	}
	return &Contract{schema}, nil
}

// Check says how a JSON document breaks the contract, if it does.
func (c *Contract) Check(document []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err == nil {
		err = c.schema.Validate(value)
	}
	if err != nil {
		return explain(err)
	}
	return nil
}

// explain makes one line of the library's error, the same each time.
func explain(err error) error {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = invalid.Err
	}
	message := err.Error()
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		message = strings.Join(slices.Compact(slices.Sorted(slices.Values(leaves(invalid)))), "; ")
	} else if unread, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		message = unread.Err.Error()
	}
	return errors.New(text.Line(strings.ReplaceAll(message, base, ""), 600))
}

func leaves(err *jsonschema.ValidationError) (messages []string) {
	if len(err.Causes) == 0 {
		return []string{err.Error()}
	}
	for _, cause := range err.Causes {
		messages = append(messages, leaves(cause)...)
	}
	return messages
}

type loader struct{ files fs.FS }

func (l loader) Load(location string) (any, error) {
	u, err := url.Parse(location)
	if err != nil || !strings.HasPrefix(location, base) {
		return nil, fmt.Errorf("it refers to %s, which is outside the skill's folder", location)
	}
	name := strings.TrimPrefix(u.Path, "/")
	data, err := repofs.ReadSmall(l.files, name, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not in the skill's folder", name)
	} else if err != nil {
		return nil, err
	}
	source, _ := text.Decode(data) // what is not text fails to parse
	var document any
	var node yaml.Node
	if path.Ext(name) == ".json" {
		document, err = jsonschema.UnmarshalJSON(strings.NewReader(source))
	} else if err = yaml.Unmarshal([]byte(source), &node); err == nil {
		document, err = fromYAML(&node)
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not parse: %w", name, err)
	}
	return document, nil
}

func fromYAML(node *yaml.Node) (any, error) {
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(data))
}
