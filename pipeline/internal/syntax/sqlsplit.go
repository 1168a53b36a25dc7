package syntax

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// statement is one SQL statement and where it came from.
type statement struct {
	file   string
	line   int
	sql    string
	tokens []string // lower case, unquoted, without comments
	quiet  bool     // it only sets the scene, so its errors are not reported
}

var sqlToken = lazy.MustCompile(`(?m)--[^\n]*|/\*(?s:.*?)(?:\*/|\z)|^\.[a-z][^\n]*|'[^']*'|"[^"]*"|` + "`[^`]*`" + `|\[[^\]]*\]|[\pL\pN_$]+|\S`)

// splitSQL cuts a script, which starts on the given line, at the semicolons that end statements.
func splitSQL(file string, line int, script string) []statement {
	var all []statement
	var current statement
	start, counted := 0, 0
	for _, span := range sqlToken.FindAllStringIndex(script, -1) {
		token := script[span[0]:span[1]]
		isShellCommand := token[0] == '.' && len(token) > 1 && current.tokens == nil
		switch {
		case strings.HasPrefix(token, "--"), strings.HasPrefix(token, "/*"), isShellCommand:
		case token == ";" && !current.insideTrigger():
			if current.tokens != nil {
				all = append(all, current)
			}
			current = statement{}
		default:
			if current.tokens == nil {
				line += strings.Count(script[counted:span[0]], "\n")
				start, counted = span[0], span[0]
				current.file, current.line = file, line
			}
			current.sql = script[start:span[1]]
			current.tokens = append(current.tokens, strings.ToLower(strings.Trim(token, "'\"`[]")))
		}
	}
	if current.tokens != nil {
		all = append(all, current)
	}
	return all
}

func (s statement) insideTrigger() bool {
	return s.creates("trigger") && !slices.Equal(s.tokens[len(s.tokens)-2:], []string{";", "end"})
}

func (s statement) creates(kind string) bool {
	if len(s.tokens) < 3 || s.tokens[0] != "create" {
		return false
	}
	modified := slices.Contains([]string{"temp", "temporary", "unique", "virtual"}, s.tokens[1])
	return s.tokens[1] == kind || modified && s.tokens[2] == kind
}

// shapesSchema reports whether the statement is DDL that evaluates nothing. CREATE TABLE … AS
// would run a query, which may never end.
func (s statement) shapesSchema() bool {
	if s.creates("table") {
		as, columns := slices.Index(s.tokens, "as"), slices.Index(s.tokens, "(")
		return columns >= 0 && (as < 0 || columns < as)
	}
	return slices.Contains([]string{"create", "alter", "drop"}, s.tokens[0])
}

// tableDefinition finds, in SQL or in the code around it, each statement that decides which
// columns and keys a table has. The group is empty where code computes the name.
var tableDefinition = lazy.MustCompile(`(?i)\b(?:create\s+(?:temp\w*\s+|virtual\s+)?(?:table|view)\s+(?:if\s+not\s+exists\s+)?|alter\s+table\s+|create\s+unique\s+index\s[^;(]*?\bon\s+)` + "[\\\\\"'`\\[]*" + `(?:main\.)?(\w*)`)

// defines is the table or view whose columns or keys the statement decides, if any.
func (s statement) defines() string {
	if m := tableDefinition.FindStringSubmatch(s.sql); m != nil && s.shapesSchema() {
		return strings.ToLower(m[1])
	}
	return ""
}

const maxExpansion = 10_000

// expansion bounds how many copies of its subqueries SQLite makes to compile the statement. A few
// lines of nested WITH clauses or views can need billions, and compiling cannot be interrupted.
func (s statement) expansion(views map[string]int) int {
	uses, size := map[string]int{}, 1
	for i, token := range s.tokens {
		if i+1 == len(s.tokens) || s.tokens[i+1] != "." {
			uses[token]++
			size += views[token]
		}
	}
	var opened []int
	before := 0 // the token before the last pair of brackets
	for i, token := range s.tokens {
		switch {
		case token == "(":
			opened = append(opened, i)
		case token == ")" && len(opened) > 0:
			before, opened = max(opened[len(opened)-1]-1, 0), opened[:len(opened)-1]
		case token == "as" && i > 0 && i+1 < len(s.tokens) && slices.Contains([]string{"(", "not", "materialized"}, s.tokens[i+1]):
			name := s.tokens[i-1]
			if name == ")" {
				name = s.tokens[before]
			}
			size = min(size, maxExpansion+1) * max(uses[name]-1, 1)
		}
	}
	return size
}
