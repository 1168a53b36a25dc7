package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/skills/internal/contract"
)

const (
	// formatVersion is the newest SKILL.md format that this build reads. A file without schema_version is version 1.
	formatVersion = 1
	// runtimeVersion is what min_agent_runtime is compared with. It rises when skills can rely on more.
	runtimeVersion = "1.0.0"
	maxBytes       = 4 << 20
)

var modes = []string{LLMOnly, DeterministicOnly, LLMWithPostprocess}

// reader makes one skill of its file. library holds the skills that were read before it.
type reader struct {
	skill    Skill
	front    *frontMatter
	library  *Library
	findings []Finding
}

// read returns an error if the skill cannot be used. Lesser faults become findings.
func (r *reader) read(files fs.FS, name string) error {
	data, err := repofs.ReadSmall(files, name, maxBytes)
	if err != nil {
		return err
	}
	decoded, ok := text.Decode(data)
	if !ok {
		return errors.New("it is not text; save it as UTF-8")
	}
	front, body, ok := text.FrontMatter(decoded)
	if !ok {
		return errors.New("it has no front matter; start it with a name and a description between --- lines")
	}
	if r.front, err = parseFrontMatter(front); err != nil {
		return err
	}
	f, s := r.front, &r.skill
	s.ID, s.Name = text.Line(cmp.Or(f.ID, f.Name, r.folder()), 128), text.Line(cmp.Or(f.Name, f.ID, r.folder()), 128)
	s.Version, s.Stage = cmp.Or(text.Line(f.Version, 64), "1.0.0"), cmp.Or(text.Line(f.Stage, 64), "general")
	s.Description, s.Body = text.Line(f.Description, 2000), strings.TrimSpace(body)
	s.Tags, s.Languages = append([]string{}, list(&f.Tags)...), list(field(&f.Compatibility, "languages"))
	s.Tools = list(f.anywhere("required_system_tools"))
	s.Mode = cmp.Or(field(&f.Execution, "mode").Value, f.Execution.Value, LLMOnly)
	if err := r.usable(); err != nil {
		return err
	}
	r.programs()
	r.contracts()
	r.lint()
	return nil
}

func (r *reader) folder() string { return filepath.Base(filepath.Dir(r.skill.Source)) }

var toolName = lazy.MustCompile(`^\w[\w.+-]*$`)

func (r *reader) usable() error {
	s, wanted := r.skill, r.front.anywhere("min_agent_runtime")
	runtime := "v" + strings.TrimLeft(wanted.Value, ">=v ")
	switch {
	case r.front.SchemaVersion > formatVersion:
		return fmt.Errorf("it has schema_version %d; update Pullwright", r.front.SchemaVersion)
	case s.ID == "":
		return errors.New("it has neither an id nor a name; add one")
	case s.Description == "":
		return errors.New("it has no description; add one")
	case !slices.Contains(modes, s.Mode):
		return fmt.Errorf("execution.mode is %.40q; use one of %s", s.Mode, strings.Join(modes, ", "))
	case !wanted.IsZero() && !semver.IsValid(runtime):
		return fmt.Errorf("min_agent_runtime is %.40q; write a version such as %s", wanted.Value, runtimeVersion)
	case semver.Compare(runtime, "v"+runtimeVersion) > 0:
		return fmt.Errorf("its min_agent_runtime is %.40s, and this Pullwright has the runtime %s; update Pullwright", runtime[1:], runtimeVersion)
	}
	for _, tool := range s.Tools {
		if !toolName.MatchString(tool) {
			return fmt.Errorf("required_system_tools has %q; name each program alone, with no path or version", tool)
		}
	}
	return nil
}

// programs keeps the handler and the validator, if they can be run.
func (r *reader) programs() {
	s, entrypoint := &r.skill, field(&r.front.Execution, "entrypoint")
	s.Validator = r.program("deterministic_validator", r.front.anywhere("deterministic_validator"))
	// The checks of the built-in skills go by id, so they also serve a skill that replaces one.
	earlier := r.library.byID[s.ID]
	hasCode := s.Validator != "" || s.Source == BuiltIn || earlier.Source == BuiltIn && earlier.Mode != LLMOnly
	switch {
	case s.Mode == LLMOnly && !entrypoint.IsZero():
		r.note(warning, "execution.entrypoint is not run in the mode %s; set execution.mode, or remove it", LLMOnly)
	case !entrypoint.IsZero():
		s.Entrypoint = r.program("execution.entrypoint", entrypoint)
	case s.Mode != LLMOnly && !hasCode:
		r.tell(problem, "the mode %s needs execution.entrypoint, such as handler.py:execute; until then only the instructions are used", s.Mode)
	}
}

var functionName = lazy.MustCompile(`^[A-Za-z_]\w*$`)

func (r *reader) program(key string, node *yaml.Node) string {
	if node.IsZero() || node.Value == "false" {
		return ""
	}
	file, function, isCall := strings.Cut(node.Value, ":")
	if file = path.Clean(file); isCall && path.Ext(file) == "" {
		file += ".py"
	}
	info, err := fs.Stat(r.skill.Files, file)
	switch {
	case err != nil || !info.Mode().IsRegular():
		r.tell(problem, "%s is %.80q, which is no file in the skill's folder, so it is not run; name one, such as handler.py:execute", key, node.Value)
	case isCall && (path.Ext(file) != ".py" || !functionName.MatchString(function)):
		r.tell(problem, "%s is %.80q, so it is not run; write FILE, or FILE.py:FUNCTION", key, node.Value)
	case isCall:
		return file + ":" + function
	default:
		return file
	}
	return ""
}

func (r *reader) contracts() {
	all := &r.front.Contracts
	if all.Kind != yaml.MappingNode && !all.IsZero() && all.Tag != "!!null" {
		r.tell(warning, "contracts has no input or output, so nothing is enforced; give each a JSON Schema file")
	}
	for _, which := range []string{"input", "output"} {
		node := field(all, which, which+"s", which+"_schema")
		if node.IsZero() {
			continue
		}
		switch c, err := contract.Compile(r.skill.Files, node); {
		case errors.Is(err, contract.ErrNoSchema):
			r.tell(warning, "its %s contract %.80q is not a schema file, so it is not enforced", which, node.Value)
		case err != nil:
			r.tell(problem, "its %s contract is not enforced, as it is no valid JSON Schema: %v", which, err)
		default:
			if r.skill.contracts == nil {
				r.skill.contracts = map[string]*contract.Contract{}
			}
			r.skill.contracts[which], r.skill.Contracts = c, append(r.skill.Contracts, which)
		}
	}
}
