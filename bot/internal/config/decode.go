package config

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

// Parse reads one YAML document. It returns nil for one that holds nothing.
func Parse(source string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(source))
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%s: mend the YAML (indent with spaces, and quote a value that holds a colon)", strings.TrimPrefix(text.Line(err.Error(), 200), "yaml: "))
		case document.Content[0].Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf("line %d: a second YAML document starts here: remove the --- line", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// Take removes a key from a mapping and returns its value, or nil.
func Take(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if value := mapping.Content[i+1]; mapping.Content[i].Value == key {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			return value
		}
	}
	return nil
}

// decoder is stricter than yaml.v3, which reads 1.5 as 1 and 010 as 8, and its errors name the key and the fix.
type decoder struct {
	trusted bool
	spent   *spent
}

// spent is what has been decoded so far. An alias counts each time that it is used.
type spent struct{ values, bytes int }

const (
	maxValues = 10_000
	maxBytes  = 1 << 20
)

func newDecoder(trusted bool) decoder { return decoder{trusted, &spent{}} }

// pastingFaults are what copying from a web page or a chat brings along. YAML's own words for them name no cause.
var pastingFaults = []struct {
	line *lazy.Regexp
	fix  string
}{
	{lazy.MustCompile("^(```|~~~)"), "this is a Markdown code fence: remove it, and the one that closes it"},
	{lazy.MustCompile(`^[ \t]*(- +)?([\w.]+:?|-)?[ \t]*[\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}]`), "this line has a no-break space, or another that only looks plain: type its spaces again"},
	{lazy.MustCompile(`^[ \t]*(- +|[\w.]+: +(\[(.*, *)?)?)\*[^\w\s]`), `a value that starts with * needs quotes, as in "*.sql"`},
}

// pastingFault is for a file that has proved wrong. It is nil if no line has such a fault.
func pastingFault(source string) error {
	for i, line := range strings.Split(source, "\n") {
		for _, fault := range pastingFaults {
			if fault.line.MatchString(line) {
				return fmt.Errorf("line %d: %s", i+1, fault.fix)
			}
		}
	}
	return nil
}

func at(node *yaml.Node, format string, args ...any) error {
	if node.Line > 0 {
		return fmt.Errorf("line %d: %w", node.Line, fmt.Errorf(format, args...))
	}
	return fmt.Errorf(format, args...)
}

func (d decoder) decode(node *yaml.Node, into reflect.Value, key string, tag reflect.StructTag) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	d.spent.values++
	d.spent.bytes += len(node.Value)
	switch {
	case d.spent.values > maxValues || d.spent.bytes > maxBytes:
		return at(node, "%s takes the settings past the limit of 10,000 values or 1 MiB, with each alias written out: shorten it", key)
	case node.Tag == "!!null":
		return nil
	case into.Kind() == reflect.Struct:
		return d.mapping(node, into, key)
	case into.Kind() == reflect.Slice:
		return d.list(node, into, key)
	case node.Kind != yaml.ScalarNode:
		return at(node, "%s takes one value, not a list or a mapping", key)
	}
	isName := strings.HasPrefix(key, "libraries.") && tag.Get("required") != ""
	if isName && strings.ContainsFunc(strings.TrimSpace(node.Value), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("<>=;", r) }) {
		return at(node, "%s has %q, which is no library's name: put commas between names, and a version under min_version", key, text.Line(node.Value, 60))
	}
	if err := scalar(node.Value, into, tag); err != nil {
		return at(node, "%s is %q: %w", key, text.Line(node.Value, 60), err)
	}
	return nil
}

func (d decoder) list(node *yaml.Node, into reflect.Value, key string) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		if strings.HasPrefix(node.Value, "-\u00a0") { // YAML takes such a list for one value
			return at(node, "%s has a no-break space after a dash: type a plain one", key)
		}
		items = []*yaml.Node{node}
	}
	if strings.HasPrefix(key, "libraries.") {
		items = splitNames(items)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if item.Tag == "!!null" {
			return at(item, "%s has an empty item: remove it", key)
		}
		if err := d.decode(item, into.Index(i), key, `required:"true"`); err != nil {
			return err
		}
	}
	return nil
}

