package implement

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

const (
	// framing is the tokens for the headings and fences around one file; leastFile the fewest worth showing.
	framing   = 40
	leastFile = 60
)

// shelf hands out a prompt's remaining tokens to files.
type shelf struct {
	*draft
	order  order
	query  string
	room   int
	target *edit.Target
}

// show renders files whole, or their relevant definitions where they exceed their share.
func (s *shelf) show(files []string, outline bool) (blocks []string) {
	for i, file := range files {
		source, err := s.tree.Read(file)
		hidden := s.order.head != "" && file == s.order.begin
		if hidden {
			def := find(file, source, s.order.focus)
			source = slices.Concat(source[:def.Start], source[def.End:])
		}
		share := min(s.room/(len(files)-i)-framing, s.most(file, outline))
		content, whole := "", false
		if err == nil && share >= leastFile {
			content, whole = lang.Excerpt(file, source, s.query, share)
		}
		label := file
		if !whole || hidden {
			label += " (in part)"
			s.target.Partial = append(s.target.Partial, file)
		}
		if strings.TrimSpace(content) != "" || whole && !hidden {
			block := label + "\n" + text.Fence(fenceLanguage(file), content)
			s.room -= text.Tokens(block)
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// most is the tokens that one file may take. A task that is about one function needs that, what it uses and its
// tests. The escalation model sees more, in case that was too little.
func (s *shelf) most(file string, outline bool) int {
	most := s.run.Settings.Limits.FileTokens
	narrow := s.subject != nil && s.subject.alone && !s.escalated
	switch {
	case outline || s.order.head != "" && !s.subject.Stub || narrow && lang.IsTest(file):
		return most / 8
	case narrow:
		return most / 4
	}
	return most
}

// find returns the definition of that name, or an empty one.
func find(file string, source []byte, name string) lang.Def {
	all := lang.Scan(file, source)
	if at := slices.IndexFunc(all, func(def lang.Def) bool { return def.Name == name }); at >= 0 {
		return all[at]
	}
	return lang.Def{}
}
