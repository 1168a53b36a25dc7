package implement

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/prompt"
	"github.com/pullwright/pullwright/pipeline/internal/view"
)

// This file chooses the code that a message shows. Each share is a part of limits.file_tokens.

func (d *draft) exists(file string) bool {
	_, ok := d.tree.Stat(file)
	return ok
}

// unwritten returns the files that the task is still to create. One that it has deleted is not among them.
func (d *draft) unwritten() []string {
	return slices.DeleteFunc(slices.Clone(d.task.Files), func(file string) bool {
		_, existed := d.from.Stat(file)
		_, inBase := d.run.Base.Stat(file)
		return existed || inBase || d.exists(file)
	})
}

// ownPaths are the task's files and those that it has changed. For the review's correction, they are the run's.
func (d *draft) ownPaths() []string {
	files := slices.Clone(d.task.Files)
	written := writtenBy(d.past)
	if d.review != "" {
		for _, result := range d.run.Record.Results {
			if result != d.result {
				written = append(written, writtenBy(result.Attempts)...)
			}
		}
	}
	return d.handwritten(unique(append(files, slices.DeleteFunc(written, func(file string) bool { return !d.exists(file) })...)))
}

func writtenBy(attempts []*record.Attempt) (files []string) {
	for _, attempt := range attempts {
		for _, file := range attempt.Files {
			files = append(files, file.Path)
		}
	}
	return files
}

// requestText is the words that people wrote for this task.
func (j *job) requestText() string {
	if j.task.Kind == record.KindRevision || j.task.Kind == record.KindMerge {
		return j.task.Description
	}
	return j.run.Words()
}

// code is what a conversation's first message shows.
func (d *draft) code(trouble prompt.Trouble, small bool) prompt.Code {
	reader, share := &d.talk.reader, d.run.Settings.Limits.FileTokens
	planned := strings.Join([]string{d.task.Title, d.task.Description, d.task.Approach}, "\n")
	files := d.ownPaths()
	if d.task.Kind == record.KindTest {
		for _, later := range d.later() {
			files, planned = unique(append(files, later.Files...)), planned+"\n"+later.Description
		}
	}
	files = d.mainFirst(slices.DeleteFunc(files, func(file string) bool { return !d.exists(file) }))
	request, both := view.NewQuery(d.requestText()), view.NewQuery(planned+"\n"+d.requestText())
	sources := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isSource(file) })
	return prompt.Code{
		Files: func(room int) string { return d.showFiles(files, request, both, prompt.FileShare(share, small), room) },
		Named: func(room int) string {
			return prompt.InTurn(room,
				func(room int) string {
					return d.showPlanned(files, planned, request, prompt.FileShare(share, small), room)
				},
				func(room int) string { return d.codeOfFailure(trouble.Failure+"\n"+trouble.Review, room) },
				func(room int) string { return d.namedInRefusal(trouble.Refusal, room) },
				func(room int) string { return reader.Named(reader.Homes(both, files), both, share/4, min(room, share)) },
			)
		},
		Earlier: func(room int) string { return d.showEarlier(both, min(room, share)) },
		Looked:  func(room int) string { return reader.Again(d.earlierLooks(small), share, min(room, share*3/2)) },
		Callers: func(room int) string {
			if d.subject != nil {
				return ""
			}
			return reader.Callers(reader.NamedIn(sources, both), files, min(room, share*(3+len(sources))/24))
		},
		TestSample: func(room int) string {
			if slices.ContainsFunc(d.task.Files, lang.IsTest) || d.subject != nil && d.subject.Stub {
				return d.sampleFor(slices.DeleteFunc(d.unwritten(), func(file string) bool { return !lang.IsTest(file) }), both, room)
			}
			return d.sampleFor(sources, both, room)
		},
	}
}

func isSource(file string) bool { return lang.Language(file) != "" && !lang.IsTest(file) }

