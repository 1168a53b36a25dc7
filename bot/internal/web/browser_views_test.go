package web_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/bot/internal/web"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
)

const longTitle = "Make the importer keep the order of columns when a header names one of them twice"

func planned(id string, started time.Time) *record.Record {
	r := newRecord(id, record.NeedsInput, started)
	r.Reason, r.Stage1().Checkpoint = "The plan waits for approval.", record.Waiting
	r.Stage1().Plan = &record.Plan{Tasks: []record.Task{
		{ID: "t1", Title: longTitle, Description: "Number the second column of a name.", Files: []string{"importer.py"}},
		{ID: "t2", Title: "Document it", Description: "Say so in the manual.", Files: []string{"docs/import.md"}, Dependencies: []string{"t1"}},
	}}
	return r
}

func onForge(r *record.Record, issue, pull int) *record.Record {
	r.Forge = &record.Forge{Repository: "o/shop", Anchor: fmt.Sprint("issues/", issue), Issue: issue, PullRequest: pull}
	if pull != 0 {
		r.Forge.Delivered = r.DeliveryKey()
	}
	return r
}

func forgeLink(repo string, number int, pull bool) string {
	return fmt.Sprintf("http://127.0.0.1:1/%s/%d?pull=%t", repo, number, pull)
}

func testNextStep(t *testing.T, b browser) {
	defer b.open("about:blank")
	dir := newRepo(t)
	asks, passed := newRecord("asks", record.NeedsInput, noon), newRecord("passed", record.Passed, noon)
	asks.Stage1().Questions, passed.Head = []string{"Which columns?"}, strings.Repeat("a", 40)
	save(t, dir, planned("plan", noon), asks, passed, newRecord("stopped", record.Interrupted, noon), newRecord("killed", record.Running, noon))
	s := serve(t, web.Options{Repos: repos("shop", dir), RepoFlag: "my shop"})
	b.open(s.link(""))
	for id, command := range map[string]string{
		"plan": "resume plan --repo 'my shop'   # build this plan", "asks": `resume asks --repo 'my shop' -m "YOUR ANSWERS"`,
		"passed": "diff passed", "stopped": "resume stopped", "killed": "resume killed",
	} {
		b.open(s.link("#runs"))
		b.see("#runs .next", "pullwright "+command)
		b.open(s.link("#run?repo=shop&id=" + id))
		b.see("#status pre", "pullwright "+command)
	}
	b.open(s.link("#run?repo=shop&id=plan"))
	b.see(".steps", "Number the second column of a name.")
}

func testManyRuns(t *testing.T, b browser) {
	defer b.open("about:blank")
	dir := newRepo(t)
	records := []*record.Record{planned("oldest", noon.Add(-time.Hour))}
	for n := range 59 {
		records = append(records, newRecord(fmt.Sprintf("r%02d", n), record.Passed, noon.Add(time.Duration(n)*time.Minute)))
	}
	save(t, dir, records...)
	b.open(serve(t, web.Options{Repos: repos("shop", dir)}).link("#runs"))
	b.see("#runs li:first-child", "Title of oldest")

	const link = `document.querySelector("[data-key='shop r30'] .title")`
	b.eval(link + ".focus()")
	save(t, dir, newRecord("newest", record.Failed, noon.AddDate(0, 0, 1)), planned("r30", noon))
	b.see("#runs li:first-child", "Title of r30")
	b.expect("document.activeElement.textContent", "Title of r30")

	b.eval("scrollTo(0, 1500)")
	b.eval(link + ".click()")
	b.see("main h1", "Title of r30")
	b.eval("history.back()")
	b.see("#runs", "Title of newest")
	b.expect("scrollY", "1500")

	must(t, chromedp.Do(b.ctx, chromedp.SendKeys("#search", "OF r0")))
	b.see("#runs h2", "10 of 61 runs")
	b.expect("[document.activeElement.id, document.activeElement.value]", "search,OF r0")
	b.open(b.eval("location.href.split('?')[0]"))
	b.click("#runs [data-key=waiting]")
	b.see("#runs h2", "2 of 61 runs")
}

func testTrueFigures(t *testing.T, b browser) {
	defer b.open("about:blank")
	dir := newRepo(t)
	broke := newRecord("broke", record.Failed, noon)
	broke.Final = &record.TestRun{Result: record.TestsFailed, NewlyFailing: []string{"test_total"}, Untested: []string{"."}}
	save(t, dir, broke, newRecord("killed", record.Running, noon))
	s := serve(t, web.Options{Repos: repos("shop", dir)})
	b.open(s.link("#run?repo=shop&id=broke&tab=checks"))
	b.see("#final header", "1 failed")
	b.expect("/no passing test|not tested/.test(document.body.innerText)", "false")
	b.open(s.link("#stats"))
	b.see(".legend", "1 unfinished")
	b.expect("document.body.innerText.includes('running')", "false")

	must(t, os.Mkdir(filepath.Join(dir, "plan b"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "plan b", "other.txt"), nil, 0o644))
	git(t, dir, "add .", "commit -qm plans")

	// A file that sorts first arrives while the reader has folded another.
	script := "=== planner\nt1 | Plan it | a.txt\nt2 | Add notes | 0.txt | t1\n" +
		"=== coder\na.txt\n```\none\n```\nplan b/readme.txt\n```\nplan\n```\n=== coder\n0.txt\n```\npause\n```\n"
	const folds = "[...document.querySelectorAll('.file')].map(f => f.querySelector('code').textContent + ' ' + f.open)"
	run(t, dir, "Write the word one in a.txt, a plan in `plan b/readme.txt`, and notes in 0.txt", script, func(e event.Event) {
		if piece, _ := e.(event.Streamed); piece.Text == "pause\n" {
			b.open(s.link("#runs?show=running"))
			b.click("#runs .title")
			b.tab("changes")
			b.click(".file summary")
		}
	})
	b.await(folds, "0.txt true,a.txt false,plan b/readme.txt true")
}

