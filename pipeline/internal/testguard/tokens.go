package testguard

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

const (
	rust  = "rust"
	java  = "java"
	shell = "shell"
)

func languageOf(file string) string {
	switch path.Ext(file) {
	case ".rs":
		return rust
	case ".java":
		return java
	case ".sh", ".bash", ".bats":
		return shell
	}
	return lang.Language(file)
}

// token is a word, a literal or a sign. Layout, comments and the style of quotes leave no trace.
type token struct {
	text       string
	start, end int
	first      bool // on its line
	depth      int  // of brackets; a bracket lies outside its own pair
	partner    int  // the index of the closing bracket, for an opening one; else the token's own
	block      *block
}

// block is a body that a keyword such as "if" or "func" opens.
type block struct {
	keyword string
	parent  *block
	indent  int
}

var (
	tokenPattern = lazy.MustCompile(`"+|[\pL\pN_$]+|[=!]==?|[<>:]=|=>|->|::|[^\s\x01]`)
	cLikeLiteral = lazy.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|r#+"(?s:.*?)"#+|"""(?s:.*?)"""|"(?s:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'`)
	unquote      = strings.NewReplacer(`\"`, `"`, `\'`, `"`, `'`, `"`, "`", `"`)
)

func mask(file, src string) string {
	if lang.Language(file) != "" {
		return string(lang.Mask(file, []byte(src)))
	}
	return cLikeLiteral.ReplaceAllStringFunc(src, func(s string) string {
		if s[0] == '/' {
			return strings.Repeat(string(lang.InComment), len(s))
		}
		return strings.Repeat(string(lang.InString), len(s))
	})
}

func tokenize(file, src string) []token {
	masked := mask(file, src)
	var tokens []token
	var opened []int
	last := 0
	for _, span := range tokenPattern.FindAllStringIndex(masked, -1) {
		t := token{text: src[span[0]:span[1]], start: span[0], end: span[1]}
		t.first = last == 0 || strings.Contains(masked[last:t.start], "\n")
		if masked[t.start] == lang.InString {
			t.text = unquote.Replace(t.text)
		}
		if t.text == `\` {
			last = min(t.end+1, len(masked)) // a continued line
			continue
		}
		if last = t.end; t.is(")", "]", "}") && len(opened) > 0 {
			if tokens[len(tokens)-1].is(",") {
				tokens = tokens[:len(tokens)-1]
			}
			tokens[opened[len(opened)-1]].partner = len(tokens)
			opened = opened[:len(opened)-1]
		}
		t.depth, t.partner = len(opened), len(tokens)
		if t.is("(", "[", "{") {
			opened = append(opened, len(tokens))
		}
		tokens = append(tokens, t)
	}
	if lang.Language(file) == lang.Python {
		markIndentedBlocks(src, tokens)
	} else {
		markBracedBlocks(tokens)
	}
	return tokens
}

func (t token) is(texts ...string) bool { return slices.Contains(texts, t.text) }

var literalPattern = lazy.MustCompile(`^(\d|\w{0,2}#*"|(true|false|True|False|None|nil|null)$)`)

func (t token) isLiteral() bool { return literalPattern.MatchString(t.text) }

var (
	conditionKeywords = []string{"if", "elif", "else", "while"}
	functionKeywords  = []string{"func", "function", "def", "fn", "=>", "->"}
	otherKeywords     = []string{"try", "for", "with", "switch", "select"}
	blockKeywords     = slices.Concat(conditionKeywords, functionKeywords, otherKeywords)
)

func markIndentedBlocks(src string, tokens []token) {
	current := &block{indent: -1}
	for i, t := range tokens {
		if t.first && t.depth == 0 && t.is(")", "]", "}") {
			tokens[i].first = false
		} else if t.first && t.depth == 0 {
			indent := t.start - strings.LastIndexByte(src[:t.start], '\n')
			for current.indent >= indent {
				current = current.parent
			}
			current = &block{t.text, current, indent}
		}
		if t.is("suppress") {
			current.keyword = "try"
		} else if t.is("def") {
			current.keyword = "def"
		}
		tokens[i].block = current
	}
}

func markBracedBlocks(tokens []token) {
	current := &block{}
	pending := map[int]string{} // by depth
	for i, t := range tokens {
		if t.first && !t.is("{", ")") && i > 0 && !tokens[i-1].is("&", "|") {
			pending[t.depth] = ""
		}
		if t.is("}") && current.parent != nil {
			current = current.parent
		}
		tokens[i].block = current
		switch {
		case t.is(blockKeywords...):
			pending[t.depth] = t.text
		case t.is("(", "["):
			pending[t.depth+1] = ""
		case t.is("{"):
			current, pending[t.depth+1] = &block{keyword: pending[t.depth], parent: current}, ""
		}
	}
}

// count is how many of the blocks around b, b included, one of the keywords opens.
func (b *block) count(keywords ...string) int {
	n := 0
	for ; b != nil; b = b.parent {
		if slices.Contains(keywords, b.keyword) {
			n++
		}
	}
	return n
}

// leaves reports whether a jump in b, out of the nearest block of one of the keywords, can pass over
// code in other.
func (b *block) leaves(other *block, keywords []string) bool {
	for b.parent != nil && !slices.Contains(keywords, b.keyword) {
		b = b.parent
	}
	for other != nil && other != b {
		other = other.parent
	}
	return other != nil
}

func joined(tokens []token) string {
	texts := make([]string, len(tokens))
	for i, t := range tokens {
		texts[i] = t.text
	}
	return strings.Join(texts, " ")
}
