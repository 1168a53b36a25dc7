package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const howToGetAction = `Pullwright's Action is not published, so name your own copy:
  --action OWNER/REPO@SHA  push your clone of Pullwright to GitHub as OWNER/REPO; ` + "`git rev-parse HEAD`" + ` in it prints the SHA
  --action ./PATH          a copy of Pullwright inside this repository, such as a submodule`

var remoteAction = regexp.MustCompile(`^[\w-]+(/[\w-][\w.-]*|/\.[\w-][\w.-]*)+@[0-9a-f]{40}$`)

// New checks the user's choices. workTree holds the repository's files as they are on disk.
func New(workTree fs.FS, action string, runsOn []string) (*Workflow, error) {
	w := &Workflow{}
	if err := w.setAction(workTree, action); err != nil {
		return nil, err
	}
	for _, label := range runsOn {
		label = strings.TrimSpace(label)
		switch {
		case label == "" || !literal(label):
			return nil, fmt.Errorf("--runs-on has the label %q: write labels such as ubuntu-latest, or self-hosted,linux,gpu", label)
		case strings.HasPrefix(strings.ToLower(label), "windows"):
			return nil, errors.New("--runs-on names Windows, which has no sandbox: choose a Linux runner")
		}
		w.RunsOn = append(w.RunsOn, label)
	}
	if len(w.RunsOn) == 0 {
		return nil, errors.New("--runs-on is empty: write labels such as ubuntu-latest, or self-hosted,linux,gpu")
	}
	return w, nil
}

func (w *Workflow) setAction(workTree fs.FS, action string) error {
	switch {
	case action == "":
		return errors.New("--action is missing. " + howToGetAction)
	case remoteAction.MatchString(action):
		w.Action = action
		return nil
	case action != "." && !strings.HasPrefix(action, "./"):
		return fmt.Errorf("--action is %q, and needs a whole commit id of 40 digits, since a branch or a tag can be moved. %s", action, howToGetAction)
	}
	dir := path.Clean(action)
	if _, err := fs.Stat(workTree, path.Join(dir, "action.yml")); err != nil || !literal(dir) {
		return fmt.Errorf("--action is %q, and the repository has no action.yml there: give the path of your copy of Pullwright from the repository's top", action)
	}
	w.Action = "./"
	if dir != "." {
		_, err := fs.Stat(workTree, path.Join(dir, ".git"))
		w.Action, w.Submodules = "./"+dir, err == nil
	}
	return nil
}

// literal reports whether GitHub would take s as it stands. No quoting keeps it from evaluating an expression.
func literal(s string) bool {
	return utf8.ValidString(s) && !strings.Contains(s, "${{") && !strings.ContainsFunc(s, unicode.IsControl)
}
