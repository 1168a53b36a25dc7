package ask

import (
	"encoding/json"
	"fmt"
	"strings"
)

// The schemas are built by hand for two reasons: they offer only what exists in this run, and the
// order of their properties is the order in which the model writes, so a finding comes before its score.
// They keep to the keywords that the server can turn into a grammar.

// Field is a required property of an object.
type Field struct {
	Name   string
	Schema json.RawMessage
}

// Object has exactly these fields, in this order.
func Object(fields ...Field) json.RawMessage {
	var names, properties []string
	for _, f := range fields {
		names = append(names, f.Name)
		properties = append(properties, fmt.Sprintf("%s:%s", marshal(f.Name), f.Schema))
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`,
		strings.Join(properties, ","), marshal(names))
}

// Array has from least to most items.
func Array(item json.RawMessage, least, most int) json.RawMessage {
	return fmt.Appendf(nil, `{"type":"array","items":%s,"minItems":%d,"maxItems":%d}`, item, least, most)
}

// String is any text. It has no maxLength, which would cut it in mid-word; the reply's cap bounds it.
func String() json.RawMessage { return json.RawMessage(`{"type":"string"}`) }

// Integer is a whole number from least to most.
func Integer(least, most int) json.RawMessage {
	return fmt.Appendf(nil, `{"type":"integer","minimum":%d,"maximum":%d}`, least, most)
}

// Enum is one of the values.
func Enum(values ...string) json.RawMessage {
	return fmt.Appendf(nil, `{"type":"string","enum":%s}`, marshal(values))
}

func marshal[T string | []string](value T) []byte {
	data, _ := json.Marshal(value) // strings always marshal
	return data
}
