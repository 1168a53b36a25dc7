package locate

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// mention is something in a request that may be the path of a file.
type mention struct {
	// parts are the names between the slashes, or between the dots of a module.
	parts []string
	// module says that the extension is missing and that trailing parts may name what is inside the file.
	module bool
	// absolute says that leading parts may lie outside the repository.
	absolute bool
	// depth is 1 for the innermost frame of a stack trace, 2 for its caller, and 0 outside a trace.
	depth   int
	inTitle bool
}

// emphasis doubles the evidence of a mention in the first line, which says what the request is about.
func (m mention) emphasis() float64 {
	if m.inTitle {
		return 2
	}
	return 1
}

// frameFormats each match one line of a stack trace and capture its path.
var frameFormats = []struct {
	pattern        *lazy.Regexp
	innermostFirst bool
}{
	{lazy.MustCompile(`File "([^"]+)", line \d+`), false},                          // Python
	{lazy.MustCompile(`^(?:File )?(\S+\.py)(?::\d+:?,?)? in \S+`), false},          // IPython, pytest
	{lazy.MustCompile(`^(\S+\.go):\d+(?: \+0x[0-9a-f]+.*)?$`), true},               // Go
	{lazy.MustCompile(`^at (?:.*\()?([^()]+\.\w+):\d+:\d+\)?(?: \{)?$`), true},     // Node, Rust
	{lazy.MustCompile(`panicked at (?:'.*', )?(\S+\.rs):\d+`), true},               // Rust
	{lazy.MustCompile(`^(?:from )?(\S+\.rb):\d+:in `), true},                       // Ruby
	{lazy.MustCompile(`^at (?:\S*/)?([\w.$<>]+)\(([\w$]+\.\w+)(?::\d+)?\)`), true}, // Java: method and file name
}

var (
	pathLike = lazy.MustCompile(`[\pL\pN_./\\@~+:-]+`)
	// quoted finds paths with characters that pathLike stops at, such as "app/[id]/my page.tsx".
	quoted    = lazy.MustCompile("`[^`]+`|\"[^\"]+\"|\\S*/\\S*[\\[(]\\S+")
	forgeLink = lazy.MustCompile(`^https?://.*?/(?:blob|blame|raw|tree)/[^/]+/`)
	position  = lazy.MustCompile(`(:\d+(-\d+)?)+$|::.*$`)
)

func findMentions(request string) []mention {
	var mentions []mention
	var inward []int // frames of the formats that print the innermost one last
	outward := 0
	for number, line := range strings.Split(request, "\n") {
		line = strings.TrimSpace(line)
		p, innermostFirst := frame(line)
		if p == "" {
			for _, m := range lineMentions(line) {
				m.inTitle = number == 0
				mentions = append(mentions, m)
			}
			continue
		}
		m := pathMention(p)
		m.absolute = true
		if innermostFirst {
			outward++
			m.depth = outward
		} else {
			inward = append(inward, len(mentions))
		}
		mentions = append(mentions, m)
	}
	for i, at := range inward {
		mentions[at].depth = len(inward) - i
	}
	return slices.DeleteFunc(mentions, func(m mention) bool { return len(m.parts) == 0 })
}

func frame(line string) (p string, innermostFirst bool) {
	for _, format := range frameFormats {
		switch found := format.pattern.FindStringSubmatch(line); len(found) {
		case 2:
			return found[1], format.innermostFirst
		case 3:
			names := strings.Split(found[1], ".") // package, class, method
			return path.Join(append(names[:max(len(names)-2, 0)], found[2])...), format.innermostFirst
		}
	}
	return "", false
}

