package libraries

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// This file reads the rules that a request states in a form that needs no model.

// mostStated bounds the work that one request's rules can cause.
const mostStated = 100

var (
	ruleLine = lazy.MustCompile(`(?i)^(?:[\s>#*_+\x60-]|\d+[.)]|\[[ x]\]|added later:|a maintainer wrote:|the issue's author wrote:)*` +
		`(required|prohibited|forbidden)([ _-](?:librar(?:y|ies)|packages?|dependenc(?:y|ies)|imports?|modules?))?[*_\x60 ]*(?:[:：]|$)[*_]*(.*)`)
	listItem = lazy.MustCompile(`^\s*(?:[-*+]|\d+[.)]) +(.*)`)
	aside    = lazy.MustCompile(`\([^)]*\)|(\s+(-+|–|—|#|for|to|as|because|since|instead)|[.:])\s.*`)
	between  = lazy.MustCompile(`\s*[,;]\s*(?:(?:and|or)\s+)?|\s+(?:and|or|&)\s+`)
	named    = lazy.MustCompile(`^(?:[Tt]he )?((?:[a-z]+:)?@?[A-Za-z_][\w./:-]*?(?:\[[\w-]+\])?)(?:\s*(?:[>=~]=|[@^~>]|\s(?:version )?)\s*[v^~]?(\d+(?:\.\d+)*)(?:\.x|\+| or (?:later|newer))?)?(?: library| package| module| crate)?$`)
	bounded  = lazy.MustCompile(`\s*,?\s*(<=?|!=)\s*[\d.*]+`)
	constant = lazy.MustCompile(`^[A-Z\d]+(_[A-Z\d]+)+$`)
)

// notLibraries are what such a line, or a small model, names and nobody means as a dependency.
var notLibraries = strings.Fields(`none n/a nothing yes no true false any all test tests docs documentation readme standard stdlib
	python python3 go golang node node.js nodejs javascript typescript rust java sql sqlite git npm pip cargo pytest jest vitest mocha`)

// Stated returns, in order, the rules of a request's REQUIRED: and PROHIBITED: lines and of its `libraries:` block.
// unread says where it has more than was read, such as a line in capitals that names no library.
func Stated(request string) (rules []record.LibraryRule, unread []string) {
	request = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, request)
	if block := text.YAMLBlock(request, "libraries"); block != "" {
		if rules = inBlock(block); len(rules) > 0 {
			request = strings.Replace(request, block, "", 1)
		}
	}
	lines := strings.Split(request, "\n")
	for i, line := range lines {
		m := ruleLine.FindStringSubmatch(line)
		if m == nil || len(rules)+len(unread) >= mostStated {
			continue
		}
		// "Required:" alone starts many a sentence and form, and what it names would be installed.
		prohibited, capitals := !strings.EqualFold(m[1], "required"), m[1] == strings.ToUpper(m[1])
		if !prohibited && !capitals && m[2] == "" {
			continue
		}
		values := []string{m[3]}
		if strings.TrimSpace(m[3]) == "" {
			values = itemsOf(lines[i+1:])
		}
		for _, value := range values {
			found, all := namesIn(value, prohibited)
			if rules = append(rules, found...); !all && capitals {
				unread = append(unread, fmt.Sprintf("in %q", m[1]+": "+text.Line(value, 80)))
			}
		}
	}
	if len(rules) >= mostStated {
		return rules[:mostStated], append(unread, fmt.Sprintf("after the first %d rules", mostStated))
	}
	return rules, unread
}

// itemsOf returns the items of the list that some lines start with.
func itemsOf(lines []string) (items []string) {
	for _, line := range lines[:min(len(lines), mostStated)] {
		if m := listItem.FindStringSubmatch(line); m != nil && !ruleLine.MatchString(line) {
			items = append(items, m[1])
		} else if strings.TrimSpace(line) != "" || len(items) > 0 {
			break
		}
	}
	return items
}

// namesIn reads a list such as "`httpx` >= 0.27, rich (for tables)". all is false if some part of it is no name.
func namesIn(value string, prohibited bool) (rules []record.LibraryRule, all bool) {
	value = strings.NewReplacer("`", "", "*", "", `"`, "", "'", "").Replace(text.Line(value, 2000))
	if value = strings.TrimSpace(value); strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
		value = value[1 : len(value)-1]
	}
	all = true
	for _, item := range between.Split(bounded.ReplaceAllString(aside.ReplaceAllString(value, ""), ""), -1) {
		item = strings.Trim(item, " .")
		if rule, ok := Named(item, prohibited); ok {
			rules = append(rules, rule)
		} else if item != "" && !strings.EqualFold(item, "none") {
			all = false
		}
	}
	return rules, all
}

// Named reads one library's name, with or without a version.
func Named(item string, prohibited bool) (rule record.LibraryRule, ok bool) {
	m := named.FindStringSubmatch(strings.Trim(item, "` "))
	if m == nil || len(m[1]) > 200 || constant.MatchString(m[1]) || strings.Contains(m[1], "//") {
		return rule, false
	}
	if name := strings.ToLower(m[1]); slices.Contains(notLibraries, name) && (!prohibited || !slices.Contains([]string{"pytest", "jest", "vitest", "mocha"}, name)) {
		return rule, false
	}
	if prohibited {
		return record.LibraryRule{Name: m[1], Prohibited: true}, true
	}
	return record.LibraryRule{Name: m[1], MinVersion: m[2]}, true
}

// inBlock reads the names and versions of a `libraries:` block. It follows no alias.
func inBlock(block string) (rules []record.LibraryRule) {
	var root yaml.Node
	if yaml.Unmarshal([]byte(block), &root) != nil {
		return nil
	}
	field := func(mapping *yaml.Node, key string) *yaml.Node {
		for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
			if mapping.Content[i].Value == key {
				return mapping.Content[i+1]
			}
		}
		return &yaml.Node{}
	}
	for _, key := range []string{"required", "prohibited"} {
		list := field(field(root.Content[0], "libraries"), key)
		items := []*yaml.Node{list}
		if list.Kind == yaml.SequenceNode {
			items = list.Content[:min(len(list.Content), mostStated)]
		}
		for _, item := range items {
			if item.Kind != yaml.AliasNode {
				found, _ := namesIn(item.Value+field(item, "name").Value+" "+strings.TrimLeft(field(item, "min_version").Value, ">= "), key == "prohibited")
				rules = append(rules, found...)
			}
		}
	}
	return rules
}
