package web_test

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/bot/internal/web"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
)

// patience is spent only by a test that fails.
const patience = 90 * time.Second

func TestInChromium(t *testing.T) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.NoSandbox, chromedp.DisableGPU, chromedp.WindowSize(1200, 800),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	console := &console{}
	messages := chromedp.Console(ctx)
	must(t, chromedp.Do(ctx))
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			console.add(message)
		}
	}()
	t.Run("a live run", func(t *testing.T) { testLiveRun(t, browser{ctx, t}) })
	t.Run("text stays text", func(t *testing.T) { testTextStaysText(t, browser{ctx, t}) })
	t.Run("the token", func(t *testing.T) { testSignIn(t, browser{ctx, t}) })
	t.Run("the next step", func(t *testing.T) { testNextStep(t, browser{ctx, t}) })
	t.Run("many runs", func(t *testing.T) { testManyRuns(t, browser{ctx, t}) })
	t.Run("checks, changes and statistics", func(t *testing.T) { testTrueFigures(t, browser{ctx, t}) })
	t.Run("a service", func(t *testing.T) { testService(t, browser{ctx, t}) })
	t.Run("a phone", func(t *testing.T) { testPhone(t, browser{ctx, t}) })
	if faults := console.take(); len(faults) > 0 {
		t.Errorf("the console has %q", faults)
	}
	testPolicy(t, browser{ctx, t})
	for deadline := time.Now().Add(patience); len(console.take()) == 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the console shows no breach of the policy, so it proves nothing above")
		}
	}
}

// console keeps exceptions and breaches of the policy.
type console struct {
	mu     sync.Mutex
	faults []string
}

func (c *console) add(message chromedp.ConsoleMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if message.IsException() || message.Source == "security" {
		c.faults = append(c.faults, message.Text)
	}
}

func (c *console) take() (faults []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	faults, c.faults = c.faults, nil
	return faults
}

type browser struct {
	ctx context.Context
	t   *testing.T
}

func (b browser) open(link string) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, chromedp.Navigate(link)))
}

func (b browser) eval(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// await waits until the script's value holds want.
func (b browser) await(script, want string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(b.eval(script), want); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is %q, want %q. The page says:\n%s", script, b.eval(script), want, b.eval("document.body.innerText"))
		}
	}
}

