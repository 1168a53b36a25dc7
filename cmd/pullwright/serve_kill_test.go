//go:build unix

package main

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
	"github.com/pullwright/pullwright/internal/testing/realpostgres"
)

func TestServeSurvivesKillsOnSQLite(t *testing.T) {
	t.Parallel()
	surviveKills(t, 1, "--workers", "3")
}

func TestServeSurvivesKillsOnPostgres(t *testing.T) {
	t.Parallel()
	surviveKills(t, 3, "--database", realpostgres.Start(t), "--lease", "10s")
}

// surviveKills delivers each of PULLWRIGHT_SERVE_ISSUES labels twice, and then a review of each pull request. It kills a
// process after a random number of requests to the forge, so a slow machine meets no more kills than a quick one.
func surviveKills(t *testing.T, processes int, args ...string) {
	issues, err := strconv.Atoi(cmp.Or(os.Getenv("PULLWRIGHT_SERVE_ISSUES"), "4"))
	if err != nil {
		t.Fatal(err)
	}
	r, random := newRig(t, "=== coder hang\n"+noteReplies), rand.New(rand.NewPCG(1, 2))
	r.shortenGit()
	var requests, opened, replied atomic.Int64
	r.hub.Observe(func(request fakegithub.Request) {
		if requests.Add(1); request.Method == "POST" && strings.HasSuffix(request.Path, "/pulls") {
			opened.Add(1)
		} else if strings.HasSuffix(request.Path, "/replies") {
			replied.Add(1)
		}
	})
	var events []fakegithub.Event
	for range issues {
		events = append(events, r.labelled())
	}
	servers, dirs := make([]*served, processes), make([]string, processes)
	for i := range servers {
		dirs[i] = t.TempDir()
		servers[i] = r.serve(dirs[i], args...)
	}
	deliverTwice := func() {
		for _, want := range []int{http.StatusAccepted, http.StatusOK} {
			for _, e := range events {
				servers[random.IntN(processes)].deliver(e, want)
			}
		}
	}
	deliverTwice()

	start, kills, resumed := time.Now(), 0, 0
	idle := func() bool { return servers[0].metric("pullwright_queue_jobs") == 0 }
	kill := func(i int) {
		servers[i].end(syscall.SIGKILL)
		resumed += strings.Count(servers[i].logged(), `"again":true`)
		r.hub.Git("pack-refs", "--all") // every push reads all refs, and their commits
		r.hub.Git("repack", "-dq", "--window=0", "--no-write-bitmap-index")
		servers[i], kills = r.serve(dirs[i], args...), kills+1
		t.Logf("kill %d after %s, with %d pull requests and %d replies", kills, time.Since(start).Round(time.Second), opened.Load(), replied.Load())
	}
	// One run hangs until its worker dies, so that at least one is resumed, however the dice fall.
	servers[0].until("a coder hangs", func() bool { return r.modelCalls("coder") > 0 })
	for i := range servers {
		kill(i)
	}
	killUntil := func(done *atomic.Int64, want int) {
		for done.Load() < int64(want) && !idle() {
			next, ticks := requests.Load()+10+random.Int64N(int64(50+2*issues)), 0
			servers[0].until("the next kill", func() bool { ticks++; return requests.Load() >= next || ticks%20 == 0 && idle() })
			kill(random.IntN(processes))
		}
		for left := servers[0].metric("pullwright_queue_jobs"); left != 0; left = servers[0].metric("pullwright_queue_jobs") {
			servers[0].until("the queue shrinks", func() bool {
				time.Sleep(time.Second)
				return servers[0].metric("pullwright_queue_jobs") < left || idle()
			})
		}
	}
	killUntil(&opened, issues)
	r.wantPulls(issues)

	r.model.Load("=== coder always last=Why\nANSWER: The issue asks for it.\n" + fixReplies("world"))
	events = nil
	for _, pull := range r.hub.Pulls() {
		events = append(events, r.hub.Review(fakegithub.Maintainer, pull.Number, "changes_requested", "",
			fakegithub.Inline{Path: "note.txt", Line: 1, Body: "Greet the world."}, fakegithub.Inline{Path: "note.txt", Body: "Why a note?"}))
	}
	deliverTwice()
	killUntil(&replied, 2*issues)
	for _, s := range servers {
		resumed += strings.Count(s.logged(), `"again":true`)
	}
	r.wantPulls(issues)
	r.wantReplies(map[string]string{"Greet the world.": "Changed in ", "Why a note?": "The issue asks for it."})
	t.Logf("%d issues gave %d pull requests in %s, with %d kills and %d runs resumed", issues, len(r.hub.Pulls()), time.Since(start).Round(time.Second), kills, resumed)
	if resumed == 0 {
		t.Error("no kill met a run")
	}
}

// wantReplies checks that each thread has exactly one reply, with the words that go with its comment.
func (r *rig) wantReplies(words map[string]string) {
	r.Helper()
	for _, pull := range r.hub.Pulls() {
		for asked, want := range words {
			thread := pull.Inline[slices.IndexFunc(pull.Inline, func(c *fakegithub.InlineComment) bool { return c.Body == asked })].ID
			var replies []string
			for _, c := range pull.Inline {
				if c.ReplyTo == thread {
					replies = append(replies, c.Body)
				}
			}
			if len(replies) != 1 || !strings.Contains(replies[0], want) {
				r.Errorf("on #%d, %q has the replies %q", pull.Number, asked, replies)
			}
		}
	}
}
