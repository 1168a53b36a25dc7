package web_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/bot/internal/web"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

var (
	noon  = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	views = []string{"view/runs", "view/stats", "view/run?repo=shop&id=r1", "view/live?repo=shop&id=r1"}
	tabs  = []string{"overview", "changes", "checks", "replies", "report"}
)

func TestOnlyLoopbackNames(t *testing.T) {
	s := serve(t, web.Options{Repos: repos()})
	for host, want := range map[string]int{
		"localhost": 200, "LOCALHOST:80": 200, "127.0.0.1:7477": 200, "[::1]:7477": 200, "[::1]": 200,
		"example.com": 403, "localhost.example.com": 403, "127.0.0.1.example.com:7477": 403, "192.0.2.1": 403, "0.0.0.0": 403,
	} {
		for _, path := range []string{"", "view/runs"} {
			if got := s.get(path, "Host", host, "X-Forwarded-Host", "localhost"); got.status != want {
				t.Errorf("/%s on %s: status %d, want %d", path, host, got.status, want)
			}
		}
	}
	if _, err := web.New(web.Options{Repos: repos(), AnyHost: true}); err == nil {
		t.Error("the page takes any name with no token")
	}
}

func TestAllDataNeedsTheToken(t *testing.T) {
	dir := newRepo(t)
	save(t, dir, newRecord("r1", record.Passed, noon))
	s := serve(t, web.Options{Repos: repos("shop", dir), Token: token, AnyHost: true})
	for _, view := range views {
		for header, want := range map[string]int{"": 401, "Bearer ": 401, token: 401, "Bearer " + token + "x": 401, "Bearer " + token: 200} {
			if got := s.get(view, "Authorization", header, "Host", "bot.example.com"); got.status != want {
				t.Errorf("%s with %q: status %d, want %d", view, header, got.status, want)
			}
		}
	}
	s.expect("", 200, "needs its token", "!shop", "!"+token)
	s.expect("templates/run.html", 404)
}

func TestToken(t *testing.T) {
	t.Setenv(web.TokenVariable, "")
	first, made, err := web.Token()
	if second, _, _ := web.Token(); err != nil || !made || len(first) < 16 || first == second {
		t.Errorf("made %q and %q: %v, %v", first, second, made, err)
	}
	for value, good := range map[string]bool{token: true, "short": false, "with a space in the middle": false, "ééééééééééééééééé": false} {
		t.Setenv(web.TokenVariable, value)
		if got, made, err := web.Token(); made || (err == nil) != good || good && got != value {
			t.Errorf("%q gives %q, %v, %v", value, got, made, err)
		}
	}
}

func TestAViewIsSentOnlyWhenItChanges(t *testing.T) {
	dir := newRepo(t)
	s := serve(t, web.Options{Repos: repos("shop", dir)})
	for _, view := range views[:3] {
		save(t, dir, newRecord("r1", record.Running, noon))
		tag := s.get(view).header.Get("ETag")
		if got := s.get(view, "If-None-Match", "W/"+tag); got.status != http.StatusNotModified {
			t.Errorf("%s, unchanged: status %d", view, got.status)
		}
		save(t, dir, newRecord("r1", record.Failed, noon))
		if got := s.get(view, "If-None-Match", tag); got.status != http.StatusOK || !strings.Contains(strings.ToLower(got.body), "failed") {
			t.Errorf("%s, changed: status %d: %s", view, got.status, got.body)
		}
	}
}

