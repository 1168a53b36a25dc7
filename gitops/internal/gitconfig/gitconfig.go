// Package gitconfig reads Git's settings from every place that Git does. go-git's own loader
// ignores includes and rejects valid files, such as one with a negative refspec.
package gitconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/gcfg"

	"github.com/pullwright/pullwright/internal/lazy"
)

// Config maps "section.key" or "section.Subsection.key", with section and key in lowercase,
// to the last value that was set.
type Config map[string]string

// Bool reads a setting that is false unless set.
func (c Config) Bool(key string) bool { return isTrue(c[key]) }

func isTrue(value string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value))
}

// Place is what conditional includes ask about.
type Place struct {
	GitDir    string // of this work tree
	CommonDir string
	Branch    string
}

// Local reads the repository's own file without includes, which is where its format is stated.
func Local(commonDir string) Config {
	config := Config{}
	parse(filepath.Join(commonDir, "config"), func(key, value string) { config[key] = value })
	return config
}

// Load reads the system's, the user's, the repository's and the environment's settings.
func Load(place Place) Config {
	l := loader{Place: place, config: Config{}, local: Local(place.CommonDir)}
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		l.readEither("GIT_CONFIG_SYSTEM", "/etc/gitconfig")
	}
	l.readEither("GIT_CONFIG_GLOBAL", UserFile("config"), ExpandHome("~/.gitconfig"))
	l.read(filepath.Join(place.CommonDir, "config"), 0)
	if l.local.Bool("extensions.worktreeconfig") {
		l.read(filepath.Join(place.GitDir, "config.worktree"), 0)
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		key, ok := os.LookupEnv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if !ok {
			break
		}
		l.config[strings.ToLower(key)] = os.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))
	}
	return l.config
}

// UserFile is the path of a file in the user's Git folder, such as ~/.config/git/ignore.
func UserFile(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	return ExpandHome("~/.config/git/" + name)
}

// ExpandHome replaces a leading "~/". Without a home folder, such a path becomes "".
func ExpandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if !ok {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(filepath.ToSlash(home), "/") + "/" + rest
}

type loader struct {
	Place
	config, local Config
}

func (l *loader) readEither(variable string, defaults ...string) {
	if path, ok := os.LookupEnv(variable); ok {
		defaults = []string{path}
	}
	for _, path := range defaults {
		l.read(path, 0)
	}
}

const maxIncludeDepth = 10

func (l *loader) read(file string, depth int) {
	parse(file, func(key, value string) {
		l.config[key] = value
		if depth < maxIncludeDepth && l.includes(key, filepath.Dir(file)) {
			path := ExpandHome(value)
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(file), path)
			}
			l.read(path, depth+1)
		}
	})
}

var conditionalInclude = lazy.MustCompile(`^includeif\.(gitdir|gitdir/i|onbranch|hasconfig:remote\.\*\.url):(.+)\.path$`)

// includes reports whether key, set by a file in dir, is an include that applies here.
func (l *loader) includes(key, dir string) bool {
	match := conditionalInclude.FindStringSubmatch(key)
	if match == nil {
		return key == "include.path"
	}
	gitDir := filepath.ToSlash(l.GitDir)
	switch pattern := match[2]; match[1] {
	case "gitdir":
		return matches(dirPattern(pattern, dir), gitDir)
	case "gitdir/i":
		return matches(strings.ToLower(dirPattern(pattern, dir)), strings.ToLower(gitDir))
	case "onbranch":
		return l.Branch != "" && matches(pattern, l.Branch)
	default:
		for key, url := range l.local {
			if strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url") && matches(pattern, url) {
				return true
			}
		}
		return false
	}
}

// dirPattern makes a gitdir pattern absolute and, like the folder it is compared with, free of links.
func dirPattern(pattern, dir string) string {
	pattern = ExpandHome(pattern)
	if rest, ok := strings.CutPrefix(pattern, "./"); ok {
		pattern = filepath.ToSlash(dir) + "/" + rest
	}
	if !filepath.IsAbs(pattern) {
		return "**/" + pattern
	}
	fixed, rest := doublestar.SplitPattern(pattern)
	if resolved, err := filepath.EvalSymlinks(fixed); err == nil {
		return strings.TrimSuffix(filepath.ToSlash(resolved), "/") + "/" + rest
	}
	return pattern
}

func matches(pattern, name string) bool {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	ok, _ := doublestar.Match(pattern, name) // a bad pattern matches nothing
	return ok
}

var sectionHeader = lazy.MustCompile(`(?m)^[ \t]*\[(?:[^\]"\n]|"(?:[^"\\\n]|\\.)*")*\]`)

// parse reports a file's settings in order; a missing file has none. It goes section by section,
// so that syntax which only Git accepts costs the rest of one section instead of the whole file.
func parse(file string, set func(key, value string)) {
	data, _ := os.ReadFile(file)
	content := strings.TrimPrefix(string(data), "\uFEFF")
	headers := sectionHeader.FindAllStringIndex(content, -1)
	for i, header := range headers {
		end := len(content)
		if i+1 < len(headers) {
			end = headers[i+1][0]
		}
		chunk := content[header[0]:header[1]] + "\n" + content[header[1]:end]
		_ = gcfg.ReadWithCallback(strings.NewReader(chunk), func(section, subsection, key, value string, bare bool) error {
			if subsection != "" {
				subsection += "."
			}
			if bare {
				value = "true"
			}
			if key != "" {
				set(strings.ToLower(section)+"."+subsection+strings.ToLower(key), value)
			}
			return nil
		})
	}
}
