// Package other names the programming languages that are read as plain text.
package other

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var testName = lazy.MustCompile(`[a-z0-9](Tests?|Spec|Suite)\.(kt|scala|groovy|php|swift)$|_(test|spec)\.(exs|dart|lua|clj|cr)$`)

func init() {
	families := map[string]string{"Kotlin": "java", "Scala": "java", "Groovy": "java"}
	for title, extensions := range map[string]string{
		"Astro": ".astro", "Clojure": ".clj .cljs", "Crystal": ".cr", "CUDA": ".cu", "Cython": ".pyx .pxd", "D": ".d", "Dart": ".dart",
		"Elixir": ".ex .exs", "Elm": ".elm", "Erlang": ".erl .hrl", "F#": ".fs", "Fish": ".fish", "Fortran": ".f .f90", "GDScript": ".gd",
		"Groovy": ".groovy", "Haskell": ".hs", "Julia": ".jl", "Kotlin": ".kt .kts", "Lisp": ".lisp .el .scm .rkt", "Lua": ".lua", "Nim": ".nim",
		"Objective-C": ".m .mm", "OCaml": ".ml .mli", "Perl": ".pl .pm", "PHP": ".php", "PowerShell": ".ps1", "Protobuf": ".proto", "R": ".r",
		"Scala": ".scala", "Solidity": ".sol", "SQL": ".sql", "Swift": ".swift", "Tcl": ".tcl", "Terraform": ".tf", "Verilog": ".v .sv",
		"VHDL": ".vhd", "Visual Basic": ".vb", "Zig": ".zig", "Zsh": ".zsh",
	} {
		source.Register(&source.Language{
			Name: strings.ToLower(title), Title: title, Extensions: strings.Fields(extensions), Family: families[title], Use: source.Program, TestName: testName,
		})
	}
}
