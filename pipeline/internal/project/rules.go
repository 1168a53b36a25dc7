package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
)

// Guidance is what a repository's instruction files say.
type Guidance struct {
	Text      string   // for a prompt; "" if there are no rules
	Sources   []string // the files in Text, in its order
	Truncated []string // the files that were cut short, or left out, to fit
}

// ruleFiles are tried in this order in each folder; the first that says something counts.
var ruleFiles = []string{"AGENTS.override.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"}

const (
	maxImportDepth = 5
	maxLinks       = 8
	maxDocuments   = 200
)

// Rules gathers, within a budget of tokens, the instructions for work on files, which need not
// exist yet: AGENTS.md or a sibling in each folder from the root down, Copilot's root file, and
// those of its scoped files whose applyTo matches. Without files, only the root's apply.
//
// Links and @imports are followed inside the tree only. A file that cannot be read is passed over.
func Rules(tree repofs.Tree, files []string, tokens int) Guidance {
	c := collector{tree: tree, paths: map[string]bool{}, bodies: map[string]bool{}}
	c.addFolder(".")
	c.add(".github/copilot-instructions.md", ".", 0)
	if len(files) > 0 {
		c.addScoped(files)
	}
	for _, folder := range foldersAbove(files) {
		c.addFolder(folder)
	}
	return fit(c.documents, tokens)
}

// foldersAbove lists the folders between the root and the files, each after its parent.
func foldersAbove(files []string) []string {
	var folders []string
	for _, file := range files {
		if file = path.Clean(file); fs.ValidPath(file) {
			for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
				folders = append(folders, dir)
			}
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// document is one instruction file.
type document struct {
	path, body string
	scope      string // the folder that it governs
	imported   bool   // as an aside by a file that has rules of its own
}

type collector struct {
	tree          repofs.Tree
	documents     []document
	paths, bodies map[string]bool // what has been seen
}

func (c *collector) addFolder(folder string) {
	for _, name := range ruleFiles {
		if c.add(path.Join(folder, name), folder, 0) {
			return
		}
	}
}

// add takes in a file and its imports, and reports whether there is such a file with content.
func (c *collector) add(file, scope string, depth int) bool {
	file, content := c.read(file)
	_, body := splitFrontMatter(content)
	if body = tidy(body); body == "" {
		return false
	}
	if c.paths[file] || len(c.paths) >= maxDocuments {
		return true
	}
	c.paths[file] = true
	body, imports := c.splitImports(path.Dir(file), body)
	if body != "" {
		if key := scope + "\x00" + body; !c.bodies[key] && !c.bodies[".\x00"+body] {
			c.bodies[key] = true
			c.documents = append(c.documents, document{file, body, scope, depth > 0})
		}
		depth++
	}
	if depth <= maxImportDepth {
		for _, imported := range imports {
			c.add(imported, scope, depth)
		}
	}
	return true
}

// read follows links and returns the real path with its text, which is "" unless it is a text file.
func (c *collector) read(file string) (resolved, content string) {
	file = c.resolve(file)
	data, err := c.tree.Read(file)
	if err != nil {
		return "", ""
	}
	content, _ = text.Decode(data)
	return file, content
}

// resolve returns the path without links, or "" if it leaves the tree or loops.
func (c *collector) resolve(file string) string {
	for range maxLinks {
		link := c.firstLink(file)
		if link == "" {
			return file
		}
		target, err := c.tree.Read(link)
		if err != nil {
			break
		}
		file = inTree(path.Dir(link), string(target)+file[len(link):])
	}
	return ""
}

func (c *collector) firstLink(file string) string {
	prefix := ""
	for name := range strings.SplitSeq(file, "/") {
		prefix = path.Join(prefix, name)
		if entry, ok := c.tree.Stat(prefix); ok && entry.Mode == repofs.Symlink {
			return prefix
		}
	}
	return ""
}

// inTree joins a relative reference to its folder. It is "" for one that leaves the tree.
func inTree(dir, reference string) string {
	if file := path.Join(dir, reference); !path.IsAbs(reference) && fs.ValidPath(file) {
		return file
	}
	return ""
}

var (
	bareName   = lazy.MustCompile(`^\S+\.md$`)
	importMark = lazy.MustCompile("`[^`]*`" + `|(?:^|\s)@([\w./~-]*\w)`)
)

// splitImports finds the files that body names as "@path" outside code. A line that holds nothing
// else is dropped.
func (c *collector) splitImports(dir, body string) (rest string, imports []string) {
	if bareName.MatchString(body) { // a link that was committed from a disk without links
		return "", []string{inTree(dir, strings.TrimPrefix(body, "@"))}
	}
	var kept strings.Builder
	fence := ""
	for line := range strings.Lines(body) {
		if fence = fenceAfter(fence, line); fence == "" && strings.Contains(line, "@") {
			for _, match := range importMark.FindAllStringSubmatch(line, -1) {
				file := c.resolve(inTree(dir, match[1]))
				if _, exists := c.tree.Stat(file); exists {
					imports = append(imports, file)
					if strings.TrimSpace(line) == "@"+match[1] {
						line = ""
					}
				}
			}
		}
		kept.WriteString(line)
	}
	return strings.TrimSpace(kept.String()), imports
}
