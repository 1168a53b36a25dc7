package source

import "strings"

// This file reads declarations that put the type first, as C, C++, Java and C# do.

var (
	control = Set(`if else for foreach while do switch case catch try finally return throw new await yield goto assert
		using lock fixed sizeof typeof nameof delete when is in co_return co_await`)
	notName = Set(`public private protected internal static final abstract virtual override sealed async readonly extern unsafe
		partial const inline void int char decltype alignas noexcept static_assert __attribute__ __declspec asm __asm__ if for while switch catch return sizeof`)
)

// Callee is the name of a declared function.
type Callee struct {
	Name       string // with the classes that qualify it, joined by dots
	From, Pair int    // the indexes of the name's first token, and of the parameters
}

// FindCallee finds the name before the parameters of a declaration. A name in capitals is only
// taken if there is no other, as it may be a macro.
func (f *File) FindCallee(ts Tokens) (found Callee, ok bool) {
	if control[ts.At(0).Text] && ts[0].Text != "new" { // which also is a modifier
		return found, false
	}
	for i := 0; i < len(ts) && !ts[i].Is("=", "=>", "{", ":"); i++ {
		name, pair := ts[i].Text, ts.AfterAngles(i+1)
		if name == "operator" {
			for pair = i + 2; pair < min(len(ts), i+40) && ts[pair].Text != "("; {
				pair++
			}
			name = strings.ReplaceAll(f.Join(ts[i:min(pair, len(ts))]), ".", "")
		}
		if !ts[i].IsWord() || ts.At(pair).Text != "(" || notName[name] || i == 0 && name == "new" || f.declaresPointer(ts, pair) {
			i = max(i, pair-1)
			continue
		}
		if !ok || !IsCapitals(name) {
			found, ok = qualified(ts, Callee{name, i, pair}), true
		}
		if !IsCapitals(name) {
			break
		}
		i = pair
	}
	return found, ok
}

// declaresPointer reports the first pair of `type (*name)(…)`.
func (f *File) declaresPointer(ts Tokens, pair int) bool {
	return ts.At(pair+1).Is("(", "[") && strings.Contains(f.Mask[ts[pair].From:ts[pair].To], "*")
}

func qualified(ts Tokens, c Callee) Callee {
	if ts.At(c.From-1).Text == "~" {
		c.Name, c.From = "~"+c.Name, c.From-1
	}
	for range MaxDepth {
		owner := c.From - 2
		if !ts.At(c.From-1).Is("::", ".") {
			break
		}
		for depth := 0; owner >= 0 && (depth > 0 || ts[owner].Text == ">"); owner-- {
			depth += strings.Count(ts[owner].Text, ">") - strings.Count(ts[owner].Text, "<")
		}
		if !ts.At(owner).IsWord() {
			break
		}
		c.Name, c.From = ts[owner].Text+"."+c.Name, owner
	}
	return c
}

// IsCapitals reports a name such as those of macros.
func IsCapitals(name string) bool { return len(name) > 1 && name == strings.ToUpper(name) }

// ParameterTypes lists the types in a pair of brackets, without names, defaults and annotations.
func (f *File) ParameterTypes(pair Token) string {
	var types []string
	for _, entry := range f.Inside(pair).Entries() {
		if end := entry.Index("="); end >= 0 {
			entry = entry[:end]
		}
		entry = entry.From(AfterAnnotations(entry))
		if entry.At(0).Text == "final" {
			entry = entry[1:]
		}
		if last := len(entry) - 1; last > 0 && entry[last].IsWord() && entry[last-1].Text != "::" {
			entry = entry[:last]
		}
		types = append(types, f.Join(entry))
	}
	return "(" + strings.Join(types, ",") + ")"
}

// AfterAnnotations is the index after the `@Name(…)`, `[Name]` and `#[name]` that tokens start with.
func AfterAnnotations(ts Tokens) int {
	for i := 0; ; {
		switch next := ts.At(i + 1); {
		case ts.At(i).Text == "[":
			i++
		case ts.At(i).Text == "#" && next.Text == "[":
			i += 2
		case ts.At(i).Text == "@" && next.IsWord() && next.Text != "interface":
			for i += 2; ts.At(i).Text == "." && ts.At(i+1).IsWord(); {
				i += 2
			}
			if ts.At(i).Text == "(" && ts[i].From == ts[i-1].To {
				i++
			}
		default:
			return i
		}
	}
}

// ReadFunction reads a function or method from tokens that start after its annotations. Where
// statements may stand too, it must have a body and a type, or it would be taken for a call.
func (f *File) ReadFunction(ts Tokens, in Place) (Node, Callee, bool) {
	c, ok := f.FindCallee(ts)
	if !ok || ts.At(c.From-1).Is("new", "->") {
		return Node{}, c, false
	}
	arrow := ts.From(c.Pair).Index("=>")
	block := ts.Block()
	if arrow >= 0 {
		block = Token{}
	}
	hasBody, typed := block.IsPair() || arrow >= 0, c.From > 0 && !ts[c.From-1].Is(",", "<", "(", "&&", "||", ".")
	if in.Local && (!hasBody || !typed) || !in.InClass() && !hasBody && !typed {
		return Node{}, c, false
	}
	n := Node{Def: Def{Name: c.Name, Kind: Function}, Head: ts[0].From, Params: f.ParameterTypes(ts[c.Pair]), Overloads: true}
	if in.InClass() || strings.Contains(c.Name, ".") {
		n.Kind = Method
	}
	n.Signature = f.Signature(n.Head, ts.Last().To)
	if arrow >= 0 {
		t := ts[c.Pair+arrow]
		n.Body, n.Signature, n.Stub = t.To, f.Signature(n.Head, t.From), f.Unwritten(t.To, ts.Last().To)
	}
	f.SetBody(&n, block)
	return n, c, true
}

// VariableName is the name that a declaration of a variable, a field or a property gives, or "".
func VariableName(ts Tokens) string {
	end := ts.Index("=", ";", ",", "{", "=>", ":")
	if end < 0 || control[ts[0].Text] {
		return ""
	}
	for end > 0 && (ts[end-1].Text == "[" || ts[end-1].Text == "(" && IsCapitals(ts.At(end-2).Text)) {
		if end--; ts[end].Text == "(" {
			end--
		}
	}
	if before := ts.At(end - 2); !ts.At(end-1).IsWord() || !before.IsWord() && !before.Is(">", "[", "*", "&", "?", "(", "{") {
		return ""
	}
	return ts[end-1].Text
}