// mainFirst puts first the file that the planner saw most of, or else the first source file.
func (d *draft) mainFirst(files []string) []string {
	at := slices.Index(files, view.Main(d.run.Record.Context.Located))
	if at < 0 || !isSource(files[at]) && slices.ContainsFunc(files, isSource) {
		at = slices.IndexFunc(files, isSource)
	}
	if at > 0 {
		files = slices.Concat(files[at:at+1], files[:at], files[at+1:])
	}
	return files
}

// showPlanned shows the definitions that the plan names. Where it names no more in the main file than the request
// does, the planner did not know the place, so more of what matches the request is shown.
func (d *draft) showPlanned(files []string, planned string, request view.Query, share, room int) string {
	if len(files) == 0 || d.subject != nil && d.subject.Stub {
		return ""
	}
	reader, plan := &d.talk.reader, view.NewQuery(planned)
	asked := reader.NamedIn(files[:1], request)
	knowsPlace := slices.ContainsFunc(reader.NamedIn(files[:1], plan), func(def view.Definition) bool { return def.Function && !slices.Contains(asked, def) })
	wanted := plan.WithCapitals(planned)
	for _, file := range files {
		if isSource(file) && len(reader.NamedIn([]string{file}, plan)) == 0 && (file != files[0] || len(d.tasks) > 1) {
			for _, def := range reader.BestIn(file, plan) {
				wanted.Names = append(wanted.Names, def.Name)
			}
		}
	}
	return prompt.InTurn(room,
		func(room int) string { return reader.Named(files, wanted, share*2/3, room) },
		func(room int) string { return reader.Named(files, request, share/2, min(room, 2*share)) },
		func(room int) string {
			if knowsPlace {
				return ""
			}
			return reader.More(files[0], request, share, room*2/3)
		},
	)
}

// showFiles shows the task's files. The first is shown as the planner saw it, so the server has it in its cache.
func (d *draft) showFiles(files []string, request, both view.Query, share, room int) string {
	reader := &d.talk.reader
	if d.subject != nil && d.subject.Stub && (d.failed == nil || d.move.Redraw) { // a small model copies the stub that it is shown
		return reader.Without(d.subject.file, d.subject.Name, request, min(share/2, room-100))
	}
	if len(files) == 0 {
		return ""
	}
	fills := []prompt.Fill{func(left int) string {
		return reader.Glance(files[0], request, share, left-min(len(files)-1, 3)*room/8)
	}}
	for _, file := range files[1:] {
		// Of tests and docs, a little shows where the new lines go.
		short, tokens := share/3, share/6
		if isSource(file) {
			short, tokens = max(3*share/(len(files)+1), share/8), max(share/len(files), share/8)
		}
		fills = append(fills, func(left int) string {
			if whole := reader.Whole(file, min(short, left/2)); whole != "" {
				return whole
			}
			return reader.Files([]string{file}, both, tokens, left)
		})
	}
	return prompt.InTurn(room, fills...)
}

// showEarlier shows what the tasks that this one builds on wrote: a new file as any other, and of an old one what changed.
func (d *draft) showEarlier(q view.Query, room int) string {
	reader, files := &d.talk.reader, slices.Clone(d.generatedTests())
	for _, id := range d.ancestors(d.task) {
		if result := d.run.Record.Result(id); result != nil {
			files = append(files, writtenBy(result.Attempts)...)
		}
	}
	if d.task.Comment {
		for _, file := range d.run.Record.Files {
			if d.run.CheckProtected(d.run.Base, file.Path) == nil {
				files = append(files, file.Path)
			}
		}
	}
	files = d.handwritten(unique(files))
	created := slices.DeleteFunc(slices.Clone(files), func(file string) bool { _, old := d.run.Base.Stat(file); return old })
	return prompt.InTurn(room,
		func(left int) string { return reader.Files(created, q, max(room/max(len(created), 1), 1), left) },
		func(left int) string { return d.showChanged(d.run.Base, files, left) },
	)
}