func lineMentions(line string) (mentions []mention) {
	for _, span := range quoted.FindAllString(line, -1) {
		if span = strings.Trim(span, "`\",."); strings.ContainsAny(span, " [(") {
			mentions = append(mentions, pathMention(span))
		}
	}
	for _, word := range pathLike.FindAllString(line, -1) {
		word = strings.TrimRight(strings.TrimPrefix(word, "@"), ".:")
		if strings.ContainsAny(word, `./\`) || strings.HasSuffix(word, "file") && isUpper(word[0]) || word == strings.ToUpper(word) {
			mentions = append(mentions, pathMention(position.ReplaceAllString(word, "")))
		}
		if isSource(position.ReplaceAllString(word, "")) || strings.Contains(word, "://") {
			continue
		}
		if parts := strings.FieldsFunc(word, func(r rune) bool { return r == '.' || r == ':' || r == '/' }); len(parts) > 1 {
			mentions = append(mentions, mention{parts: parts, module: true})
		}
	}
	return mentions
}

func pathMention(p string) mention {
	p = strings.ReplaceAll(forgeLink.ReplaceAllString(p, ""), `\`, "/")
	parts := strings.FieldsFunc(p, func(r rune) bool { return r == '/' })
	return mention{
		parts:    slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." }),
		absolute: strings.HasPrefix(p, "/") || strings.HasPrefix(p, "~") || strings.Contains(p, ":/") && !strings.HasPrefix(p, "http"),
	}
}

// resolveMentions gives each file its evidence from the paths, modules and frames of the request.
func resolveMentions(files []*file, mentions []mention) {
	byName, byModule := map[string][]*file{}, map[string][]*file{}
	for _, m := range mentions {
		if !m.module {
			byName[m.parts[len(m.parts)-1]] = nil
			continue
		}
		for _, part := range m.parts[1:] {
			byModule[part] = nil
		}
	}
	for _, f := range files {
		if same, ok := byName[path.Base(f.Path)]; ok {
			byName[path.Base(f.Path)] = append(same, f)
		}
		name := path.Base(modulePath(f.Path))
		if same, ok := byModule[name]; ok && f.role != roleSkipped && f.role != roleDoc {
			byModule[name] = append(same, f)
		}
	}
	var frames []mention
	for _, m := range mentions {
		switch {
		case m.module:
			resolveModule(m, byModule)
		case m.depth > 0:
			frames = append(frames, m)
		default:
			found, certain := resolvePath(m, byName)
			for _, f := range found {
				f.named = f.named || certain && len(found) == 1
				f.raise(byPathMention, m.emphasis()*share(found, certain))
			}
		}
	}
	resolveFrames(frames, byName)
}

// resolveFrames favours the innermost frames, counting only those in this repository.
func resolveFrames(frames []mention, byName map[string][]*file) {
	slices.SortStableFunc(frames, func(a, b mention) int { return a.depth - b.depth })
	seen := map[*file]bool{}
	for _, m := range frames {
		found, certain := resolvePath(m, byName)
		if len(found) == 0 || seen[found[0]] || found[0].role == roleSkipped || slices.Contains(m.parts, "node_modules") {
			continue
		}
		for _, f := range found {
			f.raise(byTrace, share(found, certain)/(1+float64(len(seen))/2))
		}
		if certain {
			seen[found[0]] = true
		}
	}
}

func share(found []*file, certain bool) float64 {
	if certain {
		return 1 / float64(len(found))
	}
	return 0.2 / float64(len(found))
}

// resolvePath finds the files whose paths end most like m. They are not certain if the folders disagree.
func resolvePath(m mention, byName map[string][]*file) (found []*file, certain bool) {
	best := 0
	for _, f := range byName[m.parts[len(m.parts)-1]] {
		shared, whole := sharedEnd(m.parts, f.Path)
		fit := 8 * shared
		agrees := shared == len(m.parts) || whole && (m.absolute || shared > 1) || m.absolute && shared > 1
		if whole {
			fit += 4
		}
		if agrees {
			fit += 2
		}
		if f.role != roleSkipped {
			fit++
		}
		if fit > best {
			best, found, certain = fit, nil, agrees
		}
		if fit == best {
			found = append(found, f)
		}
	}
	return found, certain
}

// resolveModule finds the file of "shop.cart.Cart.add" or "crate::cart::add": the longest run of two or more names that ends a path.
func resolveModule(m mention, byModule map[string][]*file) {
	var found []*file
	best := 2
	for end := 2; end <= len(m.parts); end++ {
		for _, f := range byModule[m.parts[end-1]] {
			shared, _ := sharedEnd(m.parts[:end], modulePath(f.Path))
			if shared > best {
				best, found = shared, nil
			}
			if shared == best {
				found = append(found, f)
			}
		}
	}
	for _, f := range found {
		if name, _ := splitName(f.Path); !packageFiles[name] {
			f.raise(byModuleMention, m.emphasis()*share(found, true))
		}
	}
}

// sharedEnd counts the trailing names that parts and p have in common, and reports whether that is all of p.
func sharedEnd(parts []string, p string) (shared int, whole bool) {
	for _, part := range slices.Backward(parts) {
		slash := strings.LastIndexByte(p, '/')
		if p[slash+1:] != part {
			break
		}
		if shared++; slash < 0 {
			return shared, true
		}
		p = p[:slash]
	}
	return shared, false
}

// packageFiles stand for their folder.
var packageFiles = set(`__init__ index mod`)

// modulePath is a path as other code would import it.
func modulePath(p string) string {
	name, ext := splitName(p)
	if slash := strings.LastIndexByte(p, '/'); slash > 0 && packageFiles[name] {
		return p[:slash]
	}
	return strings.TrimSuffix(p[:len(p)-len(ext)], ".")
}
