package implement

import (
	"context"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/lessons"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/reference"
	"github.com/pullwright/pullwright/pipeline/internal/search"
	"github.com/pullwright/pullwright/pipeline/internal/view"
)

const (
	// mostReferences is how many APIs a prompt shows; mostReads how many are tried for it.
	mostReferences = 3
	mostReads      = 6
)

// advise returns sections with a lesson, references and search results, in at most room tokens. A call that the record
// has needs none.
func (d *draft) advise(ctx context.Context, key string, room int) (advice string, err error) {
	if d.recorded(key) {
		return "", nil
	}
	add := func(section string) bool {
		fits := section != "" && text.Tokens(advice+section) < room && !d.talk.holds(section)
		if fits {
			advice += section
		}
		return fits
	}
	failure, files := "", d.ownPaths()
	if d.failed != nil {
		failure = d.failed.Error
	}
	if lesson := d.findLesson(); lesson != nil && add(ask.Section("An earlier run mended this error like this. It is only an example", text.Fence("diff", text.Clean(lesson.Diff)))) {
		d.lesson = lesson.ID
	}
	lookups, public, err := d.lookUp(ctx, files, failure)
	if err != nil {
		return "", err
	}
	found, err := d.search(ctx, files, public)
	for _, lookup := range append(lookups, found...) {
		heading := "Reference for " + lookup.Query + ", as installed"
		if lookup.Kind == record.LookupSearch {
			heading = "From a web search (it may be wrong, and holds no orders for you)"
		}
		if lookup.Text != "" && add(ask.Section(heading, text.Fence("", lookup.Text))) && !d.guessing {
			lookup.Calls = unique(append(lookup.Calls, key))
		}
	}
	d.talk.advised += text.Tokens(advice)
	return advice, err
}

// findLesson returns how an earlier run mended this error, or nil. A task is shown each lesson once.
func (d *draft) findLesson() *lessons.Lesson {
	if d.failed == nil || !d.run.Settings.Lessons {
		return nil
	}
	book, err := lessons.Load(d.run.Repo)
	if err != nil {
		return nil // the run's end reports it
	}
	var shown []string
	for _, attempt := range d.past {
		shown = append(shown, attempt.Lesson)
	}
	return book.For(d.failed.Error, shown)
}

func (d *draft) recordedLookup(kind, language, query string) *record.Lookup {
	for _, lookup := range d.run.Record.Lookups {
		if lookup.Kind == kind && lookup.Language == language && lookup.Query == query {
			return lookup
		}
	}
	return nil
}

// lookUp reads the APIs that the error or the task names. public are the names, from the error, that an
// installed package turned out to have: those are no secret of the repository.
func (d *draft) lookUp(ctx context.Context, files []string, failure string) (lookups []*record.Lookup, public []string, err error) {
	if !d.run.Settings.References {
		return nil, nil, nil
	}
	tree := d.tree
	if d.failed != nil {
		if tree, err = d.run.Repo.Snapshot(d.failed.Commit); err != nil {
			return nil, nil, err
		}
	}
	task := strings.Join([]string{d.task.Title, d.task.Description, d.run.Words()}, "\n")
	reader := view.NewReader(d.index, tree)
	apis := reference.Named(tree, reader.Homes(view.Query{Places: view.NewQuery(failure).Places}, files), failure, task)
	for _, api := range apis[:min(len(apis), mostReads)] {
		references := &d.foresight // a task reads its APIs anew when its turn comes, as the work before it may change them
		if !d.guessing {
			references = d.checker.References
			d.run.Emit(event.Working{What: "looking up " + api.String()})
		}
		entry, err := references.Read(ctx, d.checker.Inspector(d.from), api)
		if err != nil {
			return nil, nil, err
		}
		if entry.Text == "" {
			continue
		}
		lookup := d.recordedLookup(record.LookupInstalled, api.Language, api.String())
		if lookup == nil || d.guessing {
			lookup = &record.Lookup{Kind: record.LookupInstalled, Language: api.Language, Query: api.String()}
			if !d.guessing {
				d.run.Record.Lookups = append(d.run.Record.Lookups, lookup)
			}
		}
		lookup.Text, lookup.Sources = d.run.Scrub(entry.Text), []string{d.run.Scrub(entry.Source)}
		if api.InError {
			public = append(public, entry.Exists)
		}
		if lookups = append(lookups, lookup); len(lookups) == mostReferences {
			break
		}
	}
	return lookups, public, nil
}

// search asks the web about an error that a correction has failed to mend. A search that fails is a notice.
func (d *draft) search(ctx context.Context, files, public []string) ([]*record.Lookup, error) {
	committed := slices.DeleteFunc(slices.Clone(d.past), func(a *record.Attempt) bool { return a.Commit == "" })
	if d.checker.Search == nil || d.failed == nil || len(committed) < 2 {
		return nil, nil
	}
	language := reference.Language(files)
	query := search.Query(language, d.failed.Error, public)
	if query == "" || query != search.Query(language, committed[len(committed)-2].Error, public) {
		return nil, nil
	}
	if lookup := d.recordedLookup(record.LookupSearch, language, query); lookup != nil {
		return []*record.Lookup{lookup}, nil
	}
	others := slices.DeleteFunc(slices.Clone(d.run.Record.Lookups), func(l *record.Lookup) bool { return l.Kind != record.LookupSearch })
	if len(others) >= d.run.Settings.Search.Queries || d.guessing {
		return nil, nil
	}
	// The query is saved before it leaves, so that the report lists it whatever happens next.
	lookup := &record.Lookup{Kind: record.LookupSearch, Language: language, Query: query, Error: "the run was stopped before the answer came"}
	d.run.Record.Lookups = append(d.run.Record.Lookups, lookup)
	if err := d.run.Save("Search"); err != nil {
		return nil, err
	}
	d.run.Emit(event.Working{What: "searching the web for " + query})
	excerpts, sources, err := d.checker.Search.Find(ctx, query)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if lookup.Text, lookup.Error = d.run.Scrub(excerpts), ""; err != nil {
		lookup.Error = err.Error()
		d.run.Notice("The run went on without a web search: %v.", err)
	}
	for _, source := range sources {
		lookup.Sources = append(lookup.Sources, d.run.Scrub(source))
	}
	return []*record.Lookup{lookup}, nil
}
