package libraries

import (
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// use is one import. For "from a import b", the module is a.b.
type use struct {
	module string
	line   int
}

// importsOf lists the imports of a source file, except relative ones.
func importsOf(file, src string) []use {
	find := lang.Of(file).Modules
	if find == nil {
		return nil
	}
	var uses []use
	find(lang.Read(file, src), func(module string, offset int) {
		if module != "" && module[0] != '.' {
			uses = append(uses, use{module, source.LineAt(src, offset)})
		}
	})
	return uses
}
