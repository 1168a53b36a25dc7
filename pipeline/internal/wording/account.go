package wording

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

var (
	sentence = lazy.MustCompile("(?:`[^`]*`|[^。！？])+?(?:[.!?]+(?:\\s|$)|[。！？]|$)")
	codeSpan = lazy.MustCompile("`[^`]*`")
	codeName = lazy.MustCompile(`[\pL_][\pL\pN_]+`)
	// Only checks may say how a change fared, and only people whether to merge it.
	verdictClaim = lazy.MustCompile(`(?i)\b(tests?|checks?|suites?|ci|builds?|lint\w*|everything)\b.{0,60}\b(pass(es|ed|ing)?|green|succe\w+)\b` +
		`|\bpass(es|ed|ing)?\b( \w+){0,3} (tests?|checks?|suite|ci)\b|^\W*(passed|failed|incomplete|unproven|untested|proof|status|result)\s*([:.,!—-]|$)` +
		`|\b(verdict|lgtm|proven|approved by|reviewed by|signed.off|no regressions?|ship it)\b` +
		`|\b(fully|thoroughly|well|been|was|were|(change|fix|this|it) is)[ -](tested|verified|reviewed|approved)\b|^\W*(tested|verified|approved)\b` +
		`|\b(safe|ready|ok|okay|good|fine) (to|for) (merg|ship|releas|deploy)|\bbe merged\b|\bmerge (this|it|now)\b|[✅✔✓☑❌🟢]`)
	markUp = lazy.MustCompile("(?i)://|\\bwww\\.|</?[a-z!][^>]*>|<!--|\\]\\(|`|^[#>|]")
)

// Account returns the first sentences of a model's account of a change that are fit to publish, or "". A sentence is left
// out if it claims a verdict, mentions a person, closes an issue or holds mark-up. With code, so is one that writes a
// name in backticks that the code lacks.
func Account(said, code string, most int) string {
	var kept []string
	for _, s := range sentence.FindAllString(text.Line(said, 2000), -1) {
		s = strings.TrimSpace(s)
		prose := codeSpan.ReplaceAllString(s, "x")
		invented := code != "" && slices.ContainsFunc(codeName.FindAllString(strings.Join(codeSpan.FindAllString(s, -1), " "), -1),
			func(name string) bool { return !strings.Contains(code, name) })
		unfit := verdictClaim.MatchString(prose) || verdictClaim.MatchString(strings.ReplaceAll(s, "`", "")) || markUp.MatchString(prose) || text.Inert(prose) != prose
		if !invented && !unfit && len(s) <= 400 && len(kept) < most && !slices.Contains(kept, s) {
			kept = append(kept, s)
		}
	}
	if account := strings.Join(kept, " "); len(Words(account)) >= 3 {
		return account
	}
	return ""
}
