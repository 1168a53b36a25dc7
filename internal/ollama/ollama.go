// Package ollama holds the old name of model.New, until its last users have moved.
package ollama

import "github.com/pullwright/pullwright/internal/model"

// New is model.New.
var New = model.New