// see waits for a text in the elements that are shown.
func (b browser) see(selector, want string) {
	b.t.Helper()
	b.await(fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join('|')", selector), want)
}

func (b browser) click(selector string) {
	b.t.Helper()
	find := fmt.Sprintf("document.querySelector(%q)", selector)
	b.await("!!"+find, "true")
	b.eval(find + ".click()")
}

func (b browser) tab(name string) {
	b.t.Helper()
	b.click(".tabs a[href$=" + name + "]")
	b.await("!!document.getElementById('"+name+"')", "true")
}

func (b browser) expect(script, want string) {
	b.t.Helper()
	if got := b.eval(script); got != want {
		b.t.Errorf("%s is %q, want %q", script, got, want)
	}
}

func testLiveRun(t *testing.T, b browser) {
	defer b.open("about:blank")
	dir := newRepo(t)
	b.open(serve(t, web.Options{Repos: repos("shop", dir)}).link(""))
	b.see("main", "No runs yet")
	b.eval("window.neverReloaded = true")
	script := "=== refiner\nWrite a word in the first file\n=== critic\n6 Name the file.\n=== refiner\nWrite the word one in a.txt\n=== critic\n9\n" +
		"=== planner\nt1 | Write the word | a.txt a.json\nt2 | Describe it | b.txt | t1\n" +
		"=== coder\na.json\n```\n{wrong\n```\na.txt\n```\none\n```\n=== coder\na.json\n```\n{}\n```\n" +
		"=== coder\nb.txt\n```\n" + strings.Repeat("filler\n", 60) + "<b>first</b>\nsecond\n```\n"
	pauses := 0
	run(t, dir, "Write the word one in a.txt, and describe it in b.txt", script, func(e event.Event) {
		switch piece, _ := e.(event.Streamed); piece.Text {
		case "<b>first</b>\n":
			pauses++
			b.see("#runs .why", "t2: writing the code")
			b.click("#runs .title")
			b.see("#live pre", "<b>first</b>")
			b.see("[data-task=t1]", "passed1 correction")
			b.see("[data-task=t2] .state", "running")
			b.see("#critic .rounds b", "6|9")
			b.expect("document.querySelector('.graph path').textContent", "t2 needs t1")
			b.expect("document.querySelector('#live pre').textContent.includes('second')", "false")
			b.expect("document.querySelector('.tail').scrollHeight > 2 * document.querySelector('.tail').clientHeight", "true")
			// The panel, as the view brought it, must have the nodes that a poll of the stream brings, or that would replace them.
			b.expect("[...document.getElementById('live').childNodes].findIndex(n => n.nodeName == 'HEADER')", "0")
			b.eval("getSelection().setBaseAndExtent(...[0, 5].flatMap(n => [document.querySelector('#live pre').firstChild, n]))")
		case "second\n":
			pauses++
			b.see("#live pre", "<b>first</b>\nsecond")
			b.expect("getSelection()", "b.txt")
			b.expect("((pre, tail) => Math.abs(pre - tail) < 2)(...['#live pre', '.tail'].map(s => document.querySelector(s).getBoundingClientRect().bottom))", "true")
			b.tab("report")
			b.see(".report", "Now: t2: writing the code")
			b.expect("document.body.innerText.includes('killed')", "false")
			b.tab("replies")
			b.click(".entry summary")
		}
	})
	if pauses != 2 {
		t.Fatalf("the run paused %d times", pauses)
	}
	b.see(".run .badge", "Passed")
	b.see(".entry[open] pre", "Write a word in the first file")
	b.tab("changes")
	b.see(".removed td", "zero")
	b.see(".added td", "|one|")
	b.tab("checks")
	b.see(".checks .bad", "syntax")
	b.see("#final", "grep one a.txt")
	b.tab("report")
	b.see(".report summary", "Self-corrections")
	b.eval("document.querySelectorAll('.report details').forEach(fold => { fold.open = true })")
	b.see(".report .graph", "Describe it")
	b.tab("overview")
	b.see("#summary", "b.txt")
	b.see("#status", "pullwright apply")
	b.expect("document.querySelector('main').textContent.includes('{')", "false")
	b.click("#to-stats")
	b.see(".tiles", "1 of 2 tasks")
	b.expect("[...document.querySelectorAll('#days rect')].map(r => r.getBoundingClientRect().height)", "150")
	b.expect("window.neverReloaded", "true")
}

const markup = `"'></pre></title></svg></details><img id=planted src=planted onerror="window.planted=1"><script>window.planted=1</script>` +
	"\n\n```\n<a id=planted href=planted>[link](planted) ![image](planted)\n\u202e"

// fill sets every string, at any depth, to markup.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(markup)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key)
		fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				fill(v.Field(i))
			}
		}
	}
}