// showChanged shows today's text of the definitions that differ from an earlier tree.
func (d *draft) showChanged(earlier *gitops.Snapshot, files []string, room int) string {
	var q view.Query
	for _, file := range files {
		old, _ := earlier.Read(file) // all of a new file has changed
		q.Places = append(q.Places, d.talk.reader.Changed(file, old)...)
	}
	return d.talk.reader.Named(files, q, room, room)
}

// codeOfFailure shows what an error names or expects, and then what the task has edited.
func (d *draft) codeOfFailure(failure string, room int) string {
	if strings.TrimSpace(failure) == "" {
		return ""
	}
	reader, share, q := &d.talk.reader, d.run.Settings.Limits.FileTokens, view.NewQuery(failure)
	own, since := d.ownPaths(), d.from
	if d.review != "" {
		since = d.run.Base
	}
	return prompt.InTurn(room,
		func(room int) string {
			return reader.Named(reader.Homes(q, unique(append(own, d.generatedTests()...))), q, share/4, min(room, share*3/2))
		},
		func(room int) string { return reader.Expected(failure, min(room, share/2)) },
		func(room int) string { return d.showChanged(since, own, min(room, share/2)) },
	)
}

// namedInRefusal shows what a refusal points at. For a search that found nothing, that is the function most like it.
func (d *draft) namedInRefusal(reason string, room int) string {
	reader, q := &d.talk.reader, view.NewQuery(reason)
	var files []string
	for _, place := range q.Places {
		if d.exists(place.Path) && d.run.CheckPath(d.run.Base, place.Path) == nil {
			files = unique(append(files, place.Path))
		}
	}
	share := d.run.Settings.Limits.FileTokens
	unseen := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return slices.Contains(reader.Shown(), file) })
	return prompt.InTurn(room,
		func(room int) string {
			return reader.Files(unseen, view.NewQuery(reason+"\n"+d.talk.reply), share, room)
		},
		func(room int) string {
			if len(files) > 0 && !slices.ContainsFunc(q.Places, func(p view.Place) bool { return p.Line > 0 }) {
				for _, def := range reader.BestIn(files[0], view.NewQuery("\n"+d.talk.reply)) {
					q.Names = append(q.Names, def.Name)
				}
			}
			return reader.Named(files, q, share, room)
		},
	)
}

// earlierLooks are what the task's earlier conversations read. A small model cannot look, so it also gets all that the
// planner saw. A large one gets what the plan names, and asks for the rest if it needs it.
func (d *draft) earlierLooks(small bool) (looks []view.Look) {
	var all []record.Look
	for _, attempt := range slices.Backward(d.past) {
		all = append(all, attempt.Looks...)
	}
	if revisions := d.run.Record.Revisions; small && len(revisions) > 0 {
		all = append(all, revisions[len(revisions)-1].Looks...)
	} else if small {
		all = append(all, d.run.Record.Stage1().Plan.Looks...)
	}
	for _, earlier := range slices.Concat(d.looks, all) {
		if look, ok := view.ParseLook(earlier.Request); ok && (small || look.Action == view.Read) {
			looks = append(looks, look)
		}
	}
	return looks
}

// sampleFor shows a little of the test file that is nearest to the first of some files, unless the model has seen that.
func (d *draft) sampleFor(files []string, q view.Query, room int) string {
	if len(files) == 0 {
		return ""
	}
	reader := &d.talk.reader
	test := reader.NearestTest(files[0], d.run.Record.Context.Paths())
	if slices.Contains(reader.Shown(), test) {
		return ""
	}
	tokens := min(d.run.Settings.Limits.FileTokens/12, room)
	return reader.Sample(test, q, tokens)
}

// mentions reports whether a tool's output names one of the files, or the module that it is.
func mentions(output string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		name := path.Base(file)
		return strings.Contains(output, name) || strings.Contains(output, "'"+strings.TrimSuffix(name, path.Ext(name))+"'")
	})
}

func unique(items []string) (kept []string) {
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