func TestListAndStatistics(t *testing.T) {
	shop, blog := newRepo(t), newRepo(t)
	for n := range 51 {
		save(t, shop, newRecord(fmt.Sprintf("s%02d", n), record.Passed, noon.Add(time.Duration(n)*time.Minute)))
	}
	unproven := newRecord("unproven", record.Passed, noon.AddDate(0, 0, -1))
	unproven.Tests, unproven.Final = record.TestsPassed, &record.TestRun{Passed: 3}
	save(t, blog, newRecord("failed", record.Failed, noon.AddDate(0, 0, -1)), newRecord("killed", record.Running, noon.AddDate(0, 0, -40)), unproven)
	s := serve(t, web.Options{
		Repos: repos("o/shop", shop, "o/blog", blog, "o/new", filepath.Join(shop, "not-cloned")),
		Queue: queueOf(entry("o/shop", 7, queue.Retrying, "the forge is away")),
	})
	s.expect("view/runs", 200, "54 runs", "of s50", "of s01", "!of s00", "page=2", "Passed, untested", "o/shop#7", "the forge is away", "!callout")
	s.expect("view/runs?page=99", 200, "of s00", "!of s01", "Previous", "!More")
	s.expect("view/runs?repo=o/blog&page=x", 200, "3 runs", "Passed, unproven", "Not finished", "!o/shop#7")
	s.expect("view/stats", 200, "0 of 54 runs", "10 Mar: 51 untested", "9 Mar: 1 unproven", "9 Mar: 1 failed", "9 Mar: 2 runs", "!29 Jan")
	s.expect("view/stats?repo=o/blog", 200, "0 of 3 runs", `y="50%" width="100%" height="50%"`)
	s.expect("view/stats?repo=o/new", 200, "No runs yet")
	s.expect("view/run?repo=o/blog&id=killed", 200, "No process on this machine", `!id="live"`)
	for _, tab := range tabs {
		s.expect("view/run?repo=o/blog&id=failed&tab="+tab, 200, `id="`+tab+`"`)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	dir := newRepo(t)
	newer, headless := newRecord("newer", record.Passed, noon), newRecord("headless", record.Passed, noon)
	newer.SchemaVersion, headless.Head = 99, strings.Repeat("a", 40)
	save(t, dir, newer, headless)
	broken := func(context.Context) ([]queue.Entry, error) { return nil, errors.New("no database") }
	s := serve(t, web.Options{Repos: repos("shop", dir), Queue: broken})
	s.expect("view/runs", 200, "Title of headless", "run newer", "update Pullwright", "The queue cannot be read: no database")
	s.expect("view/run?repo=shop&id=newer", 500, "update Pullwright")
	s.expect("view/run?repo=shop&id=headless&tab=changes", 200, "The diff cannot be read")
	for _, path := range []string{"view/runs?repo=other", "view/stats?repo=other", "view/run?id=headless&repo=" + dir} {
		s.expect(path, 404, "there is no repository")
	}
	for _, path := range []string{"view/run?repo=shop", "view/run?repo=shop&id=absent", "view/live?repo=shop&id=../../heads/main"} {
		s.expect(path, 404, "has no run")
	}
}

func TestATitleInAFileOfItsOwn(t *testing.T) {
	dir, title := newRepo(t), strings.Repeat("長", 200)
	repo, err := gitops.Open(dir)
	must(t, err)
	defer repo.Close()
	main := `{"schema_version": 1, "run_id": "r1", "request": {"title": {"$blob": "blobs/1"}}, "planning": [{}]}`
	_, err = repo.SaveRun("r1", "", map[string][]byte{"run.json": []byte(main), "blobs/1": []byte(title)}, nil, "Step")
	must(t, err)
	serve(t, web.Options{Repos: repos("shop", dir)}).expect("view/runs", 200, title)
}

// BenchmarkRuns is one refresh of the list, with 2,000 runs whose refs are not packed.
func BenchmarkRuns(b *testing.B) {
	dir := newRepo(b)
	var records []*record.Record
	for n := range 2000 {
		records = append(records, newRecord(fmt.Sprint(n), record.Passed, noon))
	}
	save(b, dir, records...)
	s := serve(b, web.Options{Repos: repos("shop", dir)})
	s.get("view/runs")
	for b.Loop() {
		s.expect("view/runs", 200, "2000 runs")
	}
}