func testTextStaysText(t *testing.T, b browser) {
	defer b.open("about:blank")
	dir := newRepo(t)
	var job queue.Entry
	var filled record.Record
	fill(reflect.ValueOf(&job).Elem())
	fill(reflect.ValueOf(&filled).Elem())
	filled.SchemaVersion, filled.RunID, filled.Outcome = record.SchemaVersion, "filled", record.NeedsInput
	filled.Stage1().Rounds[0].Critique.Rubric["ambiguity"] = record.Dimension{Finding: markup}
	save(t, dir, &filled)
	built := run(t, dir, "Write the word one in a.txt "+markup, "=== planner\nt1 | Write it | a.txt\n=== coder\na.txt\n````\none "+markup+"\n````\n", func(event.Event) {})
	s := serve(t, web.Options{Repos: repos(markup, dir, "other", newRepo(t)), Queue: queueOf(job)})
	views := []string{"runs", "stats", "runs?repo=" + url.QueryEscape("absent"+markup)}
	for _, tab := range tabs {
		for _, id := range []string{filled.RunID, built.RunID} {
			views = append(views, "run?"+url.Values{"repo": {markup}, "id": {id}, "tab": {tab}}.Encode())
		}
	}
	b.open(s.link(""))
	for _, view := range views {
		b.eval(fmt.Sprintf("(location.hash = %q, new Promise(done => addEventListener('hashchange', done)).then(() => document.querySelector('main').replaceChildren()))", view))
		b.await("document.querySelector('main').textContent", "<img id=planted")
		b.expect(`document.querySelectorAll('#planted, main :is(img, script, [src], [onerror], a:not([href^="#"]))').length`, "0")
		b.expect(`[window.planted, document.body.textContent.includes('\u202e')]`, ",false")
	}
	s.expect("view/run?tab=changes&id="+built.RunID+"&repo="+url.QueryEscape(markup), 200, "<td>⟨U+202E⟩</td>")
}

func testSignIn(t *testing.T, b browser) {
	defer b.open("about:blank")
	dir := newRepo(t)
	save(t, dir, newRecord("r1", record.Failed, noon))
	s := serve(t, web.Options{Repos: repos("shop", dir), Token: token})
	enter := func(token string) {
		b.see("#sign-in", "needs its token")
		must(t, chromedp.Do(b.ctx, chromedp.SendKeys("#token", token+"\r")))
	}
	b.open(s.link("#run?repo=shop&id=r1"))
	enter("wrong")
	b.see("#refused", "refused that token")
	enter(token)
	b.see("main h1", "Title of r1")
	b.click("#sign-out")
	b.see("#sign-in", "needs its token")
	b.expect("[document.querySelector('main').textContent, localStorage.length]", ",0")

	b.open("about:blank")
	b.open(s.link("#token=" + token))
	b.see("#runs", "Title of r1")
	b.expect("location.href", s.link("#runs"))
	must(t, chromedp.Do(b.ctx, chromedp.Reload()))
	b.see("#runs", "Title of r1")

	otherTab, closeTab := chromedp.NewContext(b.ctx)
	defer closeTab()
	other := browser{otherTab, t}
	other.open(s.link("#run?repo=shop&id=r1"))
	other.see("main h1", "Title of r1")

	s.Close()
	other.see("#offline", "no answer")
	other.see("main h1", "Title of r1")
	other.click("#sign-out")
	for _, tab := range []browser{other, b} {
		tab.see("#sign-in", "needs its token")
		tab.expect("document.querySelector('main').textContent", "")
	}
}

// testPolicy does what escaped text never could, to see the second guard hold.
func testPolicy(t *testing.T, b browser) {
	defer b.open("about:blank")
	s, other := serve(t, web.Options{Repos: repos()}), serve(t, web.Options{Repos: repos()})
	b.open(s.link(""))
	b.see("main", "No runs yet")
	b.expect(fmt.Sprintf("performance.getEntriesByType('resource').every(e => e.name.startsWith(%q))", s.link("")), "true")
	b.eval("(window.refused = [], addEventListener('securitypolicyviolation', e => refused.push(e.effectiveDirective)))")
	b.expect("Promise.resolve().then(() => document.body.innerHTML = '<b>').catch(e => e.name)", "TypeError")
	b.eval(fmt.Sprintf("(new Image().src = %q, fetch(%[1]q).catch(() => 0), document.body.setAttribute('style', 'color: red'))", other.link("icon.svg")))
	b.await("[...new Set(refused)].sort()", "connect-src,img-src,require-trusted-types-for,style-src-attr")
}
