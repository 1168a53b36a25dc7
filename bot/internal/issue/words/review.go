package words

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	mdtext "github.com/yuin/goldmark/text"
)

var (
	quotedLine = regexp.MustCompile(`(?m)^ {0,3}>.*`)
	wideSpace  = regexp.MustCompile(`\p{Zs}`)
)

// ownProse is what a page shows of a text, without its code and what it quotes.
func ownProse(markdown string) string {
	return quotedLine.ReplaceAllString(wideSpace.ReplaceAllString(string(layOut([]byte(Visible(markdown))).prose), " "), "")
}

// Mentions reports whether a comment addresses the bot, as @pullwright or by its account's login. If so, rest is the
// comment without a mention at its start.
func Mentions(comment, login string) (rest string, ok bool) {
	if !strings.Contains(comment, "@") {
		return "", false
	}
	name := `@(?:pullwright|` + regexp.QuoteMeta(strings.TrimSuffix(login, "[bot]")) + `)(?:\[bot\])?`
	if login == "" || !regexp.MustCompile(`(?i)(^|[^\w/@.-])`+name+`\.*($|[^\w/.-])`).MatchString(ownProse(comment)) {
		return "", false
	}
	return regexp.MustCompile(`(?i)^`+name+`[,:]?([\s\p{Zs}]+|$)`).ReplaceAllString(Visible(comment), ""), true
}

// Suggestion returns the lines of a comment's suggestion block, if it has exactly one.
func Suggestion(comment string) (lines string, ok bool) {
	source, blocks := []byte(Visible(comment)+"\n"), 0
	for node := goldmark.DefaultParser().Parse(mdtext.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		if block, fenced := node.(*ast.FencedCodeBlock); fenced && string(block.Language(source)) == "suggestion" {
			lines, blocks = string(block.Lines().Value(source)), blocks+1
		}
	}
	return lines, blocks == 1
}

var (
	dependsLine = regexp.MustCompile(`(?im)(?:^|\. )[ \t*_+-]*(?:\[[ x]\] )?depends on\b[*_:]*((?:(?:[ \t,&]|and\b)*#\d{1,9}\b)+)`)
	reference   = regexp.MustCompile(`#(\d+)`)
	closing     = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d{1,9})\b`)
)

// DependsOn lists the numbers in the lines and sentences of an issue that start with "Depends on".
func DependsOn(body string) (numbers []int) {
	for _, line := range dependsLine.FindAllStringSubmatch(ownProse(body), -1) {
		for _, match := range reference.FindAllStringSubmatch(line[1], -1) {
			if number, _ := strconv.Atoi(match[1]); number > 0 { // it has few digits
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

// Closes lists the issues that a pull request's text says it closes.
func Closes(said string) (numbers []int) {
	for _, match := range closing.FindAllStringSubmatch(said, -1) {
		number, _ := strconv.Atoi(match[1]) // it has few digits
		numbers = append(numbers, number)
	}
	return numbers
}

var (
	conflictWord  = regexp.MustCompile(`(?i)[ck]onfli[ck]?t|\brebas|\bmerge (?:in )?(?:the )?(?:main|master|base)\b|конфликт|冲突|競合|コンフリクト`)
	mergeConflict = regexp.MustCompile(`(?i)\bmerge[ -]conflict`)
	openQuestion  = regexp.MustCompile(`(?i)^(?:why|what|how|where|which|is|are)\b[^.!]*\?$`)
	anotherClause = regexp.MustCompile(`(?i)\b(?:and|then|also)\b|[.;]\s+\S|\n`)
)

// AsksToMerge reports whether a note may ask to have the base merged in, and whether that is all that it says.
// Words such as "conflict" count only if the branch has one.
func AsksToMerge(note string, conflicts bool) (asks, only bool) {
	asks = (conflicts && conflictWord.MatchString(note) || mergeConflict.MatchString(note)) && !openQuestion.MatchString(note)
	return asks, len(strings.Fields(note)) <= 12 && !anotherClause.MatchString(note)
}
