package task

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/pullwright/pullwright/internal/text"
)

//go:embed projects/*.txtar
var builtIn embed.FS

var projectName = regexp.MustCompile(`^\w[\w-]*$`)

// projects reads a folder of archives, in the order of their names' hashes, so that the first few mix the languages.
func projects(folder fs.FS) ([]Task, error) {
	names, err := fs.Glob(folder, "*.txtar")
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("no .txtar file is there; " + sources)
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(digest(a), digest(b)) })
	tasks := make([]Task, len(names))
	for rank, name := range names {
		id := strings.TrimSuffix(name, ".txtar")
		if !projectName.MatchString(id) {
			return nil, fmt.Errorf("name %q with letters, digits, - and _ only", name)
		}
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		archive, ok := text.Decode(data)
		if !ok {
			return nil, fmt.Errorf("%s is not text; save it as UTF-8", name)
		}
		if tasks[rank], err = project(txtar.Parse([]byte(archive))); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		tasks[rank].Info = Info{Suite: Project, ID: id, Mode: Project, Part: All, Rank: rank, Digest: digest(archive)}
	}
	return tasks, nil
}

// project reads a line "test: COMMAND", the request, and files. Those under hidden/ and solution/ are kept from agents.
func project(archive *txtar.Archive) (Task, error) {
	header, request, _ := strings.Cut(string(archive.Comment), "\n")
	test, ok := strings.CutPrefix(header, "test:")
	t := Task{Test: strings.TrimSpace(test), Request: strings.TrimSpace(request), Language: Python, Start: Files{}, Hidden: Files{}, Solution: Files{}}
	if !ok || t.Test == "" || t.Request == "" {
		return t, errors.New(`it must start with a line "test: COMMAND", and then the request`)
	}
	for _, file := range archive.Files {
		files, name := t.Start, file.Name
		if rest, ok := strings.CutPrefix(name, "hidden/"); ok {
			files, name = t.Hidden, rest
		} else if rest, ok := strings.CutPrefix(name, "solution/"); ok {
			if !IsSource(rest) {
				return t, fmt.Errorf("%s is no Python or Go source, and only those are taken from an agent", name)
			}
			files, name, t.Edit = t.Solution, rest, append(t.Edit, rest)
		}
		if !filepath.IsLocal(name) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
			return t, fmt.Errorf("%s is not a path in the repository", file.Name)
		}
		files[name] = string(file.Data)
	}
	if len(t.Start) == 0 || len(t.Hidden) == 0 || len(t.Solution) == 0 {
		return t, errors.New("it needs the repository's files, tests under hidden/ and a reference under solution/")
	}
	if strings.HasSuffix(t.Edit[0], ".go") {
		t.Language = Go
	} else {
		t.Start = Files{".gitignore": pythonIgnored}.With(t.Start)
	}
	return t, nil
}