// service is the options of a service with one run in each state, and a queue that the test can change.
func service(t *testing.T) (web.Options, *atomic.Pointer[[]queue.Entry]) {
	dir := newRepo(t)
	long := onForge(planned("waits", noon), 5, 0)
	long.Request.Title = longTitle
	save(t, dir, onForge(newRecord("done", record.Passed, noon), 1, 2), onForge(newRecord("refused", record.Passed, noon), 3, 0),
		onForge(planned("replaced", noon.Add(-time.Hour)), 1, 0), long)
	jobs := &atomic.Pointer[[]queue.Entry]{}
	jobs.Store(&[]queue.Entry{entry("o/shop", 4, queue.Retrying, "cannot reach Ollama"), entry("o/shop", 3, queue.Failed, "the push was refused: lift the rule")})
	return web.Options{
		Repos: repos("o/shop", dir, "o/typo", filepath.Join(dir, "absent")), Link: forgeLink,
		Queue:       func(context.Context) ([]queue.Entry, error) { return *jobs.Load(), nil },
		CheckModels: func(context.Context) error { return errors.New("cannot reach Ollama: start it") },
		RepoHealth: func() []web.Health {
			return []web.Health{{Name: "o/shop", Checked: true}, {Name: "o/typo", Checked: true, Err: errors.New("the forge has no such repository")}}
		},
	}, jobs
}

func testService(t *testing.T, b browser) {
	defer b.open("about:blank")
	opts, jobs := service(t)
	s := serve(t, opts)
	b.open(s.link("#runs"))
	b.see("#health", "Model server: cannot reach Ollama: start it")
	b.see("#health", "o/shop: ok")
	b.see("#health", "o/typo: the forge has no such repository")
	hrefs := func(within string) string {
		return fmt.Sprintf("[...document.querySelectorAll(%q)].map(a => a.getAttribute('href')).join(' ')", within+" a")
	}
	b.await(hrefs("[data-key='o/shop done']"), forgeLink("o/shop", 1, false)+" "+forgeLink("o/shop", 2, true))
	b.await(hrefs("#queue [data-key='3']"), "#run?id=refused&repo=o%2Fshop "+forgeLink("o/shop", 3, false))
	b.see("#queue [data-key='4']", "The job is tried again in ")
	b.see("[data-key='o/shop waits']", "comment /pullwright approve")
	b.see("[data-key='o/shop replaced']", "a later run has taken its place")
	b.see("#runs [data-key=waiting]", "waiting 2")
	b.open(s.link("#run?repo=O/Shop&id=refused"))
	b.see(".run .badge", "Not published")
	b.see("#status", "the push was refused: lift the rule")

	var many []queue.Entry
	for n := range 117 {
		many = append(many, entry("o/typo", n+10, queue.Waiting, ""))
	}
	jobs.Store(new(append(many, entry("o/shop", 9, queue.Waiting, ""))))
	b.open(s.link("#runs"))
	b.see("#queue header", "118 waiting")
	b.see("#queue footer", "93 more jobs")
	b.open(s.link("#runs?repo=O/SHOP"))
	b.see("#queue li", "The job starts after 117 others")
	b.see("#queue li", "added 7 min ago")
}

// testPhone wants nothing to reach past the screen's edge. With PULLWRIGHT_SCREENSHOTS, it saves each view in that folder.
func testPhone(t *testing.T, b browser) {
	defer b.open("about:blank")
	opts, _ := service(t)
	built := run(t, opts.Repos()["o/shop"], "Write the word one in a.txt", "=== planner\nt1 | "+longTitle+" | a.txt\n=== coder\na.txt\n```\ntwo\n```\n=== coder\na.txt\n```\none\n```\n", func(event.Event) {})
	s := serve(t, opts)
	views := map[string]string{"runs": "runs", "stats": "stats", "plan": "run?repo=o/shop&id=waits"}
	for _, tab := range tabs {
		views[tab] = "run?repo=o/shop&id=" + built.RunID + "&tab=" + tab
	}
	const cut = `[...document.querySelectorAll('main *')].filter(e => e.checkVisibility() && !e.closest('.graph, .report table, .tabs') &&
		e.getBoundingClientRect().right > innerWidth).map(e => e.outerHTML.slice(0, 60)).join()`
	for _, width := range []int64{390, 1200} {
		must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 800)))
		for name, view := range views {
			b.open("about:blank")
			b.open(s.link("#" + view))
			b.await("!!document.querySelector('main h1')", "true")
			b.expect(cut, "")
			switch name {
			case "plan":
				b.see(".steps b", longTitle)
			case "stats":
				b.see(".days span:first-child", "1")
				b.expect("getComputedStyle(document.querySelector('.days div:last-child span')).visibility", "visible")
			}
			b.shoot(fmt.Sprint(name, "-", width))
		}
	}
}

func (b browser) shoot(name string) {
	folder := os.Getenv("PULLWRIGHT_SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		b.eval("document.documentElement.style.colorScheme = '" + scheme + "'")
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), picture, 0o644))
	}
}
