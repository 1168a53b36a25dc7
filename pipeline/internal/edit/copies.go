package edit

import (
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// checkCopies refuses a source file that gains a definition of a test file which the model saw.
// One that the reply moves out of the test file is no stray copy.
func (w *workspace) checkCopies(f *file) error {
	if lang.Language(f.path) == "" || lang.IsTest(f.path) || f.text == f.original.text {
		return nil
	}
	had := f.code(f.original.text).items
	added := filter(f.code(f.text).items, func(it *item) bool {
		return it.isDefinition() && it.key != "" && !slices.ContainsFunc(had, func(old *item) bool { return old.key == it.key })
	})
	for _, name := range w.known() {
		if len(added) == 0 || !lang.IsTest(name) || lang.Language(name) != lang.Language(f.path) {
			continue
		}
		test, err := w.load(name)
		if err != nil {
			return err
		}
		for _, own := range parseCode(name, test.text).items {
			if slices.ContainsFunc(added, func(it *item) bool {
				return it.key == own.key && (own.isTest() || it.sameCode(own))
			}) {
				return fmt.Errorf("%s: %s is a copy from %s: leave it out, tests stay in their own file", f.path, text.Line(own.title(), 60), name)
			}
		}
	}
	return nil
}
