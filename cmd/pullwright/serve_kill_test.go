//go:build unix

package main

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/fakegithub"
	"github.com/pullwright/pullwright/internal/realpostgres"
)

func TestServeSurvivesKillsOnSQLite(t *testing.T) {
	t.Parallel()
	surviveKills(t, 1, "--workers", "3")
}

func TestServeSurvivesKillsOnPostgres(t *testing.T) {
	t.Parallel()
	surviveKills(t, 3, "--database", realpostgres.Start(t), "--lease", "10s")
}

// surviveKills delivers each of PULLWRIGHT_SERVE_ISSUES labels twice, and kills a process after a random number of
// requests to the forge. So a slow machine meets no more kills than a quick one.
func surviveKills(t *testing.T, processes int, args ...string) {
	issues, err := strconv.Atoi(cmp.Or(os.Getenv("PULLWRIGHT_SERVE_ISSUES"), "4"))
	if err != nil {
		t.Fatal(err)
	}
	r, random := newRig(t, "=== coder hang\n"+noteReplies), rand.New(rand.NewPCG(1, 2))
	r.shortenGit()
	var requests, opened atomic.Int64
	r.hub.Observe(func(request fakegithub.Request) {
		if requests.Add(1); request.Method == "POST" && strings.HasSuffix(request.Path, "/pulls") {
			opened.Add(1)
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
	for _, want := range []int{http.StatusAccepted, http.StatusOK} {
		for _, e := range events {
			servers[random.IntN(processes)].deliver(e, want)
		}
	}

	start, kills, resumed := time.Now(), 0, 0
	idle := func() bool { return servers[0].metric("pullwright_queue_jobs") == 0 }
	kill := func(i int) {
		servers[i].end(syscall.SIGKILL)
		resumed += strings.Count(servers[i].logged(), `"again":true`)
		r.hub.Git("pack-refs", "--all") // every push reads all refs, and their commits
		r.hub.Git("repack", "-dq", "--window=0", "--no-write-bitmap-index")
		servers[i], kills = r.serve(dirs[i], args...), kills+1
		t.Logf("kill %d after %s, with %d pull requests", kills, time.Since(start).Round(time.Second), opened.Load())
	}
	// One run hangs until its worker dies, so that at least one is resumed, however the dice fall.
	servers[0].until("a coder hangs", func() bool { return r.modelCalls("coder") > 0 })
	for i := range servers {
		kill(i)
	}
	for opened.Load() < int64(issues) && !idle() {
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
	for _, s := range servers {
		resumed += strings.Count(s.logged(), `"again":true`)
	}
	r.wantPulls(issues)
	t.Logf("%d issues gave %d pull requests in %s, with %d kills and %d runs resumed", issues, len(r.hub.Pulls()), time.Since(start).Round(time.Second), kills, resumed)
	if resumed == 0 {
		t.Error("no kill met a run")
	}
}
