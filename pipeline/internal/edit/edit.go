// Package edit turns a model's reply into changes to files. A reply applies whole or not at all,
// and every error is a short reason that can go back to the model.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pullwright/pullwright/internal/repofs"
)

// Instructions tells a model how to answer.
const Instructions = "For each file, write its path on a line, then a fenced block with a whole new file, or only the " +
	"changed definitions, complete (omitted ones are kept), or, for any file, one or more of:\n" +
	"<<<<<<< SEARCH\nold lines\n=======\nnew lines\n>>>>>>> REPLACE\n" +
	"To delete or rename a file or a definition, write a line: `DELETE path`, `DELETE path name`, `RENAME old -> new` or `RENAME path old -> new`. Most uses follow along."

// The forms that an edit can take.
const (
	formWhole       = "whole file"
	formDefinitions = "definitions"
	formReplace     = "search/replace"
	formDiff        = "diff"
	formDelete      = "delete"
	formRename      = "rename"
)

// ErrNoChange is the error for a reply that leaves every file as it is.
var ErrNoChange = errors.New("the reply changes nothing")

// Target is what a reply is applied to.
type Target struct {
	Tree repofs.Tree
	// Files are those that the task is to write, existing or new. A block without a path goes to
	// the only one that fits it.
	Files []string
	// Shown are the other files that the model saw.
	Shown []string
	// Partial are the files that it saw only in part. No whole-file reply replaces them.
	Partial []string
	// AllowStubs accepts new definitions without bodies, for a skeleton.
	AllowStubs bool
	// Only names definitions that must now have real bodies. If it is set, other stubs are ignored.
	Only []string
	// Rejected, if set, reports a line of Tree whose import breaks a rule. A block that does without it removes it.
	Rejected func(path string, line int) bool
}

// Result is what a reply changes.
type Result struct {
	Changes []repofs.Change // by path
	// Forms are those that the reply used: "whole file", "definitions", "search/replace", "diff",
	// "delete" and "rename".
	Forms []string
	// Followed holds the lines, as they were, in which only the use of a renamed definition changed.
	Followed string
}

// Apply works out the changes that a reply asks for. It writes nothing.
func Apply(reply string, t Target) (Result, error) {
	ops, err := parse(reply, t)
	if err != nil {
		return Result{}, err
	}
	w, err := newWorkspace(t)
	if err != nil {
		return Result{}, err
	}
	if ops, err = w.assign(ops); err != nil {
		return Result{}, err
	}
	for _, op := range ops {
		if err := w.apply(op); err != nil {
			return Result{}, err
		}
	}
	followed := w.followRenames()
	if err := w.checkOnly(); err != nil {
		return Result{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		if err := cmp.Or(w.files[name].checkRetired(), w.checkCopies(w.files[name])); err != nil {
			return Result{}, err
		}
	}
	changes, err := w.changes()
	if err != nil {
		return Result{}, err
	}
	if len(changes) == 0 {
		return Result{}, fmt.Errorf("%w: send the changed code after its path, in a fenced block; to remove code, use search/replace or `DELETE path name`", ErrNoChange)
	}
	return Result{Changes: changes, Forms: w.forms, Followed: followed}, nil
}

func (w *workspace) apply(o op) error {
	switch {
	case o.name != "":
	case o.form == formDelete:
		return w.remove(o.path)
	case o.form == formRename:
		return w.rename(o.path, o.to)
	}
	f, err := w.open(o.path)
	if err != nil {
		return err
	}
	text, form, err := w.edited(f, o)
	if err != nil {
		return fmt.Errorf("%s: %w", o.path, err)
	}
	if text != f.text || !f.exists {
		f.text, f.exists = text, true
		w.used(form)
	}
	if o.mode != 0 && o.mode != f.mode {
		f.mode = o.mode
		w.used(form)
	}
	return nil
}

// edited is the text of f after one operation.
func (w *workspace) edited(f *file, o op) (text, form string, err error) {
	if f.unreadable != nil {
		return "", "", f.unreadable
	}
	if body := f.withGapsFilled(o.body); body != o.body {
		o.search, o.body, o.filled = f.withGapsFilled(o.search), body, true
	}
	switch form = o.form; {
	case o.name != "":
		text, err = f.redefine(o)
		return text, form, err
	case form == formDiff:
		text, err = patch(f, o.hunks)
	case form == formReplace && !blank(o.search):
		text, err = replace(f, o)
	default:
		text, form, err = w.write(f, o)
	}
	if err != nil {
		return "", "", err
	}
	if form == formDiff || form == formReplace {
		if err := cmp.Or(checkMarkers(f, text), w.checkElision(f, text)); err != nil {
			return "", "", err
		}
	}
	return text, form, w.checkStubs(f, text)
}

func (w *workspace) used(form string) {
	if !slices.Contains(w.forms, form) {
		w.forms = append(w.forms, form)
	}
}
