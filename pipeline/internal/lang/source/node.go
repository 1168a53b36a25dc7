package source

// The kinds of definition.
const (
	Function  = "function"
	Method    = "method"
	Class     = "class"     // or anything else that holds methods
	Namespace = "namespace" // holds what a file could hold
	Type      = "type"
	Var       = "var"
	Const     = "const"
	Field     = "field"
)

// The kinds of Node that define nothing themselves.
const (
	Package   = "package"
	Import    = "import"
	Docstring = "docstring" // or a directive for the whole file, such as "use strict"
	Group     = "group"     // Go's var (…), const (…) and type (…)
	Label     = "label"     // sets the access of the members after it, which is its Key
	Statement = "statement"
)

// Keys of statements that mean the same in several languages.
const (
	MainBlock  = "the main block"
	ExportList = "the list of exports"
)

// Def is one definition.
type Def struct {
	Name string // "f", "Class.method", "Type.Method" or "outer.inner". Overloads share one.
	Kind string
	// Start and End are byte offsets. They cover the indentation, the doc comment, the decorators
	// and a comment on the last line, but not the last line's end.
	Start, End    int
	Line, EndLine int // of Start and End, from 1
	Signature     string
	// Stub reports a body that is still to be written. Bodies that are empty by design, such as
	// those of abstract methods, are not stubs.
	Stub bool
	// Local reports a definition inside a function, a value or a statement such as "if". It is never a Stub.
	Local bool
}

// Node is any statement of a file, class or group. Only definitions have a Name.
type Node struct {
	Def
	Own  string // the Name without those of the nodes around it
	Key  string // identifies a statement that has no Name, such as a test with a title
	Code int    // where the code starts, after the doc comment
	Head int    // where the definition starts, after its decorators
	Body int    // just past the "{", "(" or ":" that opens the body; 0 without one
	// Members are all the statements of a container. Any other node has only the definitions inside it.
	Members []Node

	Variant string // tells apart definitions that share a name and have different jobs, such as accessors
	// Params is what tells apart overloads: the types of the parameters, or the condition for compiling.
	Params string
	// Overloads reports that a namesake with other Params may stand beside this definition.
	Overloads bool
	// Repeatable reports a name that may rightly occur several times, such as "_".
	Repeatable bool

	Member      bool   // it is written as only a member of a class can be
	Static      bool   // a decorator makes it a member, in place of a first parameter
	Closed      bool   // a class that takes no methods of its own choosing, as an implementation of a trait
	Listing     bool   // a statement that lists things, so that a part of it looks like all of it
	Transparent bool   // its Name is no part of its members' names
	Empty       bool   // the body does nothing, perhaps by design
	Test        bool   // a test or a suite, whatever its name
	Last        bool   // it belongs at the end of its file
	Conditional bool   // what directly follows it is compiled only under a condition
	Export      string // the words before it that export it, with their space
	Keyword     string // that a member of a Group needs outside one
	Doc         [2]int // the offsets of a docstring that starts the body
}

// IsContainer reports whether Members holds all of the node's body.
func (n Node) IsContainer() bool {
	return n.Body > 0 && n.Kind != Function && n.Kind != Method && n.Kind != Type && !n.IsVariable()
}

// IsVariable reports a variable, a constant or a field.
func (n Node) IsVariable() bool { return n.Kind == Var || n.Kind == Const || n.Kind == Field }

// IsFunction reports a function or a method.
func (n Node) IsFunction() bool { return n.Kind == Function || n.Kind == Method }

// Imported is one name, or one whole module, that an import statement brings in.
type Imported struct {
	Module  string
	Spec    string // as written: "a as b"
	Form    string // tells apart the ways to import one Spec from one Module
	Binding string // the name in this file; "" if there is none, or it cannot be told
	Listed  bool   // one of a list that more can join: from m import a, b; import {a, b} from "m"
	Rebinds bool   // another import may bind the same name
	Alone   string // a statement that imports nothing else
}

// Walk visits nodes and their members in order.
func Walk(nodes []Node, visit func(Node)) {
	for _, n := range nodes {
		visit(n)
		Walk(n.Members, visit)
	}
}
