package syntax

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang/data"
)

// treeScheme addresses the tree's files, so that relative references resolve as URLs do.
const treeScheme = "repo"

var (
	dataFile   = lazy.MustCompile(`\.(jsonc?|ya?ml)$`)
	schemaFile = lazy.MustCompile(`[._-]schema\.json$`)
	metaSchema = lazy.MustCompile(`^https?://json-schema\.org/`)
)

// Schemas compiles each changed JSON Schema, and validates each changed JSON or YAML file whose
// "$schema" is a relative path. Nothing is loaded from outside the tree.
func Schemas(after repofs.Tree, paths []string) Report {
	var report Report
	for _, file := range paths {
		if !dataFile.MatchString(file) {
			continue
		}
		value, err := loadData(after, file)
		object, ok := value.(map[string]any)
		if err != nil || !ok {
			continue // Check reports files that do not parse
		}
		ref, _ := object["$schema"].(string)
		target, err := url.Parse(ref)
		switch {
		case metaSchema.MatchString(ref), ref == "" && schemaFile.MatchString(file):
			checkSchema(&report, after, file, treeURL(file), nil)
		case ref == "":
		case err != nil || target.IsAbs() || strings.HasPrefix(ref, "/"):
			report.unchecked(file, "its schema is outside the repository")
		default:
			checkSchema(&report, after, file, treeURL(file).ResolveReference(target), object)
		}
	}
	return report
}

func treeURL(file string) *url.URL {
	return &url.URL{Scheme: treeScheme, Host: "root", Path: "/" + file}
}

// checkSchema compiles the schema at location and, if there is an instance, validates it.
func checkSchema(report *Report, tree repofs.Tree, file string, location *url.URL, instance map[string]any) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(treeLoader{tree})
	schema, err := compiler.Compile(location.String())
	var loadErr *jsonschema.LoadURLError
	switch {
	case errors.As(err, &loadErr):
		report.unchecked(file, "the schema "+withoutScheme(loadErr.URL)+" cannot be read from the repository")
		return
	case err != nil && (strings.Contains(err.Error(), "unsupported Perl syntax") || strings.Contains(err.Error(), "invalid escape sequence")):
		report.unchecked(file, "its schema has a pattern that Go's regexp package does not support")
		return
	case err != nil && instance != nil:
		report.unchecked(file, "its schema is not valid")
		return
	case err == nil && instance != nil:
		// The pointer to the schema is not part of the data, unless the schema asks for it.
		if err = schema.Validate(instance); err != nil {
			delete(instance, "$schema")
			err = schema.Validate(instance)
		}
	}
	report.checked("JSON Schema")
	if err != nil {
		report.fail(file, nil, schemaFindings(err))
	}
}

func schemaFindings(err error) []Finding {
	var invalidSchema *jsonschema.SchemaValidationError
	prefix := "does not match its schema: "
	if errors.As(err, &invalidSchema) {
		err, prefix = invalidSchema.Err, "is not a valid JSON Schema: "
	}
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) {
		return []Finding{{Message: withoutScheme(err.Error())}}
	}
	if len(invalid.Causes) == 0 {
		return []Finding{{Message: prefix + withoutScheme(invalid.Error())}}
	}
	var findings []Finding
	for _, cause := range invalid.Causes {
		findings = append(findings, Finding{Message: prefix + withoutScheme(cause.Error())})
	}
	slices.SortFunc(findings, func(a, b Finding) int { return strings.Compare(a.Message, b.Message) })
	return findings
}

func withoutScheme(s string) string { return strings.ReplaceAll(s, treeURL("").String(), "") }

type treeLoader struct{ tree repofs.Tree }

func (l treeLoader) Load(location string) (any, error) {
	u, err := url.Parse(location)
	if err != nil || u.Scheme != treeScheme {
		return nil, errors.New("outside the repository")
	}
	return loadData(l.tree, strings.TrimPrefix(u.Path, "/"))
}

func loadData(tree repofs.Tree, file string) (any, error) {
	src, ok := read(tree, file)
	if !ok {
		return nil, fmt.Errorf("%s does not exist", file)
	}
	if extension := path.Ext(file); extension != ".yaml" && extension != ".yml" {
		decoded, _ := text.Decode(src)
		return jsonschema.UnmarshalJSON(bytes.NewReader(data.PlainJSON(file, []byte(decoded))))
	}
	var document yaml.Node
	if err := yaml.Unmarshal(src, &document); err != nil {
		return nil, err
	}
	budget := maxYAMLValues
	value, err := yamlValue(&document, &budget)
	if err != nil {
		return nil, err
	}
	src, err = json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(src))
}

// maxYAMLValues bounds what aliases can expand to.
const maxYAMLValues = 1 << 20

// yamlValue decodes a node as JSON would have it, with dates and keys as strings. yaml.v3 would compare
// each key of a mapping with all the others.
func yamlValue(node *yaml.Node, budget *int) (value any, err error) {
	if *budget--; *budget < 0 {
		return nil, fmt.Errorf("it has more than %d values", maxYAMLValues)
	}
	switch {
	case node.Kind == yaml.AliasNode:
		*budget -= 100 // an alias may lead back to itself
		return yamlValue(node.Alias, budget)
	case node.Kind == yaml.ScalarNode && node.Tag == "!!timestamp":
		return node.Value, nil
	case len(node.Content) == 0:
		err = node.Decode(&value)
		return value, err
	}
	list, object := make([]any, len(node.Content)), map[string]any{}
	for i, child := range node.Content {
		if list[i], err = yamlValue(child, budget); err != nil {
			return nil, err
		}
	}
	switch node.Kind {
	case yaml.DocumentNode:
		return list[0], nil
	case yaml.SequenceNode:
		return list, nil
	}
	for i := 1; i < len(list); i += 2 {
		if key := node.Content[i-1]; key.Tag == "!!merge" {
			mergeInto(object, list[i])
		} else {
			object[cmp.Or(key.Value, fmt.Sprint(list[i-1]))] = list[i]
		}
	}
	return object, nil
}

// mergeInto adds the keys that an object lacks, from a mapping or from a list of them.
func mergeInto(object map[string]any, from any) {
	list, _ := from.([]any)
	for _, entry := range append(list, from) {
		mapping, _ := entry.(map[string]any)
		for key, value := range mapping {
			if _, has := object[key]; !has {
				object[key] = value
			}
		}
	}
}