// splitNames makes an item of each name in "pickle, requests". The commas of Python's extras, as in "a[b,c]", stay.
func splitNames(items []*yaml.Node) (split []*yaml.Node) {
	for _, item := range items {
		if item.Kind != yaml.ScalarNode || !strings.Contains(item.Value, ",") {
			split = append(split, item)
			continue
		}
		for _, name := range listedName.FindAllString(item.Value, maxValues) {
			if strings.TrimSpace(name) != "" {
				split = append(split, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name, Line: item.Line})
			}
		}
	}
	return split
}

var listedName = lazy.MustCompile(`(\[[^\]]*\]|[^,])+`)

func (d decoder) mapping(node *yaml.Node, into reflect.Value, key string) error {
	if name := into.FieldByNameFunc(func(field string) bool { return field == "Name" || field == "Run" }); node.Kind == yaml.ScalarNode && name.IsValid() {
		return d.decode(node, name, key, `required:"true"`)
	}
	var names, seen []string
	for field := range into.Type().Fields() {
		names = append(names, strings.TrimPrefix(key+"."+field.Tag.Get("yaml"), "."))
	}
	if node.Kind != yaml.MappingNode {
		return at(node, "expected `key: value` lines here, such as %s", names[0])
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name := strings.TrimPrefix(key+"."+pair[0].Value, ".")
		i := slices.Index(names, name)
		switch {
		case i < 0:
			return at(pair[0], "%w", unknownKey(name, names))
		case slices.Contains(seen, name):
			return at(pair[0], "%s is set twice: remove one", name)
		case !d.trusted && into.Type().Field(i).Tag.Get("private") != "":
			return at(pair[0], "a repository may not set %s: move it to your own config, or use a flag", name)
		}
		seen = append(seen, name)
		if err := d.decode(pair[1], into.Field(i), name, into.Type().Field(i).Tag); err != nil {
			return err
		}
	}
	for field, value := range into.Fields() {
		if field.Tag.Get("required") != "" && value.IsZero() {
			return at(node, "this item of %s needs a %s", key, field.Tag.Get("yaml"))
		}
	}
	return nil
}

func unknownKey(key string, known []string) error {
	for _, candidate := range known {
		if strings.EqualFold(strings.ReplaceAll(key, "-", "_"), candidate) {
			return fmt.Errorf("unknown key %s: write it as %s", key, candidate)
		}
	}
	return fmt.Errorf("unknown key %s: remove it, or use one of %s", text.Line(key, 80), strings.Join(known, ", "))
}

func scalar(raw string, into reflect.Value, tag reflect.StructTag) error {
	trimmed := strings.TrimSpace(raw)
	switch into.Interface().(type) {
	case string:
		if choices := strings.Fields(tag.Get("oneof")); len(choices) > 0 && !slices.Contains(choices, trimmed) {
			return fmt.Errorf("use one of %s", strings.Join(choices, ", "))
		}
		if trimmed == "" && tag.Get("required") != "" {
			return errors.New("give it a value")
		}
		into.SetString(trimmed)
	case bool:
		on := slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(trimmed))
		if !on && !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(trimmed)) {
			return errors.New("use true or false")
		}
		into.SetBool(on)
	case time.Duration:
		limit, err := time.ParseDuration(trimmed)
		if err != nil || limit <= 0 {
			return errors.New("use a time above zero with its unit, such as 90s or 10m")
		}
		into.SetInt(int64(limit))
	default:
		return number(trimmed, into, tag)
	}
	return nil
}

func number(raw string, into reflect.Value, tag reflect.StructTag) error {
	bound := func(name string, fallback float64) float64 {
		if value, err := strconv.ParseFloat(tag.Get(name), 64); err == nil {
			return value
		}
		return fallback
	}
	least, most := bound("min", 1), bound("max", math.MaxInt32)
	value, err := strconv.ParseFloat(raw, 64)
	inRange := err == nil && value >= least && value <= most
	switch {
	case inRange && into.CanFloat():
		into.SetFloat(value)
	case inRange && value == math.Trunc(value):
		into.SetInt(int64(value))
	case into.CanFloat():
		return fmt.Errorf("use a number from %g to %g", least, most)
	case tag.Get("max") != "":
		return fmt.Errorf("use a whole number from %g to %g", least, most)
	default:
		return fmt.Errorf("use a whole number of %g or more", least)
	}
	return nil
}
