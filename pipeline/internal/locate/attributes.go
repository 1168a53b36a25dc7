package locate

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pullwright/pullwright/internal/repofs"
)

// attributes are the rules of the root .gitattributes that say what is generated or vendored.
type attributes []attribute

type attribute struct {
	pattern string
	// byName is set for a pattern without a slash, which Git matches at any depth.
	byName bool
	skip   bool
}

func readAttributes(tree repofs.Tree) attributes {
	if _, ok := tree.Stat(".gitattributes"); !ok {
		return nil
	}
	data, err := tree.Read(".gitattributes")
	if err != nil {
		return nil
	}
	var attrs attributes
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0][0] == '#' || !doublestar.ValidatePattern(fields[0]) {
			continue
		}
		for _, field := range fields[1:] {
			name, value, _ := strings.Cut(strings.TrimPrefix(field, "-"), "=")
			if name == "linguist-generated" || name == "linguist-vendored" {
				attrs = append(attrs, attribute{
					pattern: strings.TrimPrefix(fields[0], "/"),
					byName:  !strings.Contains(fields[0], "/"),
					skip:    field[0] != '-' && value != "false",
				})
			}
		}
	}
	return attrs
}

// skips gives the verdict of the last rule that matches p, if one does.
func (attrs attributes) skips(p string) (skip, stated bool) {
	for _, attr := range slices.Backward(attrs) {
		subject := p
		if attr.byName {
			subject = p[strings.LastIndexByte(p, '/')+1:]
		}
		if doublestar.MatchUnvalidated(attr.pattern, subject) {
			return attr.skip, true
		}
	}
	return false, false
}
