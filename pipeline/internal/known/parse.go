package known

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/text"
)

// formatVersion is the newest format of a pattern file that this build reads.
const formatVersion = "1"

// Issue is one kind of error. Hint is for the model; Advice, of a fault of the environment, for a person.
type Issue struct {
	ID       string  `yaml:"id"`
	Severity string  `yaml:"severity"`
	Patterns strList `yaml:"match"`
	Cause    string  `yaml:"cause"`
	Hint     string  `yaml:"hint"`
	Advice   string  `yaml:"advice"`
	Proof    string  `yaml:"proof"`
	Fix      *fix    `yaml:"fix"`

	matchers []matcher
}

// strList is a list that may be written as its only item.
type strList []string

func (s *strList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*s = []string{node.Value}
		return nil
	}
	return node.Decode((*[]string)(s))
}

var (
	validID     = regexp.MustCompile(`^[a-z0-9]+([.-][a-z0-9]+)*$`)
	placeholder = regexp.MustCompile(`\$\{(\w+)\}`)
	unknownKey  = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongKind   = regexp.MustCompile(`cannot unmarshal .* into \S+`)
)

func parse(data []byte) ([]*Issue, error) {
	source, ok := text.Decode(data)
	if !ok {
		return nil, errors.New("this is not text: save it as UTF-8")
	}
	var head struct{ Version string }
	if err := yaml.Unmarshal([]byte(source), &head); err != nil {
		return nil, yamlError(err)
	}
	switch head.Version {
	case formatVersion:
	case "":
		return nil, errors.New("the format's version is missing: start the file with `version: " + formatVersion + "`")
	default:
		return nil, fmt.Errorf("version is %s, and this Pullwright reads version %s: mend it, or update Pullwright", text.Line(head.Version, 20), formatVersion)
	}
	var file struct {
		Version string
		Issues  []*Issue
	}
	decoder := yaml.NewDecoder(strings.NewReader(source))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return nil, yamlError(err)
	}
	var more any
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("the file has a second YAML document: remove the --- line")
	}
	for n, issue := range file.Issues {
		if issue == nil || !validID.MatchString(issue.ID) {
			return nil, fmt.Errorf("issue %d needs an id of small letters, digits, dots and hyphens, such as acme.stale-stubs", n+1)
		}
		if slices.ContainsFunc(file.Issues[:n], func(other *Issue) bool { return other.ID == issue.ID }) {
			return nil, fmt.Errorf("two issues have the id %s: rename one", issue.ID)
		}
		if err := cmp.Or(issue.complete(), issue.compile()); err != nil {
			return nil, fmt.Errorf("issue %s: %w", issue.ID, err)
		}
	}
	return file.Issues, nil
}

func yamlError(err error) error {
	wrong, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return fmt.Errorf("%s: mend the YAML (indent with spaces, and put a pattern in single quotes)", strings.TrimPrefix(text.Line(err.Error(), 200), "yaml: "))
	}
	message := unknownKey.ReplaceAllString(wrong.Errors[0], "unknown key $1")
	return fmt.Errorf("%s: a file has `version` and a list `issues`, each with id, severity, match, cause, and hint and fix, or advice and proof",
		text.Line(wrongKind.ReplaceAllString(message, "this value is of the wrong kind"), 200))
}

// complete fills in the defaults, and says what the issue lacks.
func (i *Issue) complete() error {
	i.Severity = cmp.Or(i.Severity, "error")
	stops := i.Severity == Environment
	if stops {
		i.Proof = cmp.Or(i.Proof, ProofBase)
	}
	switch {
	case !slices.Contains(severities, i.Severity):
		return fmt.Errorf("severity is %q: use one of %s", text.Line(i.Severity, 40), strings.Join(severities, ", "))
	case len(i.Patterns) == 0:
		return errors.New("match is missing: give a regular expression for one line of the output")
	case i.Cause == "":
		return errors.New("cause is missing: say in a sentence what is wrong")
	case stops && (i.Advice == "" || i.Hint != "" || i.Fix != nil):
		return errors.New("a fault of the environment goes to a person: give it advice, and no hint or fix")
	case stops && !slices.Contains(proofs, i.Proof):
		return fmt.Errorf("proof is %q: use one of %s", text.Line(i.Proof, 40), strings.Join(proofs, ", "))
	case !stops && (i.Hint == "" || i.Advice != "" || i.Proof != ""):
		return errors.New("a fault of the code goes to the model: give it a hint, and no advice or proof")
	case i.Fix != nil:
		return i.Fix.check()
	}
	return nil
}

// compile makes the matchers. Each must capture every group that the issue uses.
func (i *Issue) compile() error {
	uses := i.Cause + i.Hint + i.Advice
	if i.Fix != nil {
		uses += cmp.Or(i.Fix.Find, "${name}") + i.Fix.With
	}
	if i.Proof != "" && i.Proof != ProofBase && i.Proof != ProofDisk {
		uses += "${name}"
	}
	for _, pattern := range i.Patterns {
		m, err := newMatcher(pattern)
		if err != nil {
			return fmt.Errorf("match is no regular expression (%s): write it in Go's syntax, which has no look-around", text.Line(err.Error(), 200))
		}
		if m.MatchString("") {
			return fmt.Errorf("match %q fits even an empty line: put words of the error into it", text.Line(pattern, 80))
		}
		for _, use := range placeholder.FindAllStringSubmatch(uses, -1) {
			if m.SubexpIndex(use[1]) < 0 {
				return fmt.Errorf("match %q captures no %s: add a group (?P<%[2]s>…)", text.Line(pattern, 80), use[1])
			}
		}
		i.matchers = append(i.matchers, m)
	}
	return nil
}
