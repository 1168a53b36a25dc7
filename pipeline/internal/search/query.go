package search

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

const (
	leastWords = 3
	mostWords  = 16
)

// vocabulary is the words that the messages of compilers and runtimes are made of.
//
//go:embed vocabulary.txt
var vocabulary string

var (
	permitted = strings.Fields(vocabulary)
	// headline is the start of a line in which a compiler or a runtime names an error. A failed assertion is
	// not one: the web knows nothing of the repository's tests.
	headline  = regexp.MustCompile(`(?m)(?:^ *(?:E +)?(?:[\w.]+\.)?(\w*(?:Error|Exception)\b[: ].*)|^((?:panic|fatal error): .*)|\b(error(?:\[E\d{4}\]| TS\d{4,5}): .*)|^\S+\.go:\d+(?::\d+)?: (.*))`)
	assertion = regexp.MustCompile(`^AssertionError`)
	quoted    = regexp.MustCompile("(^|\\W)'[^']*('|$)|\"[^\"]*(\"|$)|`[^`]*(`|$)")
	code      = regexp.MustCompile(`\berror(?:\[| )(E\d{4}|TS\d{4,5})\b`)
	word      = regexp.MustCompile(`[^\s:,()\[\]]+`)
)

// Query words an error for a search engine, or returns "" if too little of it may be said. Nothing is filtered
// out of the error; the query is built up from what is known to be public: the language, a compiler's error code,
// words of the vocabulary that stand outside quotes, and the given names.
func Query(language, failure string, public []string) string {
	for _, m := range headline.FindAllStringSubmatch(failure, -1) {
		message := strings.Join(m[1:], "")
		if assertion.MatchString(message) || m[4] != "" && strings.Contains(m[0], "_test.go:") {
			continue
		}
		var words []string
		if number := code.FindStringSubmatch(m[3]); number != nil {
			words = append(words, number[1])
		}
		for _, w := range word.FindAllString(quoted.ReplaceAllString(message, " "), -1) {
			if w = strings.TrimRight(w, ".?!;"); slices.Contains(permitted, strings.ToLower(w)) && len(words) < mostWords {
				words = append(words, w)
			}
		}
		if len(words) >= leastWords {
			return strings.TrimSpace(strings.Join(slices.Concat([]string{language}, slices.Compact(public), words), " "))
		}
	}
	return ""
}
