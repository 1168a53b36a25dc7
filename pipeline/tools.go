package pipeline

import (
	"github.com/pullwright/pullwright/internal/toolchain"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// Toolchains lists the programs that the checks of some language need.
func Toolchains() []toolchain.Tool { return lang.Tools() }
