package fakegithub

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Fixture returns the path of a file in an @octokit package, or "" if they are not installed.
func Fixture(name string) string {
	if dir := os.Getenv("PULLWRIGHT_GITHUB_FIXTURES"); dir != "" {
		return filepath.Join(dir, "node_modules", "@octokit", filepath.FromSlash(name))
	}
	return ""
}

// description is GitHub's OpenAPI description. Only the parts that are used get decoded.
type description struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct{ Schemas, Parameters, Responses map[string]json.RawMessage }

	mu       sync.Mutex
	compiled map[string]*jsonschema.Schema
}

// part is a parameter, a request body or a response.
type part struct {
	Ref      string `json:"$ref"`
	Name, In string
	Schema   json.RawMessage
	Content  map[string]struct{ Schema json.RawMessage }
}

var loadDescription = sync.OnceValues(func() (*description, error) {
	data, err := os.ReadFile(Fixture("openapi/generated/api.github.com.json"))
	if err != nil {
		return nil, fmt.Errorf("run .ci/github-fixtures, or unset PULLWRIGHT_GITHUB_FIXTURES: %w", err)
	}
	d := &description{compiled: map[string]*jsonschema.Schema{}}
	return d, json.Unmarshal(data, d)
})

// conforms checks one exchange, if the description is installed.
func conforms(rt route, query url.Values, request []byte, status int, reply []byte) error {
	if Fixture("") == "" {
		return nil
	}
	d, err := loadDescription()
	if err != nil {
		return err
	}
	var operation struct {
		Parameters  []part
		RequestBody part
		Responses   map[string]part
	}
	if json.Unmarshal(d.Paths[rt.path][strings.ToLower(rt.method)], &operation) != nil {
		return fmt.Errorf("GitHub's description has no %s %s", rt.method, rt.path)
	}
	err = errors.Join(
		d.checkQuery(operation.Parameters, query),
		d.checkBody("the request", operation.RequestBody, request),
		d.checkReply(operation.Responses, status, reply),
	)
	if err != nil {
		return fmt.Errorf("%s %s does not match GitHub's description: %w", rt.method, rt.path, err)
	}
	return nil
}

func lastName(ref string) string { return ref[strings.LastIndex(ref, "/")+1:] }

// follow resolves a $ref. One that leads nowhere gives a part that nothing matches.
func follow(p part, components map[string]json.RawMessage) part {
	if p.Ref != "" {
		_ = json.Unmarshal(components[lastName(p.Ref)], &p)
	}
	return p
}

func (d *description) checkQuery(parameters []part, query url.Values) error {
	schemas := map[string]json.RawMessage{}
	for _, p := range parameters {
		if p = follow(p, d.Components.Parameters); p.In == "query" {
			schemas[p.Name] = p.Schema
		}
	}
	for name := range query {
		if schemas[name] == nil {
			return fmt.Errorf("there is no parameter %q", name)
		}
		value := query.Get(name) // a query has no types, so it may be a string or a literal
		quoted, _ := json.Marshal(value)
		if err := d.validate(schemas[name], quoted); err != nil && d.validate(schemas[name], []byte(value)) != nil {
			return fmt.Errorf("parameter %q: %w", name, err)
		}
	}
	return nil
}

func (d *description) checkReply(responses map[string]part, status int, reply []byte) error {
	if response, ok := responses[strconv.Itoa(status)]; ok {
		return d.checkBody("the reply", follow(response, d.Components.Responses), reply)
	}
	// The description lists few of the errors that any route can give.
	switch {
	case status == http.StatusUnprocessableEntity:
		return d.validate(d.Components.Schemas["validation-error"], reply)
	case status >= http.StatusBadRequest:
		return d.validate(d.Components.Schemas["basic-error"], reply)
	}
	return fmt.Errorf("it never answers %d", status)
}

func (d *description) checkBody(what string, p part, body []byte) error {
	schema := p.Content["application/json"].Schema
	if schema == nil && len(body) > 0 {
		return fmt.Errorf("%s must have no body", what)
	} else if schema == nil {
		return nil
	}
	if err := d.validate(schema, body); err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

func (d *description) validate(schema json.RawMessage, data []byte) error {
	compiled, err := d.compile(schema)
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}

func (d *description) compile(schema json.RawMessage) (compiled *jsonschema.Schema, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if compiled = d.compiled[string(schema)]; compiled != nil {
		return compiled, nil
	}
	definitions := object{}
	root := object{"allOf": []any{d.translateRaw(schema, definitions)}, "definitions": definitions}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	if err = compiler.AddResource("urn:github", root); err == nil {
		compiled, err = compiler.Compile("urn:github")
		d.compiled[string(schema)] = compiled
	}
	return compiled, err
}

// translateRaw gives nil for a schema that is missing, which then fails to compile.
func (d *description) translateRaw(raw json.RawMessage, definitions object) any {
	schema, _ := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	return d.translate(schema, definitions)
}

// translate turns an OpenAPI 3.0 schema into JSON Schema, and collects those that it refers to.
// It also forbids fields that are not described, so neither side can invent one.
func (d *description) translate(node any, definitions object) any {
	schema, ok := node.(object)
	if !ok {
		return node
	}
	if ref, ok := schema["$ref"].(string); ok {
		name := lastName(ref)
		if _, known := definitions[name]; !known {
			definitions[name] = nil // a schema may refer to itself
			definitions[name] = d.translateRaw(d.Components.Schemas[name], definitions)
		}
		return object{"$ref": "#/definitions/" + name}
	}
	properties, _ := schema["properties"].(object)
	for name, property := range properties {
		properties[name] = d.translate(property, definitions)
	}
	if len(properties) > 0 && schema["additionalProperties"] == nil {
		schema["additionalProperties"] = false
		required, _ := schema["required"].([]any)
		for _, name := range required { // a few are required but not described
			if name := fmt.Sprint(name); properties[name] == nil {
				properties[name] = object{}
			}
		}
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, ok := schema[keyword]; ok {
			schema[keyword] = d.translate(inner, definitions)
		}
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		choices, _ := schema[keyword].([]any)
		for i, choice := range choices {
			choices[i] = d.translate(choice, definitions)
		}
	}
	if schema["nullable"] == true {
		return object{"anyOf": []any{object{"type": "null"}, schema}}
	}
	return schema
}
