package lang

// The known languages. Each package registers its own.
import (
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/c"      // C and C++
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/csharp" // C#
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/data"   // settings and documents
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/golang" // Go
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/java"   // Java
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/other"  // those known by name only
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/python" // Python
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/ruby"   // Ruby
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/rust"   // Rust
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/script" // JavaScript, TypeScript, Vue and Svelte
	_ "github.com/pullwright/pullwright/pipeline/internal/lang/shell"  // shell
)
