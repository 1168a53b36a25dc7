package wording

import "github.com/pullwright/pullwright/internal/lazy"

var openQuestion = lazy.MustCompile(`(?i)(?:^|[.!?:]\s)\W*(?:why|what|how|where|which|when|who)\b(?:[^.!?]|[.!?]\S)*\?\s*$`)

// EndsWithQuestion reports whether a comment ends by asking why, what or how. "Can you …?" is as likely an order.
func EndsWithQuestion(comment string) bool { return openQuestion.MatchString(comment) }
