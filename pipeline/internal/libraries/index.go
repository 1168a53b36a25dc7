package libraries

import (
	"slices"

	"github.com/pullwright/pullwright/internal/repofs"
)

// Index says where a tree's imports come from.
type Index struct{ c checker }

// NewIndex reads the tree's manifests.
func NewIndex(tree repofs.Tree) Index {
	manifests := manifestsOf(tree)
	return Index{checker{after: tree, manifests: manifests, declared: dependenciesOf(manifests), files: ownFiles(tree)}}
}

// Own reports whether the module may be the repository's own.
func (x Index) Own(language, module string) bool { return x.c.isOwn(language, module) }

// Declared returns the dependency of a manifest that provides the module, or "".
func (x Index) Declared(language, module string) string {
	i := slices.IndexFunc(x.c.declared, func(d dependency) bool { return d.language == language && provides(language, d.name, module) })
	if i < 0 {
		return ""
	}
	return x.c.declared[i].name
}

// Dependencies lists what the manifests declare for a language.
func (x Index) Dependencies(language string) (names []string) {
	for _, d := range x.c.declared {
		if d.language == language {
			names = append(names, d.name)
		}
	}
	return names
}

// Standard reports whether the module is in the language's standard library.
func Standard(language, module string) bool { return isStandard(language, module) }

// Language is the language of a source file, or "".
func Language(file string) string { return languageOf(file) }
