// Package config builds the settings from defaults, files, variables and flags.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/pathpattern"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

// RepoFile is the usual name of the repository's config file. Runs read it from the base commit.
const RepoFile = ".pullwright.yml"

// formatVersion is the newest config format that this build reads. A file without `version` is version 1.
const formatVersion = 1

// Overrides maps dotted keys to values, as flags and variables give them. Only a list has several.
type Overrides map[string][]string

// UserFile is the path of the user's own config file, which need not exist.
func UserFile() string {
	if path := os.Getenv("PULLWRIGHT_CONFIG"); path != "" {
		return path
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	stem := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), dir), "pullwright", "config")
	if _, err := os.Stat(stem + ".yml"); err != nil {
		if _, err := os.Stat(stem + ".yaml"); err == nil {
			return stem + ".yaml"
		}
	}
	return stem + ".yml"
}

// File is a config file of a repository.
type File struct {
	Name string
	Data []byte
	// Uncommitted marks a version that the run's base does not have. Only its `protected` counts.
	Uncommitted bool
}

// Load applies the user's file, then the repository's, to the defaults.
func Load(repoFiles []File) (settings.Settings, error) {
	s := settings.Default()
	path := UserFile()
	userFile, err := os.ReadFile(path)
	if err != nil && (!errors.Is(err, fs.ErrNotExist) || os.Getenv("PULLWRIGHT_CONFIG") != "") {
		return s, fmt.Errorf("cannot read your config: %w; mend the file, or point PULLWRIGHT_CONFIG at another", err)
	}
	if err := applyFile(&s, File{Name: path, Data: userFile}, true); err != nil {
		return s, err
	}
	if os.Getenv("OLLAMA_HOST") != "" { // a variable beats a file
		s.Ollama.Host = ""
	}
	for _, file := range repoFiles {
		// The lists add up. What is protected already comes last, so that no "!" of this file takes it back.
		protected := s.Protected
		s.Protected = nil
		if err := applyFile(&s, file, false); err != nil {
			return s, err
		}
		s.Protected = addUp(s.Protected, protected)
	}
	return s, nil
}

// addUp joins two lists of patterns, and leaves out those of the first that the second repeats.
func addUp(first, second []string) []string {
	return append(slices.DeleteFunc(slices.Clone(first), func(pattern string) bool { return slices.Contains(second, pattern) }), second...)
}

func applyFile(s *settings.Settings, file File, trusted bool) error {
	if len(file.Data) > maxBytes {
		return fmt.Errorf("%s is over the limit of 1 MiB: make it smaller", file.Name)
	}
	decoded, ok := text.Decode(file.Data)
	if !ok {
		return fmt.Errorf("%s: this is not text: save it as UTF-8", file.Name)
	}
	if err := applyText(s, decoded, trusted, file.Uncommitted); err != nil {
		return fmt.Errorf("%s: %w", file.Name, cmp.Or(pastingFault(decoded), err))
	}
	return nil
}

func applyText(s *settings.Settings, source string, trusted, onlyProtected bool) error {
	root, err := Parse(source)
	if err != nil || root == nil {
		return err
	}
	if onlyProtected {
		if node := Take(root, "protected"); node != nil {
			err = newDecoder(false).decode(node, reflect.ValueOf(&s.Protected).Elem(), "protected", "")
		}
		return cmp.Or(err, checkPatterns(s))
	}
	if version := Take(root, "version"); version != nil && version.Value != fmt.Sprint(formatVersion) {
		return fmt.Errorf("line %d: version is %s, and this Pullwright reads version %d: mend it, or update Pullwright", version.Line, version.Value, formatVersion)
	}
	if err := newDecoder(trusted).decode(root, reflect.ValueOf(s).Elem(), "", ""); err != nil {
		return err
	}
	return checkPatterns(s)
}

func checkPatterns(s *settings.Settings) error {
	if _, err := pathpattern.Parse(s.Protected); err != nil {
		return err
	}
	return convention.Validate(*s)
}

// Variable names the environment variable for a key.
func Variable(key string) string {
	return "PULLWRIGHT_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// Environment returns the keys that PULLWRIGHT_ variables set. A list's items are separated by commas.
func Environment() Overrides {
	found := Overrides{}
	walk(reflect.ValueOf(&settings.Settings{}).Elem(), "", func(l leaf) {
		if value := os.Getenv(Variable(l.key)); value != "" && l.value.Kind() == reflect.Slice {
			found[l.key] = strings.Split(value, ",")
		} else if value != "" {
			found[l.key] = []string{value}
		}
	})
	return found
}

// Apply sets keys from flags or variables. name says what the user calls a key's source.
func Apply(s *settings.Settings, overrides Overrides, name func(key string) string) error {
	protected := s.Protected
	leaves := map[string]leaf{}
	walk(reflect.ValueOf(s).Elem(), "", func(l leaf) { leaves[l.key] = l })
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		l, ok := leaves[key]
		if !ok {
			return fmt.Errorf("%s: %w", name(key), unknownKey(key, slices.Sorted(maps.Keys(leaves))))
		}
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, value := range overrides[key] {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value})
		}
		if l.value.Kind() != reflect.Slice && len(node.Content) > 0 {
			node = node.Content[len(node.Content)-1]
		}
		if err := newDecoder(true).decode(node, l.value, key, l.tag); err != nil {
			return fmt.Errorf("%s: %w", name(key), err)
		}
	}
	s.Protected = addUp(protected, s.Protected)
	return checkPatterns(s)
}

// Lasting returns the overrides that a resumed run keeps. Hosts, their slots and the sandbox always come from today's
// settings.
func (o Overrides) Lasting() Overrides {
	kept := maps.Clone(o)
	maps.DeleteFunc(kept, func(key string, _ []string) bool {
		group, _, _ := strings.Cut(key, ".")
		return slices.Contains([]string{"ollama", "openai", "parallel", "search", "forge", "sandbox"}, group)
	})
	return kept
}

// Libraries reads a `libraries` value of a spec.
func Libraries(node *yaml.Node) (libraries settings.Libraries, err error) {
	err = newDecoder(false).decode(node, reflect.ValueOf(&libraries).Elem(), "libraries", "")
	return libraries, err
}

type leaf struct {
	key   string
	value reflect.Value
	tag   reflect.StructTag
}

func walk(v reflect.Value, prefix string, visit func(leaf)) {
	for field, value := range v.Fields() {
		key := prefix + field.Tag.Get("yaml")
		if value.Kind() == reflect.Struct {
			walk(value, key+".", visit)
		} else {
			visit(leaf{key, value, field.Tag})
		}
	}
}
