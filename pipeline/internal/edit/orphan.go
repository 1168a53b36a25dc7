package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

var (
	selfParameter = lazy.MustCompile(`^(?:async )?def \w+\( ?(?:self|cls)\b`)
	scriptMethod  = lazy.MustCompile(`^(?:(?:public|private|protected|static|override|async|get|set)\s+)*\*?(#?[\w$]+|\[[\w$.]+\])(?:<[^(]*>)? ?\(`)
	methodRest    = lazy.MustCompile(`^\s*(?::[^;]*?)?\{`)
)

func takesSelf(it item) bool { return selfParameter.MatchString(it.Signature) }

// isOrphan reports a method that stands outside any class.
func (it item) isOrphan() bool {
	if it.in.language == lang.Python {
		return it.Kind == lang.Function && (takesSelf(it) || strings.Contains(it.in.mask[it.Code:it.Head], "@staticmethod"))
	}
	code := it.in.mask[it.Head:it.End]
	head := scriptMethod.FindStringSubmatch(code)
	if it.Kind != lang.Statement || it.in.language == lang.Go || head == nil || controls[head[1]] {
		return false
	}
	end := len(head[0])
	for depth := 1; depth > 0 && end < len(code); end++ {
		depth += opened(code[end : end+1])
	}
	return methodRest.MatchString(code[end:])
}

// adoptOrphans merges the methods that came without their class, and returns the other items.
func (m *merger) adoptOrphans(items []item) ([]item, error) {
	var rest, methods []item
	for _, it := range items {
		if method, ok := m.asMethod(it); ok {
			methods = append(methods, method)
		} else {
			rest = append(rest, it)
		}
	}
	byClass := map[int][]item{}
	for _, method := range methods {
		class, err := m.classOf(method, methods)
		if err != nil {
			return nil, err
		}
		byClass[class.Code] = append(byClass[class.Code], method)
	}
	for _, class := range m.old.all() {
		if methods := byClass[class.Code]; class.Kind == lang.Class && len(methods) > 0 {
			if err := m.level(&class, class.members(), methods); err != nil {
				return nil, err
			}
		}
	}
	return rest, nil
}

// asMethod reads an item as a member of a class, if it is one.
func (m *merger) asMethod(it item) (item, bool) {
	if m.old.has(it.Name) && (!takesSelf(it) || len(m.old.classesWith(it.Name)) == 0) {
		return it, false
	}
	owners := m.old.classesWith(it.Name)
	if m.old.language == lang.Python {
		static := len(owners) == 1 && slices.ContainsFunc(owners[0].members(), func(o item) bool { return o.Signature == it.Signature })
		isMethod := it.isOrphan() && slices.ContainsFunc(m.old.items, func(o item) bool { return o.Kind == lang.Class }) ||
			it.Kind == lang.Function && (static || len(owners) > 0 && it.indent() != "")
		it.Kind = lang.Method
		return it, isMethod
	}
	source := it.in.text[it.Start:it.End]
	if it.Kind == lang.Function && len(owners) > 0 && uses(it.masked(), "this") {
		source = it.in.text[it.Start:it.Code] + strings.Replace(it.source(), "function ", "", 1)
	} else if !it.isOrphan() {
		return it, false
	}
	wrapped := parseCode(it.in.path, "class _ {\n"+source+"\n}\n")
	wrapped.unit = it.in.unit
	if members := wrapped.items[0].members(); len(members) == 1 {
		return members[0], true
	}
	return it, false
}

// classOf is the one class that has the method or, for a new one, that has its neighbours.
func (m *merger) classOf(method item, neighbours []item) (item, error) {
	name := method.shortName()
	classes := m.old.classesWith(name)
	if len(classes) == 0 {
		classes = filter(m.old.all(), func(it item) bool { return it.Kind == lang.Class })
	}
	narrow := func(keep func(class item) bool) {
		if kept := filter(classes, keep); len(kept) > 0 {
			classes = kept
		}
	}
	narrow(func(class item) bool {
		return slices.Contains(m.Only, class.Name+"."+name) || slices.Contains(m.Only, class.Name)
	})
	for _, other := range neighbours {
		if owners := m.old.classesWith(other.shortName()); len(owners) == 1 {
			narrow(func(class item) bool { return class.Code == owners[0].Code })
		}
	}
	if len(classes) != 1 {
		return item{}, fmt.Errorf("cannot tell which class %s belongs to: send it inside its class, or use search/replace", name)
	}
	return classes[0], nil
}
