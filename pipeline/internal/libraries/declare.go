package libraries

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	projectTable   = lazy.MustCompile(`(?m)^\[project\][^\n]*\n((?:(?:[^\[\n].*)?\n)*)`)
	dependencyList = lazy.MustCompile(`(?m)^dependencies\s*=\s*\[([ \t]*\r?\n[ \t]*)?`)
	dynamicList    = lazy.MustCompile(`(?m)^dynamic\s*=\s*\[[^\]]*["']dependencies["']`)
)

func (j *job) listsInPyproject() bool {
	table := projectTable.FindString(read(j.tree, path.Join(j.project, "pyproject.toml")) + "\n")
	return table != "" && !dynamicList.MatchString(table)
}

// requirementFiles lists the project's requirements files that the tree has.
func (j *job) requirementFiles() []string {
	return slices.DeleteFunc(ownFiles(j.tree), func(file string) bool {
		return j.language != Python || projectOf(file) != j.project || !isRequirements(file)
	})
}

// declare writes down what pip installed, since pip does not: a lower bound in pyproject.toml, and
// the exact version, as the lock, in requirements.txt.
func (j *job) declare(venv string) error {
	pyproject, requirements := path.Join(j.project, "pyproject.toml"), path.Join(j.project, "requirements.txt")
	for _, rule := range j.rules {
		version := j.installedVersion(venv, rule)
		var files []string
		for _, file := range append(j.requirementFiles(), pyproject) {
			if slices.ContainsFunc(parseManifest(file, read(j.tree, file)).dependencies, rule.names) {
				files = append(files, file)
			}
		}
		if files == nil {
			if j.listsInPyproject() {
				files = append(files, pyproject)
			}
			if files == nil || j.has("requirements.txt") {
				files = append(files, requirements)
			}
		}
		for _, file := range files {
			data, err := j.readFile(file)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if err := j.writeFile(file, withRequirement(file, string(data), distribution(rule), version)); err != nil {
				return err
			}
		}
	}
	return nil
}

// withRequirement changes the library's version where the file has it, and else adds the library.
func withRequirement(file, src, name, version string) string {
	eol := "\n"
	if strings.Contains(src, "\r\n") {
		eol = "\r\n"
	}
	isTOML := path.Ext(file) == ".toml"
	spec, opening := "=="+version, `^`
	if isTOML {
		spec, opening = ">="+version, `["']`
	}
	spelling := strings.ReplaceAll(regexp.QuoteMeta(canonical(Python, name)), "_", `[-_.]+`)
	existing := regexp.MustCompile(`(?im)(` + opening + spelling + `(?:\[[^\]]*\])?)[ \t]*[<>=!~]=?=?[ \t]*[\w.*+]+(?:[ \t]*,[ \t]*[<>=!~]+[ \t]*[\w.*+]+)*`)
	if existing.MatchString(src) {
		return existing.ReplaceAllString(src, "${1}"+spec)
	}
	if src != "" && !strings.HasSuffix(src, "\n") {
		src += eol
	}
	table := projectTable.FindStringSubmatchIndex(src)
	if !isTOML || table == nil {
		return src + name + spec + eol
	}
	item, body := `"`+name+spec+`"`, src[table[2]:table[3]]
	list := dependencyList.FindStringSubmatchIndex(body)
	at := table[2] + len(strings.TrimRight(body, "\r\n"))
	switch {
	case list == nil && at > table[2]:
		item = eol + "dependencies = [" + item + "]"
	case list == nil:
		item = "dependencies = [" + item + "]" + eol
	case list[2] >= 0:
		at, item = table[2]+list[1], item+","+body[list[2]:list[3]]
	case strings.HasPrefix(body[list[1]:], "]"):
		at = table[2] + list[1]
	default:
		at, item = table[2]+list[1], item+", "
	}
	return src[:at] + item + src[at:]
}

func isRequirements(file string) bool {
	return strings.Contains(file, "requirements") && manifestLanguage(file) == Python && (path.Ext(file) == ".txt" || path.Ext(file) == ".in")
}
